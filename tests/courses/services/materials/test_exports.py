"""Uploading a course export again, after it or its materials were changed."""

import json
from datetime import UTC, datetime

import pytest

from courses import access
from courses.models import Material
from courses.services.materials import edits
from tests.ragcore.ingest.archives.packing import Moodle, cartridge, resource, zipped

LATER = datetime(2099, 1, 1, tzinfo=UTC)
DATED = {"availability": json.dumps({"op": "&", "c": [{"type": "date", "d": ">=", "t": int(LATER.timestamp())}]})}
HIDDEN = {"visible": 0}
WHERE = "Which room is the exam in?"


def backup(section="Exams", shown=1, exam=None, room="Z91", parking=True, about=""):
    moodle = Moodle()
    moodle.section(section, visible=shown)
    moodle.activity("page", "Exam", exam, content=f"<p>The exam is in room {room}.</p>")
    if parking:
        moodle.activity("page", "Parking", content="<p>Students park in the north lot.</p>")
    files = moodle.files()
    return files | {"moodle_backup.xml": files["moodle_backup.xml"].replace("<information>", f"<information>{about}")}


@pytest.fixture
def upload(command, write_files):
    def run(files, *options):
        ran = command("ingest", "CS101", write_files({"export.zip": zipped(files)}) / "export.zip", *options)
        assert ran.status == 0, ran.err
        return ran.out

    return run


def shown():
    return set(access.visible_materials(access.STUDENT).values_list("name", flat=True))


def staff_set(name, **changes):
    edits.edit(Material.objects.get(name=name), changes, "ana", over_source=True)


def test_a_section_that_is_renamed_and_hidden_leaves_no_copy_for_students(upload, command):
    upload(backup())
    assert "Z91" in command("ask", "CS101", WHERE).out

    report = upload(backup("Old exams", shown=0))

    assert "Z91" not in command("ask", "CS101", WHERE).out
    assert "2 withheld" in report and "It was Exams/Exam.html." in report
    assert Material.objects.count() == 2


def test_an_item_keeps_what_staff_set_when_it_is_both_moved_and_edited(upload):
    upload(backup())
    staff_set("Exams/Exam.html", staff_only=True)

    upload(backup("Finals", room="A12"))

    assert shown() == {"Finals/Parking.html"}


def test_a_deleted_item_is_withheld_and_reported_until_it_comes_back(upload, command, write_files):
    upload(backup())
    command("ingest", "CS101", write_files({"extra.md": "Bring a pencil."}))

    report = upload(backup(parking=False))

    assert "withheld  Exams/Parking.html: Staff only. The latest export no longer holds it." in report
    assert shown() == {"Exams/Exam.html", "extra.md"}
    upload(backup())
    assert len(shown()) == 3


@pytest.mark.parametrize(
    "about",
    [
        "<original_course_id>5</original_course_id>",
        "<original_course_id>4</original_course_id><details><detail><type>activity</type></detail></details>",
    ],
)
def test_another_course_or_a_single_activity_withholds_nothing(upload, about):
    upload(backup(about="<original_course_id>4</original_course_id>"))
    upload(backup(parking=False, about=about))
    assert len(shown()) == 2


def test_a_cartridge_is_known_by_its_title_when_its_id_changes(upload):
    def export(identifier, title, *names):
        files = cartridge([resource(name, name) for name in names], {name: f"About {name}." for name in names})
        about = f"<metadata><lom><general><title><string>{title}</string></title></general></lom></metadata>"
        manifest = files["imsmanifest.xml"].replace(
            "><organizations>", f' identifier="{identifier}">{about}<organizations>'
        )
        return files | {"imsmanifest.xml": manifest}

    upload(export("first", "Chemistry", "a.md", "b.md"))
    upload(export("publisher", "Textbook", "c.md"))
    upload(export("second", "Chemistry", "a.md"))

    assert shown() == {"a.md", "c.md"}


@pytest.mark.parametrize("restriction", [HIDDEN, DATED])
def test_a_restriction_comes_and_goes_with_the_export_and_is_reported_as_a_change(upload, restriction):
    upload(backup())

    assert "withheld  Exams/Exam.html" in upload(backup(exam=restriction))
    assert shown() == {"Exams/Parking.html"}
    assert "taken     Exams/Exam.html" in upload(backup())
    assert len(shown()) == 2 and "2 unchanged" in upload(backup())


def test_what_staff_hid_stays_hidden_when_the_export_publishes_it(upload):
    upload(backup(exam=HIDDEN), "--staff-only")
    staff_set("Exams/Parking.html", staff_only=False, release_at=LATER)

    report = upload(backup())

    assert not shown() and report.count("Change it in the admin.") == 2
    upload(backup(), "--no-staff-only")
    assert shown() == {"Exams/Exam.html"}


def test_what_staff_opened_stays_open_until_the_export_says_something_new(upload):
    upload(backup(exam=HIDDEN))
    staff_set("Exams/Exam.html", staff_only=False)

    upload(backup(exam=HIDDEN))
    assert len(shown()) == 2
    upload(backup())
    upload(backup(exam=HIDDEN))
    assert shown() == {"Exams/Parking.html"}


def test_the_report_gives_a_time_once_and_one_line_to_each_reason_for_skipping(upload):
    pictures = {f"figure-{number}.png": "x" for number in range(21)}

    report = upload({"course.mbz": zipped(backup(exam=DATED)), **pictures})

    assert report.count("2099-01-01") == 1
    assert report.count("An image") == 1 and "and 18 more" in report and "21 skipped" in report
