"""Uploads in a shared folder, and in S3. moto plays S3 inside this process."""

import boto3
import moto
import pytest
from django.core.exceptions import ImproperlyConfigured
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage

from api.server import environment as env
from courses.services.ask import ask
from courses.services.materials import edits
from tests.courses.services.materials.archives import zipped

TEXT = "The midterm is on 14 October in room 204."


@pytest.fixture
def store_in(settings):
    def store(place):
        settings.STORAGES = {**settings.STORAGES, "default": env.uploads(str(place))}

    return store


@pytest.fixture
def bucket(store_in, monkeypatch):
    monkeypatch.setenv("AWS_EC2_METADATA_DISABLED", "true")
    for name in ("AWS_ENDPOINT_URL", "AWS_ENDPOINT_URL_S3", "AWS_PROFILE"):  # moto would let these through
        monkeypatch.delenv(name, raising=False)
    with moto.mock_aws():
        store_in("s3://uploads/ask/")
        yield boto3.resource("s3", "us-east-1").create_bucket(Bucket="uploads")


def test_files_are_kept_read_served_and_removed_in_a_bucket(
    bucket, home, make_course, client, django_capture_on_commit_callbacks
):
    with django_capture_on_commit_callbacks(execute=True):
        course = make_course({"week1.zip": zipped({"syllabus.txt": TEXT})})
    (stored,) = bucket.objects.all()
    assert stored.key.startswith(f"ask/{course.pk}/") and not (home / "uploads").exists()

    source = ask("CS101", "When is the midterm?")["citations"][0]["url"]
    assert client.get(source.replace("#quote", "original")).getvalue() == TEXT.encode()

    with django_capture_on_commit_callbacks(execute=True):
        edits.remove(course.materials.get())
    assert not list(bucket.objects.all())


def test_a_bucket_that_cannot_be_used_is_named_and_nothing_is_half_stored(bucket, command, write_files):
    bucket.delete()
    ran = command("ingest", "CS101", write_files({"syllabus.txt": TEXT}))
    assert ran.status == 1 and "The bucket in ASKCOURSE_UPLOADS cannot be used" in ran.out + ran.err
    assert ask("CS101", "When is the midterm?")["status"] == "refused"


def test_files_go_to_a_shared_folder(store_in, home, make_course, tmp_path):
    (shared := tmp_path / "shared").mkdir()
    store_in(shared)
    make_course({"syllabus.txt": TEXT})
    assert [file.read_text() for file in shared.glob("*/*")] == [TEXT] and not (home / "uploads").exists()


@pytest.mark.parametrize("place", ["/no/such/share", "ftp://files/uploads", "s3://", "s3://key:secret@uploads"])
def test_a_wrong_place_stops_the_program(monkeypatch, place):
    monkeypatch.setenv("ASKCOURSE_UPLOADS", place)
    with pytest.raises(ImproperlyConfigured, match="ASKCOURSE_UPLOADS is not valid") as refusal:
        env.read("ASKCOURSE_UPLOADS", env.uploads, None)
    assert "secret" not in str(refusal.value)


def test_an_upload_carries_no_optional_checksum(bucket):
    sent = []
    events = default_storage.connection.meta.client.meta.events
    events.register_first("before-send.s3.PutObject", lambda request, **_: sent.extend(request.headers))
    default_storage.save("notes.txt", ContentFile(b"notes"))
    assert sent and not [name for name in sent if "checksum" in name.lower() or "trailer" in name.lower()]
