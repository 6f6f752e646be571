import json
import unicodedata

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ragcore import Block, BlockKind, Document, Limits, Locator, Match, ParseError, Parser, SourceFile
from ragcore.errors import InvalidInput
from ragcore.ingest.reading import document_from_json, document_to_json, read_document


def paragraphs(*texts, **fields):
    return Document(tuple(Block(BlockKind.PARAGRAPH, text) for text in texts), **fields)


def parser(result, sureness=Match.BY_NAME):
    def give(value):
        if isinstance(value, BaseException):
            raise value
        return value

    class Fixed(Parser):
        name = "fixed"

        def match(self, source):
            return give(sureness)

        def parse(self, source):
            return give(result)

    return Fixed()


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    path = tmp_path_factory.mktemp("reading") / "upload"
    path.write_bytes(b"x" * 2048)
    return SourceFile(path, "notes.xyz")


def test_the_surest_parser_reads_and_the_later_wins_a_tie(source):
    parsers = [
        parser(paragraphs("built in"), Match.BY_CONTENT),
        parser(paragraphs("outside"), Match.BY_CONTENT),
        parser(paragraphs("unsure"), Match.BY_NAME),
    ]
    assert read_document(source, parsers).text == "outside"


@pytest.mark.parametrize("broken", [OSError("no"), SystemExit(1), None, "yes", 99])
def test_a_broken_match_counts_as_no(source, broken):
    parsers = [parser(paragraphs("plain"), Match.LAST_RESORT), parser(paragraphs("broken"), broken)]
    assert read_document(source, parsers).text == "plain"


def test_only_the_chosen_parser_is_warmed_up(source):
    warmed = []
    chosen, other = parser(paragraphs("text")), parser(None, Match.NO)
    chosen.warm_up, other.warm_up = lambda: warmed.append("chosen"), lambda: warmed.append("other")
    read_document(source, [chosen, other])
    assert warmed == ["chosen"]


@pytest.mark.parametrize("parsers", [[], [parser(None, Match.NO)]])
def test_an_unsupported_format_gets_a_remedy(source, parsers):
    with pytest.raises(ParseError, match=r"\(\.xyz\) is not supported. Save it as PDF"):
        read_document(source, parsers)


def test_empty_missing_and_oversized_files_are_refused(source, tmp_path):
    (tmp_path / "empty").touch()
    for refused, message in [
        (SourceFile(tmp_path / "empty", "a.txt"), "is empty"),
        (SourceFile(tmp_path / "missing", "a.txt"), "cannot be opened"),
        (SourceFile(tmp_path, "a.txt"), "cannot be opened"),
        (SourceFile(source.path, "a.txt", limits=Limits(file_bytes=1024)), "is 2 KB, over the size limit of 1 KB"),
    ]:
        with pytest.raises(ParseError, match=message):
            read_document(refused, [parser(paragraphs("text"))])


@pytest.mark.parametrize(
    ("result", "message"),
    [
        (ParseError("It has a password."), "^It has a password.$"),
        (KeyError("page"), "'fixed' failed.*KeyError"),
        (SystemExit(2), "'fixed' failed.*SystemExit"),
        (MemoryError(), "memory limit of 2 GB"),
        (None, "'fixed' returned a malformed"),
        (Document(("text",)), "a block must be Block, not str"),
        (paragraphs(b"bytes"), "text must be str"),
        (paragraphs("text", title=None), "title must be str"),
        (paragraphs("text", warnings="one string"), "warnings must be tuple"),
        (Document((Block("essay", "text"),)), "kind must be BlockKind"),
        (Document((Block(BlockKind.CODE, "text", Locator(page="iv")),)), "page must be int"),
    ],
)
def test_every_failure_of_a_parser_is_a_parse_error(source, result, message):
    with pytest.raises(ParseError, match=message):
        read_document(source, [parser(result)])


