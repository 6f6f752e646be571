"""Which files are taken, and how the others fail."""

import io
import subprocess
import sys

import pypdfium2 as pdfium
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from reportlab.lib.pdfencrypt import StandardEncryption
from reportlab.platypus import Table

from plugins.parsers import register_parsers
from plugins.parsers.pdf import PdfParser
from ragcore import Limits, Match, ParseError, SourceFile
from tests.plugins.parsers.pdf.making import PROSE, drawn, flowed, page_of, paragraph

NOTE = page_of("The exam is on Monday.")
SYLLABUS = flowed(
    paragraph("Syllabus", "Title"),
    paragraph(f"{PROSE} It is <u>due</u> on <strike>May 3</strike> at 10<super>3</super>."),
    paragraph("Bring a pencil", "Bullet", bulletText="•"),
    Table([["Week", "Topic"], ["1", "Sorting"], ["2", "Graphs"]], style=[("GRID", (0, 0), (-1, -1), 1, "black")]),
    Table([["Essay", paragraph(PROSE)], ["Exam", "70%"], ["Quiz", "10%"]], [80, 300]),
    pageCompression=0,
)


def test_it_is_registered_without_loading_pdfium():
    assert PdfParser in register_parsers()
    check = "import sys, plugins.parsers; sys.exit('pypdfium2' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", check], check=False).returncode == 0


@pytest.mark.parametrize("before", [b"", b"\r\n", b"Content-Type: application/pdf\r\n\r\n"])
def test_a_pdf_is_known_by_its_content(read, before):
    assert read(before + drawn(NOTE), "download").text == "The exam is on Monday."


def test_a_text_about_pdf_files_is_not_one(tmp_path):
    path = tmp_path / "notes.txt"
    path.write_text("Such a file starts with %PDF-1.7 and ends with %%EOF.")
    assert PdfParser().match(SourceFile(path, path.name)) is Match.NO


@pytest.mark.parametrize(
    ("given_title", "title"),
    [("Exam\0 is Monday", "Exam is Monday"), ("Écologie", "Écologie"), ("Microsoft Word - a.docx", ""), ("", "")],
)
def test_the_title(read, given_title, title):
    def page(canvas):
        canvas.setTitle(given_title)
        NOTE(canvas)

    assert read(drawn(page)).title == title


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", r"empty.*again"),
        (b"<html>Please sign in</html>", r"is not one.*Export"),
        (drawn(NOTE, encrypt="secret"), r"password.*Upload a copy"),
        (drawn(lambda canvas: None), r"blank.*export it again"),
        (SYLLABUS[: len(SYLLABUS) // 2], r"cut off.*again"),
    ],
    ids=["empty", "web page", "password", "blank", "cut off"],
)
def test_a_failure_names_its_cause_and_remedy(read, content, message):
    with pytest.raises(ParseError, match=message):
        read(content)


def test_a_pdf_that_only_forbids_changes_is_read(read):
    locked = drawn(NOTE, encrypt=StandardEncryption("", ownerPassword="secret", canModify=0))
    assert read(locked).text == "The exam is on Monday."


def test_the_page_limit(read):
    content = drawn(NOTE, NOTE, NOTE)
    assert read(content, limits=Limits(pages=3)).blocks[-1].locator.page == 3
    with pytest.raises(ParseError, match="3 pages, and the limit is 2"):
        read(content, limits=Limits(pages=2))


DAMAGE = st.tuples(
    st.integers(0, len(SYLLABUS) - 1),
    st.integers(0, 30),
    st.binary(max_size=8) | st.text("0123456789.- ", max_size=8).map(str.encode),
)


@settings(max_examples=150, deadline=None, derandomize=True, database=None)
@given(st.lists(DAMAGE, min_size=1, max_size=8))
def test_a_damaged_pdf_gives_text_or_our_own_error(tmp_path_factory, damage):
    content = bytearray(SYLLABUS)
    for start, lost, inserted in damage:
        content[start : start + lost] = inserted
    path = tmp_path_factory.getbasetemp() / "damaged.pdf"
    path.write_bytes(content)
    try:  # not through read_document, which would turn any exception into a ParseError
        assert PdfParser().parse(SourceFile(path, path.name)).text.strip()
    except ParseError as error:
        assert "PDF" in str(error)


@pytest.mark.parametrize(
    ("annotate", "withheld"),
    [
        (lambda canvas: canvas.textAnnotation("SECRET", Rect=(9, 9, 30, 30)), ("comments on page 1",)),
        (lambda canvas: canvas.highlightAnnotation("SECRET", (72, 695, 99, 710)), ("comments on page 1",)),
        (
            lambda canvas: canvas.freeTextAnnotation("SECRET", "/Helv 9 Tf", (9, 9, 99, 30), F=2),
            ("comments on page 1",),
        ),
        (lambda canvas: canvas.linkURL("https://example.org", (72, 695, 99, 710)), ()),
    ],
    ids=["note", "highlight", "hidden text box", "link"],
)
def test_comments_are_withheld_so_that_the_file_is_not_offered_whole(read, annotate, withheld):
    document = read(drawn(lambda canvas: (NOTE(canvas), annotate(canvas))))
    assert (document.text, document.withheld) == ("The exam is on Monday.", withheld)


def test_so_are_attachments(read):
    with pdfium.PdfDocument(drawn(NOTE)) as pdf:
        pdf.new_attachment("key.txt").set_data(b"SECRET")
        pdf.save(file := io.BytesIO())
    document = read(file.getvalue())
    assert (document.text, document.withheld) == ("The exam is on Monday.", ("attachments",))
