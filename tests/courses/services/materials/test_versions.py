"""A replaced file is kept, a file is read again without a gap, and no outage or late archive loses one."""

from datetime import timedelta

import pytest
import time_machine
from django.core.files.storage import FileSystemStorage
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse
from django.utils import timezone

from courses import components, tasks
from courses.models import MaterialVersion, Passage
from courses.services.ask import ask
from courses.services.index import build_queue, build_runner
from courses.services.materials import edits, ingest, upload_reports
from courses.services.materials.materials import MaterialSettings
from ragcore import Block, BlockKind, Document, ParseError, Unavailable
from ragcore.extension.component import Kind
from ragcore.ingest.reading import IsolatedReader
from tests.courses.admin.pages import page, words
from tests.courses.services.materials.archives import zipped
from tests.courses.services.materials.test_exports import HIDDEN, backup
from tests.faults.site import EXAM, PARKING, WHERE

MOVED = "The exam is in room A12."


@pytest.fixture
def course(light, make_course):
    return make_course({"exam.md": EXAM})


def answer():
    return ask("CS101", WHERE, use_cache=False)["answer"]


def upload(course, name, content, **settings):
    file = SimpleUploadedFile(name, content.encode() if isinstance(content, str) else content)
    return ingest.take_uploads(course, [file], MaterialSettings(**settings))


def address(name, material, *more):
    return reverse(f"admin:courses_material_{name}", args=[material.pk, *more])


def test_a_replaced_file_is_named_and_can_be_downloaded_and_restored(course, command, write_files, admin_client):
    report = command("ingest", "CS101", write_files({"exam.md": MOVED})).out
    material, old = course.materials.get(), MaterialVersion.objects.earlier().get()

    assert "replaced  exam.md: It replaced another file" in report and "1 replaced" in report
    assert "can be restored until" in admin_client.get(page("materials", course)).text
    assert "A12" in answer() and not Passage.objects.filter(text=EXAM).exists() and old.document is None
    assert address("file", material, old.pk) in admin_client.get(address("change", material)).text
    assert admin_client.get(address("file", material, old.pk)).getvalue() == EXAM.encode()

    admin_client.post(address("restore", material), {"version": old.pk})
    build_runner.build_now(course)
    assert "Z91" in answer() and MaterialVersion.objects.earlier().get().file.read() == MOVED.encode()


def test_it_is_deleted_after_30_days_unless_its_successor_failed(
    course, add_files, home, django_capture_on_commit_callbacks
):
    add_files(course, {"exam.md": MOVED, "parking.md": PARKING})
    add_files(course, {"parking.md": ""})

    for days, kept in [(29, {EXAM, MOVED, PARKING, ""}), (31, {MOVED, PARKING, ""})]:
        with time_machine.travel(timezone.now() + timedelta(days)), django_capture_on_commit_callbacks(execute=True):
            tasks.erase_expired()
        assert {path.read_text() for path in home.glob("uploads/*/*")} == kept


def test_replacing_this_file_keeps_the_name_and_the_settings(course, admin_client):
    edits.edit(material := course.materials.get(), {"staff_only": True}, "ana")

    def replace(name):
        file = {"file": SimpleUploadedFile(name, MOVED.encode())} if name else {}
        return words(admin_client.post(address("replace", material), file, follow=True))

    assert "Choose the new file" in replace("") and "another kind of file" in replace("exam.tex")
    assert "exam.md is replaced" in replace("exam (1).MD")
    assert course.materials.values_list("name", "staff_only").get() == ("exam.md", True)
    assert course.materials.get().current.file.read() == MOVED.encode()


@pytest.mark.parametrize(
    ("name", "warned"),
    [
        *((name, True) for name in ("exam (1).md", "exam - Copy (2).md", "Copy of exam.md", "exam_v2.md")),
        *((name, False) for name in ("exam 2.md", "lab (1).md", "old/exam (1).md", "exam (2019).md", "(1).md")),
    ],
)
def test_another_version_under_another_name_is_pointed_out(course, add_files, name, warned):
    (line,) = upload_reports.report(course, add_files(course, {name: MOVED}, build=False))
    assert any("another version of exam.md" in note for note in line.notes) == warned


def test_a_queued_archive_gives_way_to_what_came_after_it(course, add_files):
    add_files(course, {"parking.md": PARKING, "key.md": "It is 42."})
    files = {"exam.md": EXAM, "parking.md": PARKING, "key.md": "It is 43.", "lab.md": "Labs are on Friday."}
    upload(course, "old.zip", zipped(files), staff_only=False)
    upload(course, "exam.md", MOVED)
    edits.remove(course.materials.get(name="parking.md"))
    edits.edit(course.materials.get(name="key.md"), {"staff_only": True}, "ana")

    build_runner.build_now(course)

    assert "A12" in answer()
    assert dict(course.materials.values_list("name", "staff_only")) == {
        "exam.md": False,
        "key.md": True,
        "lab.md": False,
    }
    report = {line.name: line.notes[0] for line in upload_reports.archive_report(course.archives.get()) if line.notes}
    assert "A newer file" in report["exam.md"] and "was removed" in report["parking.md"]


