from dataclasses import replace

import pytest

from plugins.generators.extractive import ExtractiveGenerator
from ragcore import Block, Document, Excerpt
from ragcore.extension.component import Kind
from ragcore.index.chunking import Chunker
from ragcore.testing.bench import first_request

TABLE = [(group, task) for group in ("Day students", "Evening students") for task in ("Report", "Viva")]


@pytest.mark.parametrize(
    ("question", "groups"),
    [
        ("What is the report worth for evening students?", {"Evening"}),
        ("What is the report worth for day and evening students?", {"Day", "Evening"}),
        ("What is the report worth for students?", {"Day", "Evening"}),
    ],
)
def test_a_question_that_names_a_section_gets_only_its_rows(question, groups):
    request = first_request(
        Kind.GENERATOR, question, {"notes": "The report is worth much for day or evening students."}
    )
    blocks = tuple(Block.table_row([*row, "50%"], ["", "Task", "Weight"]) for row in TABLE)
    [passage] = Chunker().passages(Document(blocks))
    excerpt = Excerpt(replace(request.context[0].candidate, passage=passage), dict(enumerate([0, 0.3, 0.2, 0.3, 0.2])))
    answer = ExtractiveGenerator().generate(replace(request, context=[excerpt])).text
    assert {group for group in ("Day", "Evening") if f"{group} students | Report" in answer} == groups


def test_a_piece_with_no_word_is_not_cited():
    request = first_request(Kind.GENERATOR, "What is the report worth?", {"notes": "The report is worth much."})
    rows = ["The report is worth half.", "Something else altogether, " * 5, "}"]
    [passage] = Chunker().passages(Document(tuple(Block.table_row([row]) for row in rows)))
    excerpt = Excerpt(replace(request.context[0].candidate, passage=passage), {0: 0.5, 2: 0.5})
    quotes = ExtractiveGenerator().generate(replace(request, context=[excerpt])).quotes
    assert [quote.text for quote in quotes] == rows[:1]