def test_text_is_cleaned_everywhere(source):
    dirty, clean = "Exam\0 is\x1b Mon\xadday\ud800 cafe\u0301 \ud83d\ude00", "Exam is Monday café 😀"
    row = Block(BlockKind.TABLE_ROW, dirty, Locator(cell=dirty, heading=dirty), columns=dirty)
    blocks = (row, Block(BlockKind.PARAGRAPH, " \0\n"), Block(BlockKind.CODE, "\tone\r\n  two\vthree"))
    document = read_document(source, [parser(Document(blocks, dirty, (dirty,), (dirty,)))])
    assert document == Document(
        (
            Block(BlockKind.TABLE_ROW, clean, Locator(cell=clean, heading=clean), columns=clean),
            Block(BlockKind.CODE, "\tone\n  two\nthree"),
        ),
        clean,
        (clean,),
        (clean,),
    )


def test_a_document_without_text_is_refused_with_its_cause(source):
    empty = paragraphs("\0 ", warnings=("Page 1 is a scan",), withheld=("slide 4 (hidden)",))
    with pytest.raises(ParseError, match=r"No text.*Page 1 is a scan\. Withheld from students: slide 4 \(hidden\)"):
        read_document(source, [parser(empty)])


any_text = st.text(st.characters(exclude_categories=()) | st.sampled_from("\0\xad\r\u0301\ud83d\ude00e"), max_size=20)
places = st.none() | st.integers(0, 5000)
blocks = st.builds(
    Block,
    st.sampled_from(BlockKind),
    any_text,
    st.builds(Locator, places, places, places, places | any_text, st.none() | any_text),
    st.integers(0, 6),
    st.sampled_from(["", "Week | Topic", "Part | Weight"]),
)
notes = st.lists(any_text, max_size=2).map(tuple)
documents = st.builds(Document, st.lists(blocks, max_size=5).map(tuple), any_text, notes, notes)


@settings(derandomize=True, deadline=None, max_examples=60, database=None)
@given(document=documents)
def test_clean_text_is_stable_and_survives_storage(source, document):
    document = Document((*document.blocks, Block(BlockKind.PARAGRAPH, "end")), document.title, document.warnings)
    clean = read_document(source, [parser(document)])
    assert not {unicodedata.category(char) for char in clean.text if char not in "\n\t"} & {"Cc", "Cs"}
    assert read_document(source, [parser(clean)]) == clean
    assert document_from_json(json.loads(json.dumps(document_to_json(clean), ensure_ascii=False).encode())) == clean


def test_the_stored_format_does_not_change():
    document = Document(
        (
            Block(BlockKind.HEADING, "Grades", Locator(page=2), level=1),
            Block.table_row(["Exam", "30%"], ["Part", "Weight"]),
            Block.table_row(["Labs", "70%"], ["Part", "Weight"], Locator(seconds=0)),
            Block(BlockKind.PARAGRAPH, "The end."),
        ),
        title="Syllabus",
        withheld=("notes",),
    )
    stored = {
        "version": 1,
        "title": "Syllabus",
        "withheld": ["notes"],
        "columns": ["Part | Weight"],
        "blocks": [
            ["heading", "Grades", {"page": 2, "level": 1}],
            ["table-row", "Exam | 30%", {"columns": 0}],
            ["table-row", "Labs | 70%", {"seconds": 0, "columns": 0}],
            ["paragraph", "The end."],
        ],
    }
    assert document_to_json(document) == stored
    assert document_from_json(stored) == document
    with pytest.raises(InvalidInput, match="Upgrade askcourse"):
        document_from_json(stored | {"version": 2})


def test_unclear_places_are_named_in_one_warning_and_stored(source):
    pages = tuple(Locator(page=number) for number in range(1, 11))
    document = read_document(source, [parser(paragraphs("text", unclear=(*pages, pages[0])))])

    [warning] = document.warnings
    assert "layout could not be made out" in warning and "page 1; page 2;" in warning and "8 and 2 more" in warning
    assert document_from_json(document_to_json(document)).unclear == pages
    with pytest.raises(ParseError, match="a locator must be Locator, not int"):
        read_document(source, [parser(paragraphs("text", unclear=(3,)))])
