import json
import logging
from datetime import timedelta

import pytest
import time_machine
from django.db import connection
from django.utils import timezone
from django.utils.module_loading import import_string
from django_q.models import Schedule

from api.server.logs import Formatter
from courses.models import ApprovedAnswer, Calibration, ComponentFailure, Evaluation, LabelledQuestion
from courses.services.course import courses, new_term
from courses.services.metrics import metrics
from courses.services.privacy import erasure
from courses.services.review import approved, staff_questions
from courses.storage.outcomes import pseudonym
from ragcore.pipeline import Pipeline

WORD, ADA = "quokka", "https://lms.example.edu#ada"
QUESTION = f"When is the midterm for {WORD} students?"


def tables_with(text):
    with connection.cursor() as cursor:
        return {
            table
            for table in connection.introspection.table_names()
            if (cursor.execute(f'SELECT * FROM "{table}"'), text in repr(cursor.fetchall()).lower())[1]
        }


@pytest.fixture
def spread(api, course):
    """One student's words, in every place that they can reach."""
    answer = api.ask(QUESTION, user=ADA, conversation="1").json()
    api.ask("Where?", user=ADA, conversation="1")
    api.ask(f"What's  the {WORD.title()} midtrem room, please", user=ADA)
    api("POST", f"answers/{answer['id']}/feedback/", {"rating": 2, "comment": f"I am a {WORD}."})
    outcome = course.outcomes.get(answer_id=answer["id"])
    staff_questions.reply_to(staff_questions.send_to_staff(outcome), f"Dear {WORD}, in October.")
    staff_questions.write_to_staff(outcome, f"Thanks, says the {WORD}.")
    kept = ApprovedAnswer(course=course, questions=[QUESTION])
    for kept.text in ("In autumn.", "In October."):
        approved.save_approved(kept, [])
    new_term.copy_course(course, "NEXT", "", timedelta(days=180))
    LabelledQuestion.objects.create(course=course, key="1", question=QUESTION)
    echo = {"status": "answered", "mark": "unjudged", "answer": f"For {WORD} students, in October."}
    changed = [{"outcome": outcome.pk, "current": echo, "proposed": echo}]
    Evaluation.objects.create(course=course, state="done", result={"changed": changed})
    Calibration.objects.create(course=course, state="failed", error=f"KeyError: {WORD}")
    ComponentFailure.objects.create(course=course, kind="router", name="x", error=WORD, last_at=timezone.now())
    assert len(tables_with(WORD)) == 10
    return answer


@pytest.mark.parametrize("how", ["rest", "command", "age"])
def test_no_table_keeps_the_words_and_the_totals_remain(spread, api, course, command, staff_client, how):
    before = metrics.metrics(course)
    if how == "rest":
        assert api("POST", "courses/CS101/students/erase/", {"user": ADA}).json() == {"erased": 3}
    elif how == "command":
        assert "3" in command("student", "CS101", ADA, "--erase").out
    else:
        erasure.ensure_schedule()
        erasure.ensure_schedule()
        for days, kept in ((179, 3), (181, 0)):
            with time_machine.travel(timezone.now() + timedelta(days=days)):
                import_string(Schedule.objects.get().func)()
            assert course.outcomes.exclude(question="").count() == kept

    assert tables_with(WORD) == tables_with(pseudonym(course, ADA)) == tables_with(ADA) == set()
    assert metrics.metrics(course) == before
    assert api("POST", f"answers/{spread['id']}/feedback/", {"comment": WORD}).status_code == 404
    assert "14 October" in api.ask(user=ADA, conversation="1").json()["answer"]
    assert [answer.text for answer in approved.held_back(course)] == ["In October."]
    client = staff_client(course)
    for page in ("approved", "review"):
        assert client.get(f"/admin/courses/course/{course.pk}/{page}/").status_code == 200


def test_other_students_and_shared_wordings_are_left_alone(api, course):
    for user in (ADA, "bob", ""):
        api.ask(user=user)
    approved.save_approved(ApprovedAnswer(course=course, questions=["When is the midterm?"], text="In October."), [])
    assert api("POST", "courses/CS101/students/erase/", {"user": " "}).status_code == 400
    assert erasure.erase_student(course, ADA) == 1
    assert course.outcomes.exclude(question="").count() == 2
    assert api.ask().json()["from_staff"]


def test_no_cached_answer_outlasts_the_retention_period(api, course, settings):
    settings.ASKCOURSE_RETENTION_DAYS = 1
    courses.configure(course, ["cache.refusal_hours=8000"])
    assert api.ask("How do I bake sourdough bread?").json()["status"] == "refused"
    assert course.cache_entries.get().expires_at <= timezone.now() + timedelta(days=1)


def test_an_export_holds_one_students_words(spread, api, command):
    api.ask("Who is the wombat?", user="bob")
    response = api("POST", "courses/CS101/students/export/", {"user": ADA})
    first, *others = response.json()["questions"]
    assert (first["question"], first["rating"], first["adopted"]) == (QUESTION, 2, True)
    assert all(WORD in text for text in (first["comment"], first["staff_reply"], *first["evaluated_answers"]))
    assert first["vector"] and len(others) == 2 and "wombat" not in response.text
    assert len(json.loads(command("student", "CS101", ADA).out)["questions"]) == 3


def test_logs_hold_neither_questions_nor_ids(api, caplog, monkeypatch):
    caplog.set_level(logging.INFO)
    caplog.handler.setFormatter(Formatter(as_json=True))
    answer = api.ask(QUESTION, user=ADA).json()
    api("POST", f"answers/{answer['id']}/feedback/", {"comment": WORD})
    api("POST", "courses/CS101/students/export/", {"user": ADA})
    monkeypatch.setattr(Pipeline, "stream", lambda self, question, *rest: {}[question])
    assert api.ask(QUESTION, user=ADA).status_code == 500
    api("POST", "courses/CS101/ask/batch/", {"questions": [{"question": QUESTION}]})
    assert "KeyError" in caplog.text and "/ask 200" in caplog.text
    assert WORD not in caplog.text and ADA not in caplog.text
