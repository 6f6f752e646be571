"""Storing one material: by its name, or by its id in the LMS."""

from contextlib import closing

import pptx
import pytest

from courses.models import MaterialVersion
from courses.services.ask import ask
from courses.services.index import build_runner
from courses.services.materials.materials import MaterialSettings, put_material
from ragcore import InvalidInput
from ragcore.ingest.reading import IsolatedReader
from tests.plugins.parsers.builders import add_slide, add_slide_table, saved
from tests.plugins.parsers.pdf.making import drawn, page_of, scan_of
from tests.support import program

EXAM = "The exam is in room Z91."


@pytest.fixture
def course(make_course):
    return make_course()


@pytest.fixture
def put(course, write_files):
    def store(name, external_id="", text=EXAM, **settings):
        path = write_files({"upload": text}) / "upload"
        change = put_material(course, name, path, MaterialSettings(**settings), external_id=external_id)
        build_runner.build_now(course)
        return change

    return store


def cited():
    return [citation["material"] for citation in ask("CS101", "Which room is the exam in?")["citations"]]


def test_a_repeated_sync_changes_nothing_and_a_new_name_renames(put, course):
    assert put("exam.md", "17") == "added"
    version = course.materials.get().current_id
    assert cited() == ["exam.md"]

    assert [put("exam.md", "17"), put("final.md", "17")] == ["unchanged", "updated"]

    assert course.materials.get().current_id == version and cited() == ["final.md"]
    assert put("final.txt", "17") == put("room.txt", "17", "The exam is in room A12.") == "replaced"
    assert course.materials.get().name == "room.txt"


def test_an_id_adopts_a_material_that_has_none_and_never_replaces_another(put, course):
    put("exam.md")
    put("notes.md", "18")

    assert put("exam.md", "17") == "updated"
    for external_id in ("18", "19"):
        with pytest.raises(InvalidInput, match="already called"):
            put("exam.md", external_id)
    assert put("exam.md") == "unchanged"
    assert dict(course.materials.values_list("name", "external_id")) == {"exam.md": "17", "notes.md": "18"}


def test_a_change_of_visibility_is_a_change(put):
    assert [put("exam.md", staff_only=hidden) for hidden in (None, True, True)] == ["added", "updated", "unchanged"]


def test_a_partly_read_pdf_is_read_again_when_it_is_uploaded_again(put, monkeypatch, tmp_path):
    program("tesseract")
    pdf = drawn(page_of("Read this first."), scan_of("The final exam takes place on Monday in the main hall."))
    with monkeypatch.context() as patch, closing(IsolatedReader()) as without_ocr:
        patch.setenv("PATH", str(tmp_path))
        patch.setattr(IsolatedReader, "__enter__", lambda self: without_ocr)
        put("exam.pdf", text=pdf)
    assert "Could not read page 2" in MaterialVersion.objects.get().warnings[0]

    assert [put("exam.pdf", text=pdf), put("exam.pdf", text=pdf)] == ["replaced", "unchanged"]
    assert MaterialVersion.objects.get().passages.filter(text__contains="main hall").exists()


def test_a_nul_byte_in_a_name_or_an_id_is_dropped(put, course):
    put("ex\0am.md", "1\x007", title="Ex\0am")
    assert course.materials.values_list("name", "external_id", "title").get() == ("exam.md", "17", "Exam")


def test_a_nul_byte_in_a_pdfs_title_is_dropped(put):
    def titled(canvas):
        canvas.setTitle("Exam\0 rooms")
        page_of(EXAM)(canvas)

    put("exam.pdf", text=drawn(titled))
    assert MaterialVersion.objects.values_list("state", "title").get() == ("ready", "Exam rooms")


def test_a_slide_with_one_table_row_answers_with_its_number(put):
    deck = pptx.Presentation()
    add_slide(deck, "Welcome", "Lectures are on Mondays\nBring a laptop")
    add_slide_table(add_slide(deck), [["Midterm", "30%"]])
    put("deck.pptx", text=saved(deck))

    asked = ask("CS101", "How much is the midterm worth?")

    assert "30%" in asked["answer"] and asked["citations"][0]["locator"]["slide"] == 2


def test_a_note_after_a_pdf_is_cited_without_a_page(course, add_files):
    pages = [page_of(f"Chapter {number} is about {topic}.") for number, topic in enumerate("abcdefghi", 1)]
    add_files(course, {"a-book.pdf": drawn(*pages), "note.txt": EXAM})

    citation = ask("CS101", "Which room is the exam in?")["citations"][0]

    assert citation["material"] == "note.txt" and "page" not in citation["locator"]
