"""Who reaches the page, and what its pass lets them do."""

import base64
from datetime import timedelta

import pytest
import time_machine
from django.test import Client

from courses.models import Course, RoutingOutcome
from courses.models.answers import StaffQuestion
from courses.services.review import staff_questions
from courses.services.students.links import student_link
from ragcore import InvalidInput

NOTES = {"notes.md": "# Rooms\n\nThe exam is in room Z91."}
QUESTION = "Which room is the exam in?"


def test_a_link_opens_a_frameable_page_without_cookies_until_it_expires(client, student):
    course = Course.objects.create(code="CS101")
    address, expiry = student_link(course, "learner@example.edu", "http://testserver/")

    page = client.get(address)

    assert page.status_code == 200 and "X-Frame-Options" not in page and not page.cookies
    assert "no-store" in page["Cache-Control"] and "unsafe" not in page["Content-Security-Policy"]
    assert b"learner" not in base64.urlsafe_b64decode(page.context["token"] + "==")
    with time_machine.travel(expiry - timedelta(minutes=1)):
        assert client.get(address).status_code == 200
    with time_machine.travel(expiry):
        refused = student(page=page).post("ask", question=QUESTION)
        assert refused.status_code == 401 and "expired" in refused.json()["detail"]
        assert client.get(address).status_code == 403
    for broken in (f"{address[:-9]}/", "/ask/é/"):
        assert "not valid" in client.get(broken).text
    assert client.get("/student/replies").status_code == 401
    with pytest.raises(InvalidInput):
        student_link(course, " ")
    course.delete()
    assert "no longer available" in client.get(address).text


def test_only_the_sample_course_is_open_to_anyone_and_only_in_a_demo(client, student, settings):
    Course.objects.create(code="CS101", is_sample=True)
    Course.objects.create(code="REAL")
    assert client.get("/courses/CS101/").status_code == 302

    settings.ASKCOURSE_DEMO = True
    page = client.get("/courses/cs101/")

    assert "When is the midterm?" in page.text and student(page=page).replies() == []
    assert {client.get(f"/courses/{code}/").status_code for code in ("REAL", "NONE")} == {302}
    student(page=page).post(f"answers/{student(page=page).ask(QUESTION)['id']}/staff")
    assert student(page=client.get("/courses/CS101/")).replies()
    assert not student(page=Client().get("/courses/CS101/")).replies()
    settings.ASKCOURSE_DEMO = False
    assert student(page=page).post("ask", question=QUESTION).status_code == 401


def test_staff_preview_their_own_course_as_students_see_it(make_course, staff_client, student):
    client = staff_client(make_course(NOTES, staff_only=True))
    Course.objects.create(code="OTHER")

    page = client.get("/courses/CS101/")

    assert page["X-Frame-Options"] == "DENY" and "Z91" not in student(page=page).ask(QUESTION)["html"]
    assert RoutingOutcome.objects.get().trial
    assert client.get("/courses/OTHER/").status_code == 404


def test_a_student_acts_on_their_own_answers_alone(make_course, student):
    course = make_course(NOTES)
    asker, others = student(course), [student(course, "student-2"), student(Course.objects.create(code="OTHER"))]
    answer = f"answers/{asker.ask(QUESTION)['id']}"

    for other in others:
        assert other.post(f"{answer}/feedback", rating=1).status_code == 404
        assert other.post(f"{answer}/staff").status_code == 404
        assert other.post(f"{answer}/messages", text="Hello").status_code == 404
    assert asker.post(f"{answer}/feedback", rating=6).status_code == 400
    assert asker.post(f"{answer}/feedback", correct=False).status_code == 204
    assert asker.post(f"{answer}/staff").status_code == 204
    assert [reply["waiting"] for reply in asker.replies()] == [True] and not others[0].replies()
    staff_questions.reply_to(StaffQuestion.objects.get(), "It has moved to A12.")

    assert "moved to A12" in asker.replies()[0]["html"] and not any(other.replies() for other in others)
    assert RoutingOutcome.objects.values_list("vote", "rating").get() == (False, None)


def test_a_bad_question_is_an_error_with_its_cause(student):
    asker = student(Course.objects.create(code="CS101"))

    for body, cause in [({"question": " "}, "blank"), ({"question": "x" * 2001}, "too long"), ({}, "required")]:
        response = asker.post("ask", **body)
        assert response.status_code == 400 and cause in response.json()["detail"]
    assert asker.post("ask", question=QUESTION, staff=True).status_code == 400
