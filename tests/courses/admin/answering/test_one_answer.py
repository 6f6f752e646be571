"""A question has one approved answer, which staff edit, widen, import and export."""

from datetime import timedelta

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.utils.timezone import now

from courses.access import Caller
from courses.models import ApprovedAnswer, ApprovedRevision, Turn
from courses.services.ask import ask
from courses.services.course import new_term
from courses.services.privacy import erasure
from courses.services.review import approved, review
from courses.services.review.grouping import Asked, Group
from courses.services.students import conversations
from courses.services.students.feedback import give_feedback
from courses.storage.outcomes import pseudonym
from tests.courses.admin.pages import EXAM, WHERE, form_values, outcome, page, words

OTHER_WORDS = "Exam room?"


@pytest.fixture
def course(make_course):
    return make_course({"exam.md": EXAM})


@pytest.fixture
def answer(course):
    approved.save_approved(
        answer := ApprovedAnswer(course=course, questions=[WHERE, OTHER_WORDS], text="A12."), [], "ben"
    )
    return answer


def test_correcting_a_voted_down_answer_corrects_all_its_wordings(course, answer, staff_client):
    client = staff_client(course)
    for student in ("ana", "eva"):
        give_feedback(course.outcomes.get(answer_id=ask("CS101", OTHER_WORDS, Caller(student))["id"]), correct=False)

    form = client.get(page("approve", course), {"outcome": course.outcomes.first().pk}, follow=True)
    client.post(form.redirect_chain[-1][0], form_values(form, "questions") | {"text": "Z91."})

    assert [ask("CS101", wording)["answer"] for wording in (WHERE, OTHER_WORDS)] == ["Z91."] * 2
    assert course.approved_answers.get() == answer and not review.troubled(course)
    assert f"by ben. {WHERE}{OTHER_WORDS} A12." in words(client.get(page("answer", course, answer.pk)))
    separate = client.get(page("approve", course), {"outcome": course.outcomes.first().pk, "separate": ""})
    assert not form_values(separate, "questions")["text"][0].strip()


def test_a_complaint_about_a_rewording_opens_its_answer_among_those_that_say_the_same(course, staff_client):
    discord, _ = (
        course.approved_answers.create(questions=[question], text="Yes.")
        for question in ("Is there a Discord server?", "Can I audit the course?")
    )
    assert ask("CS101", "do we have a discord", Caller("ana"))["answer"] == "Yes."

    form = staff_client(course).get(page("approve", course), {"outcome": course.outcomes.get().pk})

    assert form.url.startswith(page("answer", course, discord.pk))


@pytest.mark.parametrize(("field", "days"), [("release_at", -1), ("withdraw_at", 1)])
def test_an_answer_with_dates_stands_in_for_the_usual_one_whichever_was_edited_last(course, answer, field, days):
    dated = ApprovedAnswer(course=course, questions=[WHERE], text="Z91.", **{field: now() + timedelta(days=days)})
    for saved in (dated, answer):
        approved.save_approved(saved, [])

    replies = [ask("CS101", question) for question in (WHERE, "In what room will the exam be?", OTHER_WORDS)]

    assert [(reply["answer"], reply["similar_questions"]) for reply in replies[:2]] == [("Z91.", [])] * 2
    assert replies[2]["answer"] != "A12."
    course.approved_answers.filter(pk=dated.pk).update(**{field: now() - timedelta(days=days)})
    assert [ask("CS101", WHERE, caller)["answer"] for caller in (Caller("ana"), Caller(staff=True))] == ["A12."] * 2


def test_a_groups_refusals_are_one_reply_whatever_their_reasons():
    refusals = [
        Asked(pk, "Dogs?", "refused", text, "", "", None) for pk, text in enumerate(["Unsure.", "Not covered."])
    ]

    assert Group(refusals).by_reply == [refusals]


def test_approving_a_question_again_offers_its_answer_and_destroys_nothing(course, answer, staff_client):
    client, address = staff_client(course), f"{page('approve', course)}?question=exam room"
    form = client.get(address)
    values = form_values(form, "questions") | {"text": "Z91."}

    refused = client.post(address, values)

    assert all("Edit that answer" in shown.text and "Add this wording" not in shown.text for shown in (form, refused))
    assert "has an approved answer already" in refused.text and "Z91." in refused.text
    assert list(course.approved_answers.values_list("questions", "text")) == [([WHERE, OTHER_WORDS], "A12.")]
    assert [client.post(address, values | {"questions": "Lab room?"}).status_code for _ in "12"] == [302, 302]


