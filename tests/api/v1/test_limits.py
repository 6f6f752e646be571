from datetime import UTC, datetime

import pytest
import time_machine

from api.middleware.overload import QUESTION_PATHS
from courses.access import Caller
from courses.models import ApiKey
from courses.services.students.links import Holder, Pass
from courses.services.students.rate_limits import Meter

BATCH, QUESTION = "courses/CS101/ask/batch/", {"question": "When is the midterm?"}


@pytest.fixture(autouse=True)
def clock(course, settings):
    settings.ASKCOURSE_QUOTAS = {"student_minute": 2, "student_day": 3, "key_minute": 5, "demo_hour": 3}
    with time_machine.travel(datetime(2030, 1, 1, 12, 0, 20, tzinfo=UTC), tick=False) as traveller:
        yield traveller


@pytest.fixture
def on_the_page(client, course):
    def ask(user, holder=Holder.STUDENT):
        headers = {"Authorization": f"Bearer {Pass(course, user, holder).issue()[0]}"}
        response = client.post("/student/ask", QUESTION, "application/json", headers=headers)
        response.getvalue()
        return response.status_code

    return ask


def test_a_students_limits_span_rest_and_the_page(api, on_the_page, clock):
    assert [api.ask(user="ada").status_code, on_the_page("ada"), on_the_page("ada")] == [200, 200, 429]
    refused = api.ask(user="ada", stream=True)
    assert (refused.status_code, refused["Retry-After"]) == (429, "40")
    assert api.ask(user="bob").status_code == 200
    clock.shift(40)
    assert api.ask(user="ada").status_code == 200
    assert "3 questions a day" in api.ask(user="ada").json()["detail"]


def test_a_students_day_ends_at_the_courses_midnight(api, course, settings):
    type(course).objects.update(time_zone="America/New_York")  # where it is 07:00:20
    settings.ASKCOURSE_QUOTAS["student_day"] = 1
    api.ask(user="ada")
    assert api.ask(user="ada")["Retry-After"] == str(17 * 3600 - 20)


def test_one_student_cannot_use_up_the_key(api, api_with, bearer, course):
    assert [api.ask(user="ada").status_code for _ in range(8)] == [200] * 2 + [429] * 6
    assert [api.ask().status_code for _ in range(4)] == [200] * 3 + [429]
    assert api("GET", "courses/").status_code == 429
    assert api_with(bearer(course)).ask().status_code == 200


def test_a_batch_counts_each_question_and_keeps_errors_in_place(api):
    ada = QUESTION | {"user": "ada"}
    results = api("POST", BATCH, {"questions": [ada, {"question": "x"}, ada, ada]}).json()["results"]
    assert [one.get("status") or one["error"]["status"] for one in results] == ["answered", 400, "answered", 429]
    assert api("POST", BATCH, {"questions": [ada]})["Retry-After"] == "40"
    assert "at most 25" in api("POST", BATCH, {"questions": [ada] * 26}).json()["detail"]
    assert "questions.1.question" in api("POST", BATCH, {"questions": [ada, {}]}).json()["errors"]
    assert QUESTION_PATHS.fullmatch(f"/api/v1/{BATCH}")


def test_visitors_share_a_limit_and_staff_have_none(on_the_page, course, settings, command):
    settings.ASKCOURSE_DEMO, course.is_sample = True, True
    course.save()
    assert [on_the_page(f"visitor-{number}", Holder.VISITOR) for number in range(4)] == [200] * 3 + [429]
    assert [on_the_page("teacher", Holder.STAFF) for _ in range(4)] == [200] * 4
    assert [command("ask", "CS101", "When is the midterm?").status for _ in range(6)] == [0] * 6


def test_counting_takes_one_statement(api, course, django_assert_num_queries):
    meter = Meter(ApiKey.objects.get())
    with django_assert_num_queries(1):
        meter.count(course, Caller(user="ada"))
