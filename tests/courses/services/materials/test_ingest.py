"""The commands that take files in."""

from datetime import UTC, datetime

import pytest

from courses.models import Course, Material, MaterialVersion
from courses.services.course.languages import course_language, language_warnings, languages_of
from ragcore import Block, BlockKind, Document
from tests.courses.services.materials.archives import EXPORT, zipped

EXAM = "The exam is in room Z91."
GERMAN = "Die Klausur findet am Montag im großen Hörsaal statt. Bitte bringen Sie Ihren Ausweis mit."


def results(ran):
    lines = [line.partition(":")[0].split(maxsplit=1) for line in (ran.out + ran.err).splitlines()]
    return {words[1]: words[0] for words in lines if len(words) == 2}


def test_a_folder_goes_in_by_path_and_one_bad_file_stops_nothing(command, write_files):
    files = {
        "week1/exam.md": EXAM,
        "empty.txt": "",
        ".DS_Store": "x",
        "logo.png": "x",
        "more.zip": zipped({"a.txt": EXAM}),
    }

    ran = command("ingest", "CS101", write_files(files), "missing.pdf")

    assert ran.status == 1 and "The file is empty" in ran.err and "No such file" in ran.err
    assert results(ran) == {
        "week1/exam.md": "taken",
        "more.zip/a.txt": "taken",
        ".DS_Store": "skipped",
        "logo.png": "skipped",
        "empty.txt": "failed",
        "missing.pdf": "failed",
    }
    assert "CS101: 2 taken, 2 skipped, 2 failed." in ran.out
    assert "Z91" in command("ask", "cs101", "Which room is the exam in?").out


@pytest.mark.parametrize("unzipped", [False, True])
def test_what_an_export_hides_is_withheld_with_the_reason(command, write_files, unzipped):
    path = write_files(EXPORT) if unzipped else write_files({"course.imscc": zipped(EXPORT)}) / "course.imscc"

    ran = command("ingest", "CS101", path, "--no-staff-only")

    assert ran.status == 0 and "instructors" in ran.out.lower()
    assert results(ran).items() >= {"notes.md": "taken", "key.md": "withheld", "logo.png": "skipped"}.items()
    notes = Material.objects.get(name="notes.md")
    assert (notes.title, notes.metadata["week"]) == ("Exam rooms", 2)
    assert "42" not in command("ask", "CS101", "What is the answer to problem one?").out
    assert results(command("ingest", "CS101", path))["notes.md"] == "unchanged"


def test_options_apply_even_to_an_unchanged_file_and_times_are_the_courses(command, write_files):
    path = write_files({"exam.md": EXAM}) / "exam.md"
    Course.objects.create(code="CS101", time_zone="Asia/Tokyo")
    command("ingest", "cs101", path, "--staff-only", "--meta", "week=3")
    version = Material.objects.get().current_id

    command("ingest", "CS101", "--release", "2099-03-01T09:00", path, "--meta", "tag=a", "--meta", "tag=b")

    material = Material.objects.get()
    assert (material.staff_only, material.current_id) == (True, version)
    assert material.release_at == datetime(2099, 3, 1, tzinfo=UTC)
    assert material.metadata == {"week": 3, "tag": ["a", "b"]}
    MaterialVersion.objects.update(document={"version": 1, "blocks": [["paragraph", "As it was once read."]]})
    assert results(command("ingest", "CS101", path, "--read-again")) == {"exam.md": "withheld"}
    assert Material.objects.get().current_id != version


def test_two_files_of_one_name_do_not_replace_each_other_in_silence(command, write_files):
    ran = command("ingest", "CS101", write_files({"notes.md": EXAM}), write_files({"notes.md": "Something else."}))

    assert ran.status == 1 and "same name" in ran.err
    assert Material.objects.get().current.passages.get().text == EXAM


def test_limits_are_settings_and_name_themselves(command, write_files, settings):
    settings.ASKCOURSE_LIMITS = settings.ASKCOURSE_LIMITS | {"file_bytes": 1024, "archive_entries": 2}
    files = {"big.txt": "word " * 300, "many.zip": zipped({f"{number}.txt": EXAM for number in range(3)})}

    ran = command("ingest", "CS101", write_files(files))

    assert ran.status == 1 and "limit of 1 KB" in ran.err and "limit of 2" in ran.err
    assert not Material.objects.exists()


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["CS101", "--release", "next week"], "ISO 8601"),
        (["CS101", "--release", "2030-02-01", "--withdraw", "2030-01-01"], "after the release"),
        (["CS101", "--meta", "week"], "KEY=VALUE"),
        (["CS101", "--language", "German"], "two-letter"),
        (["CS/101"], "no slash"),
        ([" "], "blank"),
    ],
)
def test_a_wrong_option_leaves_no_course_behind(command, write_files, words, cause):
    ran = command("ingest", *words, write_files({"exam.md": EXAM}))

    assert ran.status == 1 and cause in ran.err and len(ran.err.splitlines()) == 1
    assert not Course.objects.exists()


def test_a_nul_byte_in_text_is_no_obstacle(command, write_files):
    assert command("ingest", "CS101", write_files({"exam.txt": "Exam\0 is Monday"})).status == 0
    assert Material.objects.get().current.passages.get().text == "Exam is Monday"


def test_the_language_is_detected_and_a_mismatch_is_reported(command, write_files):
    folder = write_files({"klausur.md": GERMAN})

    detected, forced = command("ingest", "DE1", folder), command("ingest", "DE2", folder, "--language", "en-GB")

    assert "Language: de." in detected.out and not detected.err
    (embedder,) = Course.objects.get(code="DE1").active_build.fingerprints
    assert "multilingual" in embedder
    assert "uses English models" in forced.err and "klausur.md (de)" in forced.err


@pytest.mark.parametrize(
    ("texts", "language"),
    [
        (["Midterm 30%"], "en"),
        (["Quiz 1 Monday, Quiz 2 Friday, Lab report due Tuesday, Final project presentation Thursday"], "en"),
        (["시험은 월요일입니다"], "ko"),
        (["El examen final es el lunes en el aula magna de la facultad."], "es"),
        ([GERMAN, "The exam is on Monday in the main hall, and you should bring your card with you."], "mul"),
        ([GERMAN, "The exam is on Monday in the main hall. " * 50], "en"),
    ],
)
def test_a_courses_language_is_that_of_most_of_its_text(texts, language):
    found = {text: languages_of(Document((Block(BlockKind.PARAGRAPH, text),))) for text in texts}

    assert course_language(found) == language
    assert bool(language_warnings(found, language, "auto")) == (language == "en" and GERMAN in texts)


def test_extract_prints_the_text_of_a_file_or_of_each_material_in_an_archive(command, write_files):
    folder = write_files({"exam.md": f"# Exam\n\n{EXAM}", "course.zip": zipped(EXPORT), "empty.txt": ""})

    assert command("extract", folder / "exam.md").out == f"Exam\n\n{EXAM}\n"
    whole = command("extract", folder / "course.zip")
    assert whole.status == 0 and f"==> notes.md <==\n{EXAM}" in whole.out and "key.md (withheld" in whole.out
    for name, cause in (("empty.txt", "is empty"), ("missing.txt", "no file called")):
        ran = command("extract", folder / name)
        assert (ran.status, ran.out) == (1, "") and cause in ran.err
