import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import connection
from django.test import Client

from courses.services.students.links import Pass
from ragcore.pipeline import Pipeline

ASK, SEARCH, PAGE = "/api/v1/courses/CS101/ask/", "/api/v1/courses/CS101/search", "/student/ask"
QUESTION = {"question": "When is the midterm?"}


@pytest.fixture
def course(make_course):
    return make_course({"syllabus.md": "The midterm is on 14 October in room 204."})


@pytest.fixture
def post(course, bearer, settings):
    """Posts to a process that has room for one question."""
    settings.ASKCOURSE_WEB_THREADS = 2
    client, key, student = Client(), bearer(course), {"Authorization": f"Bearer {Pass(course, 'ada').issue()[0]}"}

    def post(path, **more):
        return client.post(path, QUESTION | more, "application/json", headers=student if path == PAGE else key)

    post.client = client
    return post


@pytest.mark.django_db(transaction=True)
def test_past_capacity_every_way_of_asking_gets_a_503_and_all_else_answers(post, monkeypatch):
    working, go_on, search = threading.Event(), threading.Event(), Pipeline.search

    def slowly(*arguments):
        working.set()
        go_on.wait(60)
        return search(*arguments)

    def first():
        try:
            return post(SEARCH)
        finally:
            connection.close()

    monkeypatch.setattr(Pipeline, "search", slowly)
    with ThreadPoolExecutor(1) as pool:
        admitted = pool.submit(first)
        assert working.wait(60)
        refused = [post(ASK), post(ASK, stream=True), post(SEARCH), post(PAGE)]
        others = [post.client.get(path).status_code for path in ("/healthz", "/static/askcourse/page.css")]
        go_on.set()

    for response in refused:
        assert (response.status_code, response["Content-Type"]) == (503, "application/problem+json")
        assert int(response["Retry-After"]) > 0 and "ask again" in response.json()["detail"]
    assert others == [200, 200]
    assert admitted.result().status_code == post(ASK).status_code == 200


@pytest.mark.django_db(transaction=True)
@pytest.mark.parametrize("is_read", [True, False])
def test_a_stream_keeps_its_place_until_it_is_read_or_abandoned(post, is_read):
    stream = post(PAGE)
    assert post(ASK).status_code == 503

    if is_read:
        assert b"14 October" in b"".join(stream.streaming_content)
    else:
        stream.close()

    assert post(ASK).status_code == 200


def test_a_question_that_fails_gives_its_place_back(post, monkeypatch):
    monkeypatch.setattr(Pipeline, "search", lambda *_: 1 / 0)
    assert [post(SEARCH).status_code, post(ASK, question="").status_code, post(ASK).status_code] == [500, 400, 200]
