import uuid

import pytest
from django.urls import reverse

from courses.access import Caller
from courses.models import Course, RoutingOutcome
from courses.services.ask import ask
from courses.services.review import review, staff_questions
from courses.services.students.feedback import give_feedback
from courses.storage.outcomes import pseudonym
from ragcore import InvalidInput
from tests.courses.admin.pages import EXAM, WHERE, form_values, outcome, page, words

PARKING = ["Where can I park my car?", "where can i park my car", "Where do I park my car on campus?"]


@pytest.fixture
def course(home):
    return Course.objects.create(code="CS101")


def labels(course):
    return list(course.outcomes.order_by("pk").values_list("label", "label_source"))


def test_a_vote_is_kept_apart_from_the_label(course):
    row = outcome(course)

    give_feedback(row, correct=False, comment=" Not\0 so. ")
    give_feedback(row, rating=2)

    row = RoutingOutcome.objects.get()
    assert (row.vote, row.rating, row.label, row.label_source) == (False, 2, "", "")
    assert row.detail.comment.startswith("Not") and "\0" not in row.detail.comment
    for wrong in ({"rating": 6}, {"rating": True}, {"correct": "no"}, {"comment": "x" * 2001}):
        with pytest.raises(InvalidInput):
            give_feedback(row, **wrong)


def test_refusals_and_votes_are_grouped_by_meaning_and_leave_when_dealt_with(make_course, staff_client):
    course = make_course({"exam.md": EXAM})
    for question in [WHERE, "Who won the 2018 World Cup?", "Who won the 2022 World Cup?", *PARKING]:
        ask("CS101", question)
    ask("CS101", "Is there a canteen?", Caller(trial=True))
    give_feedback(course.outcomes.get(question=WHERE), correct=False, comment="It has moved")
    client = staff_client(course)

    groups = review.troubled_groups(course)
    assert [group.size for group in groups] == [3, 1, 1, 1] and groups[0].other_wordings == PARKING[2:]
    shown = client.get(page("review", course))
    assert "It has moved" in shown.text and "canteen" not in shown.text

    address = f"{page('approve', course)}?outcome={groups[0].members[0].pk}"
    values = form_values(client.get(address), "questions")
    client.post(address, values | {"text": "In the north lot.", "also": PARKING[2]})
    assert ask("CS101", PARKING[2])["answer"] == "In the north lot."
    for label in ("right", "settle", "should-refuse"):
        client.post(
            page("label", course), form_values(client.get(page("review", course)), "outcomes") | {"label": label}
        )
    assert not review.troubled_groups(course)
    assert labels(course)[:3] == [("should-refuse", "review"), ("", ""), ("right", "review")]


def test_the_sample_is_drawn_blind_and_only_its_labels_count_as_sampled(course, staff_client):
    ids = [uuid.UUID(int=number) for number in range(6)]
    outcome(course, "third", answer_id=ids[5], status="refused")
    outcome(course, "first", answer_id=ids[3], label="wrong", label_source="review")
    outcome(course, "second", answer_id=ids[4])
    for number, kind in enumerate(("trial", "degraded", "from_staff")):
        outcome(course, kind, answer_id=ids[number], **{kind: True})
    client, drawn = staff_client(course), []

    client.post(page("sample", course), {"ticket": course.outcomes.first().pk, "label": "right"})
    assert not review.sampled(course)
    for label in ("nonsense", "wrong", "should-refuse", "should-refuse"):
        shown = client.get(page("review", course))
        drawn.append(shown.context["drawn"].question)
        client.post(page("sample", course), form_values(shown, "ticket") | {"label": label})

    assert drawn == ["first", "first", "second", "third"] and review.next_in_sample(course) is None
    assert labels(course)[:3] == [("right", "sample"), ("wrong", "sample"), ("should-refuse", "sample")]
    for question, source in (("first", "sample"), ("trial", "review")):
        row = course.outcomes.get(question=question)
        client.post(reverse("admin:courses_routingoutcome_change", args=[row.pk]), {"label": "right"})
        assert course.outcomes.values_list("label", "label_source").get(pk=row.pk) == ("right", source)


def test_a_reply_reaches_its_student_alone_and_can_become_an_approved_answer(course, staff_client):
    ana = pseudonym(course, "ana")
    asked, unnamed = outcome(course, "May I bring a dog?", student=ana), outcome(course, "And a cat?")
    assert staff_questions.send_to_staff(asked) == staff_questions.send_to_staff(asked)
    staff_questions.send_to_staff(unnamed)
    client = staff_client(course)
    values = form_values(client.get(page("review", course)), "reply")

    assert "The reply is empty" in client.post(page("reply", course), values | {"reply": " "}, follow=True).text
    assert staff_questions.of_student(course, ana).get().state == "waiting"
    draft = client.post(page("reply", course), values | {"reply": "Guide dogs only.", "approve": ""}, follow=True)
    client.post(draft.redirect_chain[-1][0], form_values(draft, "questions"))

    assert staff_questions.replies_in_one(staff_questions.of_student(course, ana).get()) == "Guide dogs only."
    assert ask("CS101", "may I bring a dog")["answer"] == "Guide dogs only."
    client.post(page("reply", course), {"question": unnamed.staff_question.pk, "dismiss": ""})
    assert "No student is waiting" in words(client.get(page("review", course)))
    staff_questions.reply_to(unnamed.staff_question, "No.")
    assert not staff_questions.of_student(course, "") and not staff_questions.of_student(course, "ben")


@pytest.mark.parametrize("mark", ["right", "wrong"])
def test_a_spot_check_mark_leaves_an_unanswered_question_waiting(course, staff_client, mark):
    asked, client = outcome(course, "Is there parking?", status="refused", reason="not-covered"), staff_client(course)

    def waits():
        return [len(review.gaps(course, course.outcomes.all())), review.troubled(course).count()]

    client.post(page("sample", course), form_values(client.get(page("review", course)), "ticket") | {"label": mark})
    assert waits() == [1, 1]
    client.post(page("label", course), {"outcomes": asked.pk, "label": mark})
    assert waits() == [0, 0] and labels(course) == [(mark, "sample")]
