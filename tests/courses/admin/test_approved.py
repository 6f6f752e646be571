from datetime import timedelta

import pytest
from django.utils import timezone

from courses import access
from courses.access import STUDENT, Caller
from courses.models import ApprovedAnswer
from courses.services.ask import ask
from courses.services.index import build_runner
from courses.services.materials import edits
from courses.services.review import approved
from courses.storage.approved import live_approved
from tests.courses.admin.pages import EXAM, WHERE, form_values, page, words

TEXT = "Z91, on the ninth floor."


def approve(course, quote="The exam is in room Z91.", text=TEXT, **fields):
    sources = [approved.source_in(course.materials.get(name="exam.md"), quote)] if quote else []
    answer = ApprovedAnswer(course=course, text=text, **{"questions": [WHERE]} | fields)
    approved.save_approved(answer, sources)
    return answer


def visible(course, caller=STUDENT):
    return set(access.visible_materials(caller).filter(course=course).values_list("current", flat=True))


def live(course, caller=STUDENT):
    return live_approved(course, caller, visible(course, caller))


@pytest.fixture
def course(make_course):
    return make_course({"exam.md": EXAM, "parking.md": "Students park in the north lot."})


def test_a_corrected_answer_wins_over_the_cache_and_is_marked(course, staff_client):
    client = staff_client(course)
    first = ask("CS101", WHERE)
    address = f"{page('approve', course)}?outcome={course.outcomes.get().pk}"
    values = form_values(client.get(address), "questions")
    assert "Z91" in values["text"][0] and values["form-0-use"]

    client.post(address, values | {"text": TEXT})

    later = ask("CS101", "please, which room is the exam in")
    assert not first["from_staff"] and (later["answer"], later["from_staff"]) == (TEXT, True)
    assert ask("CS101", WHERE)["answer"] == TEXT and "Z91" in later["citations"][0]["quote"]
    assert client.get(later["citations"][0]["url"], SERVER_NAME="127.0.0.1").status_code == 200
    assert not ask("CS101", "Which room is the exam not in?")["from_staff"]
    assert "An approved answer" in client.post(page("try", course), {"question": WHERE}).text


def test_looking_up_takes_one_query(course, django_assert_num_queries):
    approve(course)
    approve(course, None, questions=["Who teaches?"])
    versions = visible(course)

    with django_assert_num_queries(1):
        found = live_approved(course, STUDENT, versions)

    assert [len(answer.citations) for answer in found] == [0, 1]


def test_it_obeys_its_own_times_and_those_of_its_material(course):
    soon = timezone.now() + timedelta(days=1)
    approve(course, release_at=soon, withdraw_at=soon + timedelta(days=1))

    assert [len(live(course, Caller(at=soon + timedelta(days=days)))) for days in (-1, 0, 1)] == [0, 1, 0]
    ApprovedAnswer.objects.update(release_at=None)
    course.materials.filter(name="exam.md").update(release_at=soon)
    assert not live(course) and live(course, Caller(at=soon)) and live(course, Caller(staff=True))
    assert "Not released until" in approved.standing(approved.with_sources(course).get()).reason
    assert not approved.held_back(course)


@pytest.mark.parametrize(
    ("replacement", "holds"),
    [
        (f"# News\n\nWelcome.\n\n{EXAM}".replace("Friday", "Monday").replace("is in", "is\nin"), True),
        (EXAM.replace("# Rooms", "# Where to go"), True),
        (EXAM.replace("Z91", "B12"), False),
        (EXAM.replace("Z91", "z91"), False),
        (EXAM.replace("Z91.", "Z91.5."), False),
        (EXAM.replace("The exam", "It is untrue that The exam"), False),
        ("# Rooms\n\nIt has moved to B12.\n\n# Resit\n\nThe exam is in room Z91.", False),
        ("", False),
    ],
)
def test_a_replaced_file_holds_it_back_unless_the_quotation_is_unchanged(course, add_files, replacement, holds):
    approve(course)

    add_files(course, {"exam.md": replacement}, build=False)
    assert not live(course)
    build_runner.build_now(course)

    assert [cited.source in visible(course) for one in live(course) for cited in one.citations] == [True] * holds
    assert approved.held_back(course).count() == (not holds)


def test_a_held_answer_is_in_the_queue_until_staff_mend_it(course, add_files, staff_client):
    client, answer = staff_client(course), approve(course)
    add_files(course, {"exam.md": EXAM.replace("Z91", "B12")})

    assert "The text that it rests on in exam.md has changed" in words(client.get(page("review", course)))
    shown = client.get(page("answer", course, answer.pk))
    assert "No longer in exam.md" in shown.text and "Z91" not in ask("CS101", WHERE)["answer"]
    mended = form_values(shown, "questions") | {"text": "B12.", "form-0-use": "on", "form-0-quote": "room B12"}
    client.post(page("answer", course, answer.pk), mended)

    assert [cited.text for cited in live(course)[0].citations] == ["The exam is in room B12."]
    edits.remove(course.materials.get(name="exam.md"))
    assert not live(course) and "exam.md has been removed" in client.get(page("approved", course)).text
    client.post(page("answer", course, answer.pk), {"delete": "1"})
    assert not ApprovedAnswer.objects.exists()


def test_the_form_refuses_what_it_cannot_stand_behind(course, make_course, staff_client):
    client, address = staff_client(course), f"{page('approve', course)}?question={WHERE}"
    values = form_values(client.get(address), "questions") | {"text": TEXT, "form-0-use": "on"}
    foreign = make_course({"exam.md": EXAM}, code="OTHER").materials.get()

    for change, complaint in [
        ({"form-0-quote": "The exam is on the moon."}, "These words are not in exam.md"),
        ({"form-0-material": foreign.pk}, "Select a valid choice"),
        ({"questions": " \n"}, "required"),
        ({"questions": "x"}, "2 to 2,000 characters"),
        ({"text": "a\0b"}, "Null characters"),
        ({"release_at": "2030-01-02T00:00", "withdraw_at": "2030-01-01T00:00"}, "must be after"),
    ]:
        refused = client.post(address, values | change)
        assert complaint in refused.text and not ApprovedAnswer.objects.exists(), complaint


def test_answers_can_be_searched(course, staff_client):
    approve(course, questions=[WHERE, "Où est l'examen ?"])
    approve(course, text="Upstairs.", questions=["Where is the lab?"])
    client = staff_client(course)

    found = client.get(page("approved", course), {"q": "OÙ"}).text
    assert TEXT in found and "Upstairs" not in found
