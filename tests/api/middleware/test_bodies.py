"""A request that is cut off, as when a connection drops, changes nothing."""

import io
from urllib.parse import urlencode

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client
from django.test.client import BOUNDARY, MULTIPART_CONTENT, encode_multipart
from django.urls import reverse

from tests.courses.admin.pages import form_values, page

KEY = b"The answer to problem one is 42."


@pytest.fixture
def course(light, make_course):
    return make_course()


def send(client, address, body, *, arrived, declared=None, kind=MULTIPART_CONTENT, **more):
    wire = {"wsgi.input": io.BytesIO(body[:arrived]), "CONTENT_LENGTH": str(declared or len(body))}
    return client.generic("POST", address, body, kind, **wire, **more)


@pytest.mark.parametrize("way", ["REST", "admin"])
def test_an_upload_that_is_cut_off_anywhere_stores_nothing(course, way, bearer, admin_user, home):
    client = Client(enforce_csrf_checks=True)
    if way == "REST":
        address, more = "/api/v1/courses/CS101/materials/", {"headers": bearer(course, manage=True)}
        fields = {"file": SimpleUploadedFile("key.md", KEY)}
    else:
        client.force_login(admin_user)
        address, more = page("upload", course), {}
        token = form_values(client.get(address), "files")["csrfmiddlewaretoken"]
        fields = {"csrfmiddlewaretoken": token, "files": SimpleUploadedFile("key.md", KEY)}
    body = encode_multipart(BOUNDARY, fields | {"staff_only": "true"})
    after_file = body.index(b"Content-Disposition", body.index(KEY))

    for arrived in (body.index(KEY) + 5, after_file, len(body) - 1):
        response = send(client, address, body, arrived=arrived, **more)
        assert response.status_code == 400 and "cut off" in response.text
    assert send(client, address, body, arrived=after_file, declared=after_file, **more).status_code == 400
    assert not course.materials.exists() and not list(home.glob("uploads/*/*"))

    assert send(client, address, body, arrived=len(body), **more).status_code in (201, 302)
    assert course.materials.get().staff_only


def test_a_form_that_is_cut_off_changes_nothing(course, add_files, admin_client):
    add_files(course, {"key.md": KEY}, staff_only=True)
    address = reverse("admin:courses_material_change", args=[course.materials.get().pk])
    body = urlencode({"initial-staff_only": "True", "title": "Key", "staff_only": "on"}).encode()

    response = send(admin_client, address, body, arrived=body.rindex(b"&"), kind="application/x-www-form-urlencoded")

    assert response.status_code == 400 and course.materials.values_list("title", "staff_only").get() == ("", True)
