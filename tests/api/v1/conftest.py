import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test.client import BOUNDARY, MULTIPART_CONTENT, encode_multipart


class Api:
    """Calls routes below /api/v1/ with one key."""

    def __init__(self, client, headers):
        self.client, self.headers = client, headers

    def __call__(self, method, route, body=None):
        send = getattr(self.client, method.lower())
        if method == "GET":
            return send(f"/api/v1/{route}", headers=self.headers)
        return send(f"/api/v1/{route}", body or {}, "application/json", headers=self.headers)

    def upload(self, method, route, filename, content, **fields):
        file = SimpleUploadedFile(filename, content.encode() if isinstance(content, str) else content)
        body = encode_multipart(BOUNDARY, {"file": file, **fields})
        return self.client.generic(method, f"/api/v1/{route}", body, MULTIPART_CONTENT, headers=self.headers)

    def ask(self, question="When is the midterm?", **more):
        return self("POST", "courses/CS101/ask/", {"question": question, **more})


@pytest.fixture
def course(make_course):
    return make_course({"syllabus.md": "# Exams\n\nThe midterm is on 14 October in room 204."})


@pytest.fixture
def api_with(client):
    return lambda headers: Api(client, headers)


@pytest.fixture
def api(api_with, bearer, course):
    return api_with(bearer(course, manage=True))