def test_what_it_hides_is_hidden_all_the_same(course):
    upload(course, "keys.zip", zipped({"exam.md": EXAM}), staff_only=True)
    upload(course, "exam.md", MOVED)
    build_runner.build_now(course)
    assert course.materials.get().staff_only and course.materials.get().current.file.read() == MOVED.encode()


def test_a_removed_item_does_not_come_back_under_the_name_that_it_has_moved_to(course):
    upload(course, "export.mbz", zipped(backup()))
    build_runner.build_now(course)
    upload(course, "export.mbz", zipped(backup("Finals")))
    edits.remove(course.materials.get(name="Exams/Exam.html"))
    build_runner.build_now(course)
    assert set(course.materials.values_list("name", flat=True)) == {"exam.md", "Finals/Parking.html"}


def test_a_queued_export_does_not_undo_a_later_one_from_the_command_line(course, command, write_files):
    upload(course, "export.mbz", zipped(backup()))
    command("ingest", "CS101", write_files({"export.mbz": zipped(backup(exam=HIDDEN))}) / "export.mbz")
    assert course.materials.get(name="Exams/Exam.html").is_staff_only


@pytest.fixture
def mend_parser(monkeypatch):
    def mend(read=None):
        parser = components.registry().get(Kind.PARSER, "markdown")
        monkeypatch.setattr(parser, "version", parser.version + 1)
        if read:
            monkeypatch.setattr(IsolatedReader, "read", lambda reader, source: read())

    return mend


def test_a_mended_parser_reaches_old_files_and_their_text_answers_meanwhile(course, mend_parser):
    during = []
    assert not build_queue.needs_build(course)
    mend_parser(lambda: Document((Block(BlockKind.PARAGRAPH, MOVED),)))

    build_runner.build_now(course, lambda *progress: during.append(answer()))

    assert len(during) > 3 and all("Z91" in text for text in during) and "A12" in answer()
    assert MaterialVersion.objects.count() == 1 and not build_queue.needs_build(course)


def test_a_text_that_reads_the_same_keeps_its_links(course, mend_parser, client):
    link = ask("CS101", WHERE)["citations"][0]["url"]
    mend_parser()
    build_runner.build_now(course)
    assert client.get(link).status_code == 200 and not build_queue.needs_build(course)


def test_a_text_that_the_mended_parser_withholds_whole_stops_answering(course, mend_parser):
    def withholding():
        raise ParseError("No text was found in the file.")

    mend_parser(withholding)
    build_runner.build_now(course)
    assert "Z91" not in answer() and "No text" in course.materials.get().current.error


def test_a_file_that_is_replaced_while_it_is_read_again_stays_replaced(course, mend_parser):
    mend_parser()
    with pytest.MonkeyPatch.context() as patch:
        other = Document((Block(BlockKind.PARAGRAPH, f"{EXAM} Upstairs."),))
        patch.setattr(IsolatedReader, "read", lambda *given: upload(course, "exam.md", MOVED) and other)
        build_runner.build_now(course)
    assert "Z91" not in answer()
    build_runner.build_now(course)
    assert "A12" in answer()


def test_a_lost_file_keeps_its_text_and_can_be_uploaded_again(course, mend_parser, add_files, home):
    next(home.glob("uploads/*/*")).unlink()
    mend_parser()
    build_runner.build_now(course)
    assert "Z91" in answer() and "missing from the storage" in course.materials.get().current.warnings[0]

    add_files(course, {"exam.md": EXAM})
    assert course.materials.get().current.file.read() == EXAM.encode()


@pytest.mark.parametrize("outage", ["not mounted", "_open", "_save"])
def test_a_storage_outage_does_not_count_against_a_file(course, home, monkeypatch, outage):
    def down(*arguments):
        raise OSError(5, "Input/output error")

    upload(course, "exam.md", MOVED)
    if outage != "_open":
        upload(course, "more.zip", zipped({"parking.md": PARKING}))
    with monkeypatch.context() as patch:
        if outage == "not mounted":
            (home / "uploads").rename(home / "away")
        else:
            patch.setattr(FileSystemStorage, outage, down)
        for _ in range(3):
            with pytest.raises(Unavailable, match="storage for uploads cannot be used"):
                build_runner.build_now(course)
    if outage == "not mounted":
        (home / "away").rename(home / "uploads")

    build_runner.build_now(course)

    assert "A12" in answer() and course.materials.count() == (1 if outage == "_open" else 2)


def test_only_an_included_file_that_the_course_lacks_is_warned_of(course, add_files):
    page = "Labs.\n\n{{< include ../parts/setup.qmd >}}\n\n{{< include rules.qmd >}}"
    receipts = add_files(course, {"labs/one.qmd": page, "parts/setup.qmd": "Install R."})
    notes = [note for line in upload_reports.report(course, receipts) for note in line.notes]
    assert len(notes) == 1 and "It includes rules.qmd" in notes[0]
