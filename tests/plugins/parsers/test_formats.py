"""What holds for every format: how it is chosen, how it fails, and the limits."""

import subprocess
import sys

import pytest

from ragcore import Limits, ParseError
from tests.plugins.parsers.builders import schedules, unzipped, zipped
from tests.plugins.parsers.parsing import PARSERS, read, rows

FILES = schedules()
PACKAGES = ["plan.docx", "plan.pptx", "plan.xlsx", "plan.epub", "plan.odt", "plan.ods", "plan.odp"]
COMPOUND_FILE = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + bytes(600)


def test_registering_the_parsers_loads_none_of_their_libraries():
    script = "import sys, plugins.parsers as p; [parser() for parser in p.register_parsers()]; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout.split()
    heavy = {"charset_normalizer", "lxml", "markdown_it", "openpyxl", "pylatexenc", "pypdfium2", "selectolax"}
    assert not heavy & set(loaded)
    assert "pdf" in [parser.name for parser in PARSERS]


@pytest.mark.parametrize("name", FILES)
def test_each_row_of_a_long_schedule_carries_its_column_names(name):
    found = rows(read(name, FILES[name]))
    assert len(found) == 40
    assert found[8] == ("Week | Topic | Due", "9 | Topic 9 | Lab 9")


@pytest.mark.parametrize("name", FILES)
def test_no_page_is_cited_in_a_format_that_has_none(name):
    assert {block.locator.page for block in read(name, FILES[name]).blocks} == {None}


@pytest.mark.parametrize("wrong_name", ["download", "plan.txt", "PLAN.XLS", "plan.xlsx"])
@pytest.mark.parametrize("name", [*PACKAGES, "plan.csv", "plan.html", "plan.ipynb", "plan.rtf", "plan.tex"])
def test_content_decides_over_a_wrong_name(name, wrong_name):
    assert read(wrong_name, FILES[name]) == read(name, FILES[name])


@pytest.mark.parametrize("name", ["notes.doc", "notes.docx", "README"])
def test_text_under_another_name_is_read_as_text(name):
    assert read(name, "The exam is on Monday.").text == "The exam is on Monday."


@pytest.mark.parametrize("name", [*FILES, "talk.srt", "main.py"])
def test_an_empty_file_says_so(name):
    with pytest.raises(ParseError, match="empty"):
        read(name, b"")


@pytest.mark.parametrize("name", ["notes.txt", "notes.md", "notes.html", "notes.csv", "notes.tex"])
def test_a_file_of_blanks_is_never_ready(name):
    with pytest.raises(ParseError, match="No text"):
        read(name, " \n\n \t\n")


@pytest.mark.parametrize("name", [*PACKAGES, "plan.ipynb", "plan.rtf"])
def test_a_cut_off_file_fails_with_its_remedy(name):
    with pytest.raises(ParseError, match=r"damaged or cut off.*save a new copy"):
        read(name, FILES[name][: len(FILES[name]) // 2])


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("old.doc", COMPOUND_FILE, "binary Office format.*Save it as DOCX"),
        ("renamed.docx", COMPOUND_FILE, "binary Office format"),
        ("locked.xlsx", COMPOUND_FILE + "EncryptedPackage".encode("utf-16-le"), "password.*Save a copy"),
        ("locked.odt", zipped({"META-INF/manifest.xml": "<encryption-data/>"}), "password.*Save a copy"),
        ("board.txt", b"\x89PNG\r\n\x1a\n" + bytes(50), "image.*PDF"),
        ("lecture.mp4", b"\0\0\0\x18ftypmp42" + bytes(50), "captions"),
        ("figure.svg", b"<svg><script>alert(1)</script></svg>", "image"),
        ("notes.gdoc", b'{"doc_id": "1"}', "Google Drive.*Download"),
        ("notes.txt", bytes(range(32)) * 20, "binary data"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_format_that_is_not_read_names_its_remedy(name, content, message):
    with pytest.raises(ParseError, match=message):
        read(name, content)


@pytest.mark.parametrize("name", PACKAGES)
def test_a_package_that_unpacks_past_the_limit_is_refused(name):
    bomb = zipped(unzipped(FILES[name]) | {"padding.xml": bytes(5 * 1024 * 1024)})
    with pytest.raises(ParseError, match="limit of 4 MB"):
        read(name, bomb, limits=Limits(unpacked_bytes=4 * 1024 * 1024))


@pytest.mark.parametrize("name", PACKAGES)
def test_a_package_of_too_many_entries_is_refused(name):
    crowded = zipped(unzipped(FILES[name]) | {f"{number}.xml": "" for number in range(100)})
    with pytest.raises(ParseError, match="limit is 100 entries"):
        read(name, crowded, limits=Limits(archive_entries=100))


@pytest.mark.parametrize(
    ("name", "part"),
    [
        ("plan.docx", "word/document.xml"),
        ("plan.pptx", "ppt/slides/slide1.xml"),
        ("plan.xlsx", "xl/workbook.xml"),
        ("plan.epub", "b/book.opf"),
        ("plan.odt", "content.xml"),
    ],
)
def test_xml_entities_are_refused(name, part, tmp_path):
    (secret := tmp_path / "secret").write_text("swordfish")
    parts = unzipped(FILES[name])
    start, _, end = parts[part].rpartition(b"?>")[2].rpartition(b"</")
    parts[part] = f'<!DOCTYPE a [<!ENTITY e SYSTEM "{secret.as_uri()}">]>'.encode() + start + b"&e;</" + end
    with pytest.raises(ParseError, match="XML entities"):
        read(name, zipped(parts))
