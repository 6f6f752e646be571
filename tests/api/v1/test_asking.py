import json

import pytest

from courses.models import ApiKey, RoutingOutcome
from courses.services.accounts import keys

SYLLABUS = {"syllabus.md": "# Exams\n\nThe midterm is on 14 October in room 204."}
QUESTION = {"question": "When is the midterm?"}


@pytest.fixture
def course(make_course):
    return make_course(SYLLABUS, metadata={"week": 1})


@pytest.fixture
def post(client, bearer, course):
    key = bearer(course)

    def send(body, route="courses/cs101/ask/", headers=key):
        text = body if isinstance(body, str | bytes) else json.dumps(body)
        return client.post(f"/api/v1/{route}", text, content_type="application/json", headers=headers)

    return send


def problem(response, status):
    assert (response.status_code, response["Content-Type"]) == (status, "application/problem+json"), response.content
    assert response.json()["status"] == status
    return response.json()["detail"]


def test_an_answer_has_every_promised_field(post):
    answer = post(QUESTION).json()

    promised = "id status answer confidence level risk citations context route cached k iterations degraded cost"
    assert set(answer) >= {*promised.split(), "timing_ms"}
    assert "14 October" in answer["answer"]
    assert answer["citations"][0]["locator"] == {"heading": "Exams"}
    assert answer["citations"][0]["url"].startswith("http://testserver/sources/")
    assert post(QUESTION, "courses/CS101/ask").json()["cached"]


def test_links_use_the_public_address(post, settings):
    settings.ASKCOURSE_URL = "https://ask.example.edu"
    assert post(QUESTION).json()["citations"][0]["url"].startswith("https://ask.example.edu/sources/")


def test_the_students_own_ids_are_not_stored(post):
    for user in ("maria@example.edu", "maria@example.edu", 42):
        post(QUESTION | {"user": user, "conversation": "chat-1", "filters": None})

    first, second, other = RoutingOutcome.objects.order_by("pk").values_list("student", "conversation")
    assert first == second
    assert not set(first) & {*other, "", "maria@example.edu", "chat-1"}


def test_search_ranks_and_filters_and_records_nothing(post):
    found = post(QUESTION | {"filters": {"week": {"lte": 5}}, "limit": 3}, "courses/cs101/search/").json()

    assert [passage["material"] for passage in found["passages"]] == ["syllabus.md"]
    assert found["passages"][0]["scores"] and {"confidence", "risk"} <= set(found)
    assert post(QUESTION | {"filters": {"week": 2}}, "courses/cs101/search/").json()["passages"] == []
    assert "limit" in problem(post(QUESTION | {"limit": 0}, "courses/cs101/search/"), 400)
    assert not RoutingOutcome.objects.exists()


@pytest.mark.parametrize("route", ["ask", "search"])
def test_only_a_working_key_for_the_course_gets_in(post, bearer, make_course, route):
    route = f"courses/cs101/{route}/"
    for header in (
        {},
        {"Authorization": "Bearer wrong"},
        {"Authorization": "Basic abc"},
        {"Authorization": "Bearer é"},
    ):
        response = post(QUESTION, route, header)
        assert "key" in problem(response, 401)
        assert response["WWW-Authenticate"] == "Bearer"
    assert "no course called 'cs101'" in problem(post(QUESTION, route, bearer(make_course(code="OTHER"))), 404)
    keys.revoke(ApiKey.objects.all())
    assert "revoked" in problem(post(QUESTION, route), 401)


def test_bad_bodies_are_refused_with_their_cause(post):
    bad = [
        ({}, "question: This field is required"),
        ({"question": "  "}, "blank"),
        ({"question": "x" * 2001}, "too long"),
        ({"question": 12345}, "must be text"),
        ({"question": "When\0?"}, "Null"),
        ('{"question": "When \\ud800?"}', "Surrogate"),
        (QUESTION | {"filters": {"week": {"near": 3}}}, "filter"),
        (QUESTION | {"filters": []}, "filter"),
        (QUESTION | {"filter": {"week": 3}}, "filter: There is no such field"),
        (QUESTION | {"user": {"id": 1}}, "user"),
        ("{not json", "JSON"),
        (b"\xff\xfe", "JSON"),
        ("null", "JSON object"),
        ("[]", "JSON object"),
        ("[" * 50_000, "nested too deeply"),
    ]
    for body, cause in bad:
        assert cause in problem(post(body), 400), body
    assert "limit" in problem(post({"question": "x" * 300_000}), 413)
    assert not RoutingOutcome.objects.exists()


def test_wrong_routes_and_methods_are_problems_too(client, post, bearer, course):
    assert "no such route" in problem(post(QUESTION, "nothing/"), 404)
    assert "no course" in problem(post(QUESTION, "courses/%00/ask/"), 404)
    assert "GET" in problem(client.get("/api/v1/courses/cs101/ask/", headers=bearer(course)), 405)
    as_a_form = client.post("/api/v1/courses/cs101/ask/", QUESTION, headers=bearer(course))
    assert "as application/json" in problem(as_a_form, 415)


def test_a_course_that_cannot_be_searched_is_unavailable_and_not_a_refusal(post, course):
    course.configuration = {"retriever": [{"name": "uninstalled", "options": {}}]}
    course.save()

    response = post(QUESTION)

    assert "cannot be searched" in problem(response, 503)
    assert response["Retry-After"]
