import io
import json
import logging

import pytest

from api.server import logs
from courses.services.students import citations, class_links, links
from plugins.rerankers.cross_encoder import CrossEncoderReranker

ASK = "/api/v1/courses/CS101/ask/"
QUESTION = "When is the midterm, since Zebediah is ill?"


@pytest.fixture
def logged():
    """logged() gives the lines so far, as a service writes them."""
    handler = logging.StreamHandler(io.StringIO())
    handler.setFormatter(logs.Formatter(as_json=True))
    logging.getLogger().addHandler(handler)
    yield lambda: [json.loads(line) for line in handler.stream.getvalue().splitlines()]
    logging.getLogger().removeHandler(handler)


@pytest.fixture
def course(make_course):
    return make_course({"syllabus.md": "The midterm is on 14 October in room 204."})


@pytest.fixture
def ask(client, course, bearer):
    return lambda **body: client.post(ASK, {"question": QUESTION, **body}, "application/json", headers=bearer(course))


@pytest.mark.parametrize("stream", [False, True])
def test_a_request_leaves_one_line_with_its_id(ask, logged, stream):
    response = ask(stream=stream)
    assert b'"timing_ms"' in response.getvalue()
    (line,) = logged()
    assert (line["method"], line["route"], line["status"]) == ("POST", "/api/v1/courses/{code}/ask", 200)
    assert line["request_id"] == response["X-Request-ID"] and line["duration_ms"] > 0 and "Zebediah" not in str(line)


@pytest.mark.parametrize(
    ("given", "is_kept"), [("from-the-proxy-1", True), ('x" level="ERROR', False), ("a" * 99, False)]
)
def test_a_callers_id_is_kept_if_it_is_plain(client, db, given, is_kept):
    assert (client.get("/healthz", headers={"X-Request-ID": given})["X-Request-ID"] == given) is is_kept


def test_a_request_is_logged_by_its_route(client, db, logged):
    client.get("/admin/courses/course/7/dashboard/?q=Zebediah")
    client.get("/sources/abc/")
    assert [line["route"] for line in logged()] == ["/admin/courses/course/{object_id}/dashboard", "/sources/{token}"]


def test_an_unknown_host_name_is_refused_with_the_setting_that_allows_it(client, logged):
    response = client.get("/healthz", headers={"Host": "web-1"})
    assert response.status_code == 400 and "ASKCOURSE_HOSTS" in response.json()["detail"]
    warning, _ = logged()
    assert "web-1" in warning["message"] and "ASKCOURSE_HOSTS" in warning["message"]


def test_an_error_that_quotes_the_question_is_logged_without_it(ask, logged, monkeypatch):
    monkeypatch.setattr(CrossEncoderReranker, "rerank", lambda self, request: {}[request.question])
    response = ask()
    failure = next(line for line in logged() if "traceback" in line)
    assert "KeyError" in failure["traceback"] and failure["request_id"] == response["X-Request-ID"]
    assert "Zebediah" not in str(logged())


def test_tokens_in_addresses_stay_out_even_when_the_page_fails(ask, course, client, logged, monkeypatch):
    addresses = [
        ask(question="When is the midterm?").json()["citations"][0]["url"],
        links.student_link(course, "ada")[0],
        links.class_address(class_links.ensure_link(course)),
    ]
    client.raise_request_exception = False
    for module, name in ((citations, "open_source"), (links, "open_pass"), (class_links, "open_link")):
        monkeypatch.setattr(module, name, lambda *_, **__: 1 / 0)

    assert [client.get(address).status_code for address in addresses] == [500] * 3
    logging.getLogger("api").error("Error handling request /admin/courses/?q=Zebediah")

    assert sum("ZeroDivisionError" in line.get("traceback", "") for line in logged()) == 3
    for secret in ["Zebediah", *(address.split("/")[-2][-40:] for address in addresses)]:
        assert secret not in str(logged())
