"""Real files, whose expected text was compared with the rendered pages."""

from difflib import SequenceMatcher

import pytest

from plugins.parsers import register_parsers
from ragcore import ParseError, SourceFile
from ragcore.ingest.reading import read_document
from tests.plugins.parsers.pdf.making import outline, read_file, rows
from tests.support import program, sample


def likeness(one, other):
    return SequenceMatcher(None, one.split(), other.split()).ratio()


@pytest.mark.parametrize("name", ["PSYCH 397D syllabus Spring 2023", "Syllabus Chem111-Fa22"])
def test_a_syllabus_reads_like_its_other_forms(name):
    parsers = [parser() for parser in register_parsers()]
    pdf, word, text = (
        read_document(SourceFile(sample(f"files/syllabi/{name}{suffix}"), name + suffix), parsers)
        for suffix in (".pdf", ".docx", ".txt")
    )
    assert likeness(pdf.text, word.text) > 0.97
    assert likeness(pdf.text, text.text) > 0.97
    sections = [block for block in outline(word)[1:] if block[0] == "heading"]
    assert sections
    assert set(sections) <= set(outline(pdf))
    assert {names for names, _ in rows(pdf)} >= {names for names, _ in rows(word) if "Week" in names}


def test_two_columns_from_latex():
    document = read_file(sample("files/py-pdf/multicolumn.pdf"))
    assert "Vivamus viverra fermentum felis. Donec nonummy pellentesque ante." in document.text
    assert not [block for block in document.blocks if block.text.isdigit()]
    names, row = rows(document)[1]
    assert names == "Country | Population (millions) | Area (km^2) | Capital | Official Language"
    assert row == "Belgium | 11.5 | 30,689 | Brussels | Dutch, French, German"


def test_a_table_from_google_docs():
    names, row = rows(read_file(sample("files/py-pdf/google-doc-document.pdf")))[1]
    assert names == "| Indonesia | Germany | Austria | France | Vatican"
    assert row == "Capital | Jakarta | Berlin | Vienna | Paris | Vatican City"


def test_arabic_in_a_font_with_a_faulty_map_comes_with_a_warning():
    document = read_file(sample("files/py-pdf/habibi.pdf"))
    assert "حَبيبي" in document.text
    assert "page 1" in document.warnings[0]


def test_a_locked_file():
    with pytest.raises(ParseError, match="password"):
        read_file(sample("files/py-pdf/libreoffice-writer-password.pdf"))


def test_slides():
    document = read_file(sample("files/py4e/Pythonlearn-04-Functions.pdf"))
    titles = {block.locator.page: block.text for block in document.blocks if block.level}
    assert (titles[4], titles[9]) == ("Function Definition", "String Conversions")
    assert ("code", "def addtwo(a, b):\n    added = a + b") in [(kind, text[:35]) for kind, text in outline(document)]


def test_a_scan():
    program("tesseract")
    text = read_file(sample("files/ocrmypdf/linn.pdf")).text
    assert likeness(text, sample("files/ocrmypdf/linn.txt").read_text(encoding="utf-8")) > 0.9
    assert "within a sequence, simply use LOCATE" in text  # from the foot of one column to the head of the next


@pytest.mark.parametrize(
    ("course", "names", "row"),
    [
        (
            "umass-math3312023",
            "Week | Lecture | Events | Memo",
            "2/13 | 2.1, 2.2 | Last day (2/13/2023) to add or drop any class with no record",
        ),
        ("syllabus-ise4100-au22-v3-redacted", "Lecture | Date | Topics covered", "| 9/13 | Homework 1 due"),
        ("eng-204-syllabus-fa-2021", "", "Th | 11/11 | NO CLASS"),
    ],
)
def test_schedules_without_a_grid(course, names, row):
    assert (names, row) in rows(read_file(sample(f"data/syllabus/{course}/syllabus.pdf")))
