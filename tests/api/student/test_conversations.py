"""What is shown again of a student's earlier conversations."""

from datetime import timedelta

import pytest
import time_machine
from django.core import serializers
from django.utils import timezone
from selectolax.lexbor import LexborHTMLParser

from courses.models import ApprovedAnswer, CacheEntry, OutcomeDetail, RoutingOutcome, StaffQuestion, Turn
from courses.services.privacy.student_data import export_student
from courses.services.review import staff_questions
from tests.api.student.conftest import ANY_EVIDENCE

NOTES = {"essay.md": "# Essay\n\nThe essay is due on 3 May.", "rooms.md": "# Rooms\n\nThe exam is in room Z91."}
ESSAY, ROOM = "When is the essay due?", "Which room is the exam in?"


@pytest.fixture
def course(make_course):
    return make_course(NOTES, configure=ANY_EVIDENCE)


def test_conversations_come_back_as_typed_with_feedback_and_new_links_to_their_owner_alone(course, student, settings):
    asker = student(course)
    asker.post(f"answers/{asker.ask(ESSAY, conversation='a')['id']}/feedback", correct=True, rating=4)
    asker.ask(ROOM, conversation="b/c")
    asker.ask("When is it due?", conversation="a")

    with time_machine.travel(timezone.now() + timedelta(days=3)):
        later, other = student(course), student(course, "student-2")
        listed, turns = later.get("conversations"), later.get("conversations/a")

        assert [(one["id"], one["question"], one["ongoing"]) for one in listed] == [
            ("a", ESSAY, False),
            ("b/c", ROOM, False),
        ]
        assert [(one["question"], one["rating"]) for one in turns] == [(ESSAY, 4), ("When is it due?", None)]
        link = LexborHTMLParser(turns[0]["html"]).css_first("a.source").attributes["href"]
        assert "3 May" in later.client.get(link).text
        assert other.get("conversations") == other.get("conversations/a") == []
        settings.ASKCOURSE_RETENTION_DAYS = 2
        assert later.get("conversations") == later.get("conversations/a") == []
    assert export_student(course, "student-1")["questions"][-1]["as_typed"] == "When is it due?"


def test_text_of_a_material_that_was_hidden_or_replaced_is_not_shown_again(course, student, add_files):
    asker = student(course)
    asker.ask(ROOM, conversation="a")

    def shown():
        return asker.get("conversations/a")[0]["html"]

    course.materials.filter(name="rooms.md").update(staff_only=True)
    assert "Z91" not in shown() and "Rooms" not in shown() and "no longer available" in shown()
    course.materials.update(staff_only=False)
    assert "Z91" in shown()
    add_files(course, {"rooms.md": "The exam is in room A12."})
    assert "Z91" not in shown()


def test_a_caption_plays_from_its_time_at_the_address_that_the_recording_has_now(make_course, student):
    captions = {"talk.srt": "00:12:34,000 --> 00:12:38,000\nThe exam is in room Z91."}
    course = make_course(captions, configure=ANY_EVIDENCE, source_url="https://a.edu/old.mp4")
    asker = student(course)

    assert 'href="https://a.edu/old.mp4#t=754"' in asker.ask(ROOM, conversation="a")["html"]
    course.materials.update(source_url="https://a.edu/new.mp4")
    assert 'href="https://a.edu/new.mp4#t=754"' in asker.get("conversations/a")[0]["html"]


def test_an_approved_answer_that_was_withdrawn_is_not_shown_again(course, student):
    ApprovedAnswer.objects.create(course=course, questions=["Where can I park?"], text="In car park B.")
    asker = student(course)
    asker.ask("Where can I park?", conversation="a")
    assert "car park B" in asker.get("conversations/a")[0]["html"]

    ApprovedAnswer.objects.update(withdraw_at=timezone.now())

    assert "car park B" not in asker.get("conversations/a")[0]["html"]


def test_deleting_a_conversation_erases_its_words_and_nothing_else(course, student):
    asker, other = student(course), student(course, "student-2")
    asker.post(f"answers/{asker.ask(ROOM, conversation='a')['id']}/staff", comment="Which exam is meant?")
    asker.ask(ESSAY, conversation="b")
    other.ask(ESSAY, conversation="a")

    assert asker.client.delete("/student/conversations/a").status_code == 204

    kept = [row for model in (RoutingOutcome, OutcomeDetail, Turn, CacheEntry) for row in model.objects.all()]
    assert "Which" not in serializers.serialize("json", kept) and not StaffQuestion.objects.exists()
    assert [one["id"] for one in asker.get("conversations") + other.get("conversations")] == ["b", "a"]
    assert (RoutingOutcome.objects.count(), CacheEntry.objects.count()) == (3, 1)


def test_a_question_that_the_staff_dismissed_says_so(course, student):
    asker = student(course)
    asker.post(f"answers/{asker.ask(ROOM)['id']}/staff")

    staff_questions.dismiss(StaffQuestion.objects.get())

    assert [(one["waiting"], "without a reply" in one["html"]) for one in asker.replies()] == [(False, True)]
