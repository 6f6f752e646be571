import io
import os

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test.client import BOUNDARY, MULTIPART_CONTENT, encode_multipart

from tests.courses.services.materials.archives import zipped

LIMIT = 100_000


@pytest.fixture
def upload(client, make_course, bearer, settings):
    """Gives the response, and the share of the body that was read."""
    settings.ASKCOURSE_LIMITS = settings.ASKCOURSE_LIMITS | {"file_bytes": LIMIT}
    headers = bearer(make_course(), manage=True)

    def post(name, content):
        body = encode_multipart(BOUNDARY, {"file": SimpleUploadedFile(name, content)})
        stream = {"wsgi.input": io.BytesIO(body)}
        address = "/api/v1/courses/CS101/materials/"
        response = client.generic("POST", address, body, MULTIPART_CONTENT, headers=headers, **stream)
        return response, stream["wsgi.input"].tell() / len(body)

    return post


def test_an_oversized_file_gets_413_and_is_not_received_whole(upload):
    response, share_read = upload("book.pdf", b"%PDF-" + bytes(20 * LIMIT))
    assert response.status_code == 413 and "size limit" in response.json()["detail"] and share_read < 0.1
    assert upload("notes.txt", b"a" * (LIMIT + 1))[0].status_code == 413
    assert upload("notes.txt", b"a" * LIMIT)[0].status_code == 201


def test_an_archive_may_be_larger_than_a_file(upload):
    archive = zipped({f"{number}.txt": os.urandom(LIMIT // 2).hex() for number in range(10)})
    assert upload("export", archive)[0].status_code == 202
