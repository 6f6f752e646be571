"""Every route, with every kind of key that must not get in."""

import re

from django.db import transaction

from api.v1.urls import urlpatterns
from courses.models import ApiKey, Archive, Calibration
from courses.services.accounts import keys

C, QUESTION, USER, FILE = "courses/{code}/", {"question": "When is the midterm?"}, {"user": "ada"}, "a file"
ANY, MANAGE = "any key", "a manage key"
# The method, the route, a good body, who may call it, and the status that they get.
ROUTES = [
    ("POST", C + "ask/", QUESTION, ANY, 200),
    ("POST", C + "ask/batch/", {"questions": [QUESTION]}, ANY, 200),
    ("POST", C + "search/", QUESTION, ANY, 200),
    ("POST", "answers/{id}/feedback/", {"rating": 4}, ANY, 204),
    ("POST", C + "ask/stream/", QUESTION, ANY, 200),
    *((method, "answers/{id}/thread/", {"text": "Hello"}, ANY, 200) for method in ("GET", "POST")),
    *(("GET", C + route, None, MANAGE, 200) for route in ("questions/", "questions/{id}/", "settings/")),
    *(("POST", C + f"questions/{{id}}/{act}/", {"text": "Hello"}, MANAGE, 200) for act in ("reply", "dismiss")),
    *(("GET", C + f"approved-answers/{route}", None, MANAGE, 200) for route in ("", "{id}/", "export/")),
    ("POST", C + "approved-answers/", {"questions": ["Cats?"], "answer": "No."}, MANAGE, 201),
    ("POST", C + "approved-answers/import/", FILE, MANAGE, 200),
    ("PATCH", C + "approved-answers/{id}/", {"answer": "Yes."}, MANAGE, 200),
    ("DELETE", C + "approved-answers/{id}/", None, MANAGE, 204),
    ("PATCH", C + "settings/", {"settings": {"cache.size": 7}}, MANAGE, 200),
    ("GET", "courses/", None, MANAGE, 200),
    ("POST", "courses/", {"code": "NEW"}, MANAGE, 201),
    *((method, C, {"title": "New"}, MANAGE, 200) for method in ("GET", "PUT", "PATCH")),
    ("DELETE", C, None, MANAGE, 204),
    ("GET", C + "metrics/", None, MANAGE, 200),
    ("DELETE", C + "cache/", None, MANAGE, 200),
    ("GET", C + "materials/", None, MANAGE, 200),
    ("POST", C + "materials/", FILE, MANAGE, 201),
    *(
        (method, C + route, body, MANAGE, status)
        for route in ("materials/{id}/", "materials/external/{external_id}/")
        for method, body, status in [("GET", None, 200), ("PUT", FILE, 200), ("PATCH", {}, 200), ("DELETE", None, 204)]
    ),
    ("GET", C + "archives/{id}/", None, MANAGE, 200),
    *(("POST", C + route, USER, MANAGE, 200) for route in ("links/", "students/export/", "students/erase/")),
    *(("GET", C + route, None, MANAGE, 200) for route in ("builds/", "builds/{id}/")),
    *(("GET", C + route, None, MANAGE, 200) for route in ("calibrations/", "calibrations/{id}/")),
    *(("POST", C + route, None, MANAGE, 202) for route in ("builds/", "calibrations/")),
]


def test_the_table_and_the_schema_hold_every_route(client):
    paths = client.get("/api/v1/schema/").json()["paths"]
    assert {(method.upper(), path) for path in paths for method in paths[path]} == {
        (method, f"/api/v1/{route}") for method, route, *_ in ROUTES
    }
    assert len(paths) == len(urlpatterns) - 2  # the schema and its page


def test_every_route_with_every_kind_of_key(api, api_with, bearer, course, make_course):
    other = make_course(code="OTHER")
    revoked = bearer(course, manage=True)
    keys.revoke(ApiKey.objects.filter(pk=ApiKey.objects.latest("pk").pk))
    ask_only, stranger = bearer(course), bearer(other, manage=True)
    course.materials.update(external_id="file-1")
    asked = api.ask().json()["id"]
    api("POST", f"answers/{asked}/thread/")
    ids = {
        **dict.fromkeys(["answers", "questions"], asked),
        "approved-answers": course.approved_answers.create(questions=["Dogs?"], text="No.").pk,
        "materials": course.materials.get().pk,
        "archives": Archive.objects.create(course=course, name="a.zip").pk,
        "builds": course.builds.first().pk,
        "calibrations": Calibration.objects.create(course=course).pk,
    }

    def call(headers, method, route, body, code="CS101"):
        address = re.sub(r"([\w-]+)/\{id\}", lambda part: f"{part[1]}/{ids[part[1]]}", route)
        address, caller = address.format(code=code, external_id="file-1"), api_with(headers)
        with transaction.atomic():
            sent = (
                caller.upload(method, address, "a.md", "# Why?\nSo.") if body == FILE else caller(method, address, body)
            )
            sent.getvalue()
            transaction.set_rollback(True)
        assert sent.status_code < 400 or sent["Content-Type"] == "application/problem+json"
        return sent.status_code

    for *request, who, status in ROUTES:
        found = [call(headers, *request) for headers in ({}, revoked, stranger, ask_only, api.headers)]
        outside = status if request[1] == "courses/" else 404
        assert found == [401, 401, outside, status if who == ANY else 403, status], request
        if re.search(r"\{code\}.*id\}", request[1]) and (request[0] != "PUT" or "external" not in request[1]):
            assert call(stranger, *request, code="OTHER") == 404, request  # our row, under their own course
    assert [row["code"] for row in api_with(stranger)("GET", "courses/").json()["results"]] == ["OTHER"]


def test_no_key_is_shown_a_hidden_material_when_it_asks(api, api_with, bearer, course, add_files):
    add_files(course, {"zebra-key.md": "The midterm's answer is quagga."}, staff_only=True, metadata={"kind": "key"})
    for caller in (api, api_with(bearer(course))):
        for asked in ({"question": "What is the midterm's answer?"}, QUESTION | {"filters": {"kind": "key"}}):
            for route, body in (("ask", asked), ("search", asked), ("ask/batch", {"questions": [asked]})):
                response = caller("POST", f"courses/CS101/{route}/", body)
                assert response.status_code == 200 and not re.search("zebra|quagga", response.text)