def test_a_reworded_question_is_offered_the_answer_that_it_would_share(course, answer, staff_client):
    client = staff_client(course)
    form, unlike = (
        client.get(page("approve", course), {"question": question})
        for question in ("In what room will the exam be?", "May I bring a dog?")
    )

    assert "Add this wording to it" in form.text and "Edit that answer" not in unlike.text
    client.post(page("answer", course, answer.pk), form_values(form, "wording"))
    assert course.approved_answers.get().questions == [WHERE, OTHER_WORDS, "In what room will the exam be?"]


def test_a_wording_goes_last_and_does_not_release_a_held_answer(course, answer, staff_client):
    asked = outcome(course, "im ana, where do i sit it", status="refused")
    course.approved_answers.update(copied=True)

    address = f"{page('answer', course, answer.pk)}?outcome={asked.pk}"
    done = staff_client(course).post(address, {"wording": asked.question}, follow=True)

    answer.refresh_from_db()
    assert answer.questions == [WHERE, OTHER_WORDS, asked.question] and not review.troubled(course)
    assert answer.copied and "Students do not get it now" in done.text


def test_the_form_marks_staff_only_text_and_a_students_own_words(course, add_files, staff_client):
    add_files(course, {"key.md": "The answer to problem one is 42."}, staff_only=True)
    client, question = staff_client(course), "What is the answer to problem one?"
    trial = course.outcomes.get(answer_id=ask("CS101", question, Caller(staff=True))["id"])

    drafted = words(client.get(page("approve", course), {"outcome": trial.pk}))
    of_a_student = words(client.get(page("approve", course), {"outcome": outcome(course, question).pk}))

    assert "was drawn from key.md, which students may not see now. Staff only." in drafted
    assert all(
        "key.md (Staff only)" in text and "Staff only. With this ticked" in text for text in (drafted, of_a_student)
    )
    assert "student's own words" in of_a_student and "student's own words" not in drafted


@pytest.mark.parametrize(("others", "left"), [(["Eva's?", "Ours?"], ["Ours?", "Eva's?"]), (["Eva's?"], [])])
def test_erasure_reaches_the_history_and_puts_no_students_words_first(course, others, left):
    for student in ("ana", "eva"):
        outcome(course, f"{student.title()}'s?", student=pseudonym(course, student))
    answer = ApprovedAnswer(course=course, questions=["Ana's?", *others], text="No.")
    approved.save_approved(answer, [])
    new_term.copy_course(course, "NEXT", "", timedelta())
    answer.text = "Yes."
    approved.save_approved(answer, [])

    erasure.erase_student(course, "ana")

    assert list(ApprovedAnswer.objects.values_list("questions", flat=True)) == [left, left]
    kept = str(list(ApprovedRevision.objects.values_list("questions")))
    assert "Ana" not in kept and "Eva" in kept
    erasure.erase_student(course, "eva")
    assert "Eva" not in str(
        [list(model.objects.values_list("questions")) for model in (ApprovedAnswer, ApprovedRevision)]
    )


def test_erasure_reaches_a_wording_that_other_students_were_shown(course, answer):
    own = "In what room will my exam be?"
    assert ask("CS101", own, Caller("ana"))["from_staff"]
    answer.questions = [own, WHERE]
    approved.save_approved(answer, [])
    conversations.keep("1", WHERE, ask("CS101", WHERE, Caller("ben")) | {"similar_questions": [own, "Ours?"]})
    assert Turn.objects.get().answer["matched_question"] == own

    erasure.erase_student(course, "ana")

    shown = Turn.objects.get().answer
    assert (shown["matched_question"], shown["similar_questions"]) == ("", ["Ours?"])
    assert course.approved_answers.get().questions == [WHERE]


def test_an_faq_goes_in_and_out_through_the_admin(course, answer, staff_client):
    client = staff_client(course)

    def upload(**files):
        chosen = [SimpleUploadedFile(name.replace("_", "."), content) for name, content in files.items()]
        return words(client.post(page("import_faq", course), {"file": chosen}, follow=True))

    assert "Nothing was imported. b.md, “Cats?”" in upload(a_md=b"## Dogs?\n\nNo.", b_md=b"## Cats?")
    assert "2 added, 0 changed" in upload(a_md=b"## Dogs?\n\nNo.", b_md=b"## Cats?\n\nYes.")
    assert "0 changed, 3 unchanged" in upload(all_csv=client.get(page("export_faq", course)).getvalue())
