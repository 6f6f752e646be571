"""Files that other people made."""

import difflib
import re

import pytest

from ragcore import BlockKind, ParseError
from tests.plugins.parsers.parsing import outline, read, rows
from tests.support import sample

SYLLABI = ["syllabi/Syllabus Chem111-Fa22", "syllabi/PSYCH 397D syllabus Spring 2023"]


def read_sample(name):
    return read(name, sample(f"files/{name}").read_bytes())


@pytest.mark.parametrize(
    ("name", "block"),
    [
        ("carpentries/02-filedir.md", "code: $ ls -F"),
        ("docling/epub_purvis_poetry.epub", "## The Grave of the Slave"),
        ("docling/equations.docx", "formula: f(x)=a_0 +∑_(n=1)^∞ (a_n cos(nπx/L)+b_n sin(nπx/L))"),
        ("docling/powerpoint_sample.pptx", "2. List item5"),
        ("docling/webvtt_example_01.vtt", "Thank you for walking down here."),
        ("docling/word_tables.docx", "row: Cell 2.0 | Merged Cell 1.1 2.1 | Cell 2.2"),
        ("markitdown/test.xlsx", "row: 89 | 82 | 100 | 12"),
        ("markitdown/test_wikipedia.html", "row: Industry | Information technology"),
        ("py-pdf/multicolumn.tex", "row: Austria | 8.9 | 83,879 | Vienna | German"),
        ("py4e/04-Functions-A.vtt", "This is the fourth of our basic patterns."),
        ("py4e/PY4E - Functions (Chapter 4 Part 1) - 5Kzw-0-DQAk.srt", "Functions is the store and reuse."),
        ("py4e/Pythonlearn-04-Functions.pptx", "- We indent the body of the function"),
        ("whirlwind/08-Defining-Functions.ipynb", "## Default Argument Values"),
    ],
)
def test_a_sample_is_read(name, block):
    assert block in outline(read_sample(name))


def test_an_old_word_file_names_its_remedy():
    with pytest.raises(ParseError, match="Save it as DOCX"):
        read_sample("py4e/Braile-Slide-Summaries-01-10.doc")


@pytest.mark.parametrize("name", SYLLABI)
def test_a_syllabus_is_nearly_the_same_as_word_and_as_text(name):
    word, text = read_sample(f"{name}.docx"), read_sample(f"{name}.txt")
    words = [re.findall(r"\w+", document.text) for document in (word, text)]
    assert difflib.SequenceMatcher(None, *words).ratio() > 0.93
    for kind in (BlockKind.HEADING, BlockKind.LIST_ITEM):
        counts = [sum(block.kind is kind for block in document.blocks) for document in (word, text)]
        assert abs(counts[0] - counts[1]) <= 2
    assert rows(word)[0] == rows(text)[0]


def test_a_textbook_keeps_no_markup():
    paths = sorted(sample("data/textbook").glob("*/0[12]-*.md"))
    assert paths
    for path in paths:
        assert not re.search(r"\]\[\d|</\w", read(path.name, path.read_bytes()).text), path.name
