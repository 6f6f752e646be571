"""`backup` and `restore`, as real commands."""

import json
import shutil
import stat
import zipfile
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import connection

from courses.backup import container, restoring, saving
from courses.models import Course
from ragcore import InvalidInput
from tests.faults.site import EXAM, PARKING, WHERE

in_this_process = pytest.mark.django_db(transaction=True)
_DESCRIBE = """
from django.apps import apps
from courses.backup.saving import PASSING
from courses.models import Course
from courses.services import ask
from courses.services.course import courses
from courses.storage.outcomes import pseudonym
everything = apps.get_models(include_auto_created=True)
models = [m for m in everything if m._meta.concrete_model._meta.label_lower not in PASSING]
found = {m._meta.label: list(m.objects.order_by("pk").values()) for m in models}
found["pseudonym"] = pseudonym(Course.objects.get(), "student-1")
asked = ask.ask("CS101", "Which room is the exam in?", explain=True)
found["answer"] = [asked[name] for name in ("answer", "confidence", "ranked", "degraded")]
found["next id"] = courses.ensure_course("NEW", "en").pk
print(json.dumps(found, default=lambda value: value.hex() if isinstance(value, memoryview | bytes) else str(value)))
"""


def test_a_site_is_the_same_after_moving_to_postgresql_and_back(site, original_backup, postgres, tmp_path):
    moved, back = site.at(tmp_path / "moved", DATABASE_URL=postgres), site.at(tmp_path / "back")
    again = tmp_path / "again.backup"

    moved.run("restore", original_backup)
    in_postgresql = moved.evaluate(f"call_command('backup', {str(again)!r}, stdout=sys.stderr)\n{_DESCRIBE}")
    back.run("restore", again)

    expected = site.evaluate(_DESCRIBE)
    assert "Z91" in expected["answer"][0] and expected["courses.RoutingOutcome"][0]["label"] == "right"
    assert in_postgresql == expected == back.evaluate(_DESCRIBE)
    assert stat.S_IMODE(original_backup.stat().st_mode) == 0o600
    assert stat.S_IMODE((back.home / "secret-key").stat().st_mode) == 0o600


def test_a_backup_of_older_tables_is_upgraded_in_a_site_that_has_newer_ones(site, migrated, tmp_path):
    site.run_all(["migrate", "django_q", "0017"], ["backup", tmp_path / "old.backup"])
    assert ("django_q", "0017_task_cluster_alter") in container.verified_manifest(tmp_path / "old.backup").migrations
    started = site.at(shutil.copytree(migrated, tmp_path / "started"))

    started.run("restore", tmp_path / "old.backup")

    assert "Z91" in started.run_all(["migrate", "--check"], ["ask", "CS101", WHERE])


@in_this_process
def test_a_backup_shows_one_moment_and_holds_no_writer_up(light, make_course, add_files, tmp_path, monkeypatch):
    course = make_course({"exam.md": EXAM})
    changes = {"_copy_uploads": {"exam.md": "The exam is in room A12."}, "_copy_table": {"parking.md": PARKING}}

    def write(files):
        add_files(course, files)
        connection.close()

    def interfere_before(name, call):
        def interfered(*arguments):
            if files := changes.pop(name, None):
                with ThreadPoolExecutor() as pool:
                    pool.submit(write, files).result()
            return call(*arguments)

        monkeypatch.setattr(saving, name, interfered)

    for name in list(changes):
        interfere_before(name, getattr(saving, name))
    saved = saving.back_up(tmp_path / "site.backup")

    assert course.materials.count() == 2 and not saved.missing
    assert [saved.manifest.tables[f"courses.{name}"].rows for name in ("material", "passage")] == [1, 1]
    with zipfile.ZipFile(tmp_path / "site.backup") as archive:
        stored = sorted(archive.read(f"uploads/{name}").decode() for name in saved.manifest.uploads)
    assert stored == sorted([EXAM, "The exam is in room A12."])  # the replaced file is kept for a while


@in_this_process
def test_uploads_go_through_the_storage_api_and_a_lost_one_is_named(light, make_course, command, settings, tmp_path):
    settings.STORAGES = settings.STORAGES | {"default": {"BACKEND": "django.core.files.storage.InMemoryStorage"}}
    course = make_course({"exam.md": EXAM, "parking.md": PARKING})
    kept, lost = (material.current.file for material in course.materials.order_by("name"))
    lost.storage.delete(lost.name)

    ran = command("backup", path := tmp_path / "site.backup")

    assert ran.status == 0 and f"{lost.name} is missing" in ran.err
    kept.storage.delete(kept.name)
    with zipfile.ZipFile(path) as archive:
        restoring._put_upload(archive, kept.name, container.verified_manifest(path).uploads[kept.name])
    assert kept.storage.open(kept.name).read() == EXAM.encode()


def rewritten(backup, path, name, change):
    with zipfile.ZipFile(backup) as whole, zipfile.ZipFile(path, "w") as copy:
        for member in whole.namelist():
            copy.writestr(member, change(whole.read(member)) if member == name else whole.read(member))


def with_fields(**fields):
    return lambda text: json.dumps(json.loads(text) | fields)


@pytest.mark.parametrize(
    ("name", "change", "cause"),
    [
        ("tables/courses.passage.jsonl", lambda text: text.replace(b"Z91", b"Z92"), "does not match its checksum"),
        ("manifest.json", lambda text: text[:-9], "is damaged"),
        ("manifest.json", with_fields(format=2, tables=None), "newer askcourse"),
        ("manifest.json", with_fields(migrations=[["courses", "0999_later"]]), "newer askcourse"),
    ],
)
def test_an_altered_or_newer_file_changes_nothing(command, home, original_backup, tmp_path, name, change, cause):
    rewritten(original_backup, tmp_path / "altered", name, change)

    ran = command("restore", tmp_path / "altered")

    assert ran.status == 1 and cause in ran.err
    assert not Course.objects.exists() and not list(home.iterdir())


def test_a_cut_or_a_flipped_bit_anywhere_is_refused_or_harmless(original_backup, tmp_path):
    whole, manifest, refused = original_backup.read_bytes(), container.verified_manifest(original_backup), 0
    for place in range(0, len(whole), len(whole) // 60):
        for data in (whole[:place], whole[:place] + bytes([whole[place] ^ 4]) + whole[place + 1 :]):
            (tmp_path / "damaged").write_bytes(data)
            try:
                assert container.verified_manifest(tmp_path / "damaged") == manifest
            except InvalidInput:
                refused += 1
    assert refused > 80


def test_restore_overwrites_no_site_and_backup_no_other_file(command, home, original, original_backup, monkeypatch):
    shutil.copytree(original.home / "indexes", home / "indexes")
    assert "belongs to another site" in command("restore", original_backup).err
    monkeypatch.setenv("ASKCOURSE_SECRET_KEY", "another key")
    assert "ASKCOURSE_SECRET_KEY is not the key" in command("restore", original_backup).err
    assert "No such file" in command("restore", home / "absent").err
    Course.objects.create(code="MINE")
    assert "already has courses" in command("restore", original_backup).err

    (home / "notes.txt").write_text("mine")
    assert "is not a backup" in command("backup", home / "notes.txt").err
    assert {path.name for path in home.iterdir()} == {"indexes", "notes.txt"}
