import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ragcore import Block, BlockKind, Document, Locator, Passage, PassageKind, estimate_tokens
from ragcore.index.chunking import Chunker
from ragcore.text.english.coherence import standing_alone
from ragcore.text.sentences import sentence_spans
from tests.support import within_cpu_seconds

PIECES = ["word", "It", "Dr.", "3.", "end.", "why?", "list:", "\n", "  ", "考试。", "परीक्षा।", "x" * 300, "C++", "🙂"]
texts = st.lists(st.sampled_from(PIECES), min_size=1, max_size=60).map(" ".join).filter(str.strip)
blocks = st.builds(
    Block, st.sampled_from(BlockKind), texts, st.builds(Locator, page=st.integers(1, 2)), st.integers(1, 3)
)


def heading(text, level=1):
    return Block(BlockKind.HEADING, text, level=level)


def paragraph(text, page=None):
    return Block(BlockKind.PARAGRAPH, text, Locator(page=page))


def cut(*blocks, **options):
    return Chunker(**options).passages(Document(blocks))


def unspaced(parts):
    return "".join("".join(parts).split())


@settings(derandomize=True, max_examples=150, deadline=None)
@given(st.lists(blocks, max_size=8), st.sampled_from([(100, 200, 64), (600, 1200, 256)]))
def test_no_text_is_lost_and_every_passage_fits(blocks, sizes):
    target, longest, max_tokens = sizes
    passages = cut(*blocks, target=target, longest=longest, max_tokens=max_tokens)
    assert unspaced(passage.text for passage in passages) == unspaced(block.text for block in blocks)
    for passage in passages:
        every = range(len(passage.sentences))
        assert len(passage.text) <= longest
        assert estimate_tokens(passage.search_text) <= max_tokens
        assert all(passage.sentence_text(index).strip() for index in every)
        assert unspaced(map(passage.sentence_text, every)) == unspaced(passage.text)
        assert Passage.from_stored(passage.text, passage.layout(), passage.trail, passage.kind, 0) == passage
        assert all({index} <= standing_alone(passage, [index]) <= set(every) for index in every)


def test_a_long_section_is_cut_between_sentences_and_keeps_its_headings():
    body = " ".join(f"Sentence number {n} says one more thing about sorting." for n in range(40))
    passages = cut(heading("Week 3"), heading("Sorting", 2), paragraph(body))
    assert len(passages) >= 3
    assert all(passage.text.endswith("sorting.") and passage.locator.heading == "Sorting" for passage in passages)
    assert passages[-1].trail == "Week 3 > Sorting"


def test_a_passage_does_not_start_on_a_sentence_that_refers_back():
    body = " ".join(f"Method number {n} sorts a list. It needs a little extra memory for that work." for n in range(25))
    assert all(passage.text.startswith("Method") for passage in cut(paragraph(body)))


def test_pages_are_not_mixed():
    passages = cut(paragraph("One.", page=1), paragraph("Two.", page=2))
    assert [(passage.text, passage.locator.page) for passage in passages] == [("One.", 1), ("Two.", 2)]


def test_a_split_table_repeats_its_header_and_keeps_rows_whole():
    rows = [Block.table_row([str(n), f"The topic of week {n} is a long one"], ["Week", "Topic"]) for n in range(60)]
    passages = cut(*rows)
    assert len(passages) > 2
    assert all(passage.text.startswith("Week | Topic\n") for passage in passages)
    assert [line for passage in passages for line in passage.text.splitlines()[1:]] == [row.text for row in rows]


def test_code_stays_whole_and_indented():
    code = "def f(n):\n    # base case\n    if n == 0:\n        return 1\n\n    return n * f(n - 1)"
    (passage,) = cut(paragraph("Like this:"), Block(BlockKind.CODE, code))
    assert passage.sentence_text(1) == code


@pytest.mark.parametrize(
    ("text", "kind"),
    [
        ("Example 2. Take 3, 7 and 11.", PassageKind.EXAMPLE),
        ("Theorem: every tree has a leaf.", PassageKind.THEOREM),
        ("Exercise 1. Sort the list.", PassageKind.EXERCISE),
        ("A node with no child is called a leaf.", PassageKind.DEFINITION),
        ("Examples help, so we give many.", PassageKind.EXPLANATION),
    ],
)
def test_a_passage_has_a_kind(text, kind):
    assert cut(paragraph(text))[0].kind is kind


@pytest.mark.parametrize(
    ("blocks", "picked", "quoted"),
    [
        ([paragraph("Hello all. The essay is due Friday. It is worth 20%.")], 2, [1, 2]),
        ([paragraph("Hello all. It is important to start the essay early.")], 1, [1]),
        ([paragraph("Hello all. This course has no final exam at all.")], 1, [1]),
        ([heading("Prerequisites"), paragraph("None.")], 1, [0, 1]),
        ([paragraph("Bring:"), *(Block(BlockKind.LIST_ITEM, f"- {x}") for x in ("a pen", "a ruler"))], 2, [0, 2]),
        ([paragraph("Bring:"), *(Block(BlockKind.LIST_ITEM, f"- {x}") for x in ("a pen", "a ruler"))], 0, [0, 1, 2]),
        ([paragraph(text) for text in ("You may bring:", "☑ A pen", "☐ A phone", "☐ Notes", "Go.")], 3, [0, 1, 2, 3]),
        ([Block.table_row([n, "Essay"], ["Week", "Due"]) for n in "123"], 3, [0, 3]),
        ([paragraph("Force is"), Block(BlockKind.FORMULA, "$$F=ma$$"), paragraph("where m is mass.")], 0, [0, 1, 2]),
    ],
)
def test_a_sentence_is_quoted_with_what_it_needs(blocks, picked, quoted):
    (passage,) = cut(*blocks)
    assert sorted(standing_alone(passage, [picked])) == quoted


@pytest.mark.parametrize(
    "blocks",
    [
        [paragraph("-" * 40_000 + " The exam is on Monday.")],
        [paragraph("- " * 200_000 + "The exam is on Monday.")],
        [heading("Week " * 40_000), *[paragraph("The exam is on Monday.")] * 2_000],
        [Block.table_row(["The exam is on Monday."], ["Week " * 4_000])] * 2_000,
    ],
    ids=["dashes", "spaced dashes", "long heading", "long column name"],
)
def test_cutting_takes_linear_time(blocks):
    with within_cpu_seconds(2):
        assert cut(*blocks)[-1].text.endswith("The exam is on Monday.")


def test_a_very_long_line_is_split_into_its_sentences_in_linear_time():
    text = "考试在周一。" * 50_000
    with within_cpu_seconds(3):
        assert [text[start:end] for start, end in sentence_spans(text, "zh")] == ["考试在周一。"] * 50_000


@pytest.mark.parametrize("items", [[], ["Phones."]])
def test_a_heading_stays_on_its_slide(items):
    first = [Block(BlockKind.HEADING, "Forbidden", Locator(slide=1), level=1)]
    first += [Block(BlockKind.PARAGRAPH, item, Locator(slide=1)) for item in items]
    _, second = cut(*first, Block(BlockKind.PARAGRAPH, "Bring a ruler.", Locator(slide=2)))
    assert (second.search_text, second.locator) == ("Bring a ruler.", Locator(slide=2))
