import io

import openpyxl
import pytest

from ragcore import InvalidInput
from ragcore.ingest.faq.entries import read_faq
from ragcore.ingest.reading import IsolatedReader

PAGE = """---
title: Questions
---
# FAQ

Read this first.

## Exams

### 1. When is the exam? {#when}

On **14 October**, in
the [main hall](https://example.edu/hall). <!-- not the resit --> Bring ~~a pen~~a pencil.

#### What to bring

1. Your card
2. A `List<String>`

###\xa0Q: Is there a formula sheet?

A: Yes, with $a_1 * b_2 * \\{c\\}$.

```python
# Is this a heading?
print(1)
```

Late work
---------

It loses 10% a day.
"""


def read(files):
    named = [(name, text.encode() if isinstance(text, str) else text) for name, text in files.items()]
    with IsolatedReader(keep_child=True) as reader:
        faq = read_faq(named, reader.read)
    return {entry.question: entry.answer for entry in faq.entries}, faq


def test_markdown_gives_an_entry_for_each_heading_as_plain_text():
    answers, faq = read({"faq.md": PAGE})

    assert answers == {
        "When is the exam?": "On 14 October, in the main hall (https://example.edu/hall). Bring a pencil.\n\n"
        "What to bring\n\n1. Your card\n2. A `List<String>`",
        "Is there a formula sheet?": "Yes, with $a_1 * b_2 * \\{c\\}$.\n\n```\n# Is this a heading?\nprint(1)\n```",
        "Late work": "It loses 10% a day.",
    }
    assert [note.partition("”")[0] for note in faq.notes[-2:]] == ["“FAQ", "“Late work"]


HIDING = """---
sort order: 2
execute:
  echo: false
---
## When are the results out?

On <del>Monday</del> Friday, <a href="https://example.edu/r">here</a> &amp; by mail.
{% comment %}The pass mark is 40.{% endcomment %}

<div hidden>Ana failed.</div>

::: {.content-hidden}
The mean was 51.
:::

```{python}
key = "BAC"
```

{% comment %}
## What is the answer to question 1?
B.
{% endcomment %}
"""


def test_what_a_page_hides_from_students_is_in_no_answer():
    answers, faq = read({"faq.qmd": HIDING})

    assert answers == {"When are the results out?": "On Friday, here (https://example.edu/r) & by mail."}
    assert "Left out: comments." in faq.notes


@pytest.mark.parametrize(
    "page",
    [
        "# FAQ\n\n**When is it?**\n\nToday.\n\n**Where is it?**\n\nHere.",
        "**When is it?**\nToday.\n\n**Where is it?**\nHere.",
        "## Exams\n\nQ: When is it?\nA: Today.\nQ: Where is it?\nA: Here.",
        "| Question | Answer |\n|-|-|\n| When is it? | Today. |\n| Where is it? | Here. |",
        "<details><summary>When is it?</summary>Today.</details>"
        "<details><summary>Where is it?</summary>Here.</details>",
    ],
)
def test_a_question_need_not_be_a_heading(page):
    assert read({"faq.md": page})[0] == {"When is it?": "Today.", "Where is it?": "Here."}


def test_a_question_within_an_answer_is_no_entry():
    answers, _ = read({"faq.md": "# FAQ\n\n## Docker fails\n\nIs it running? Start it.\n\n## Git fails\n\nUpdate it."})

    assert answers == {"Docker fails": "Is it running? Start it.", "Git fails": "Update it."}


def test_front_matter_names_a_files_question_and_other_files_are_left_out():
    answers, faq = read(
        {
            "a.md": "---\nid: 1\nquestion: 'Docker: must I\n  install it?'\n---\n# Short answer\n\nNo.",
            "b.md": "---\nquestion:\n- Is it recorded?\n- Are there videos?\nanswer: No\n---\n",
            "c.md": "---\nquestion: What is in the exam?\ndraft: true\n---\nSorting.",
            "README.md": "# Our FAQ\n\nAdd a file.\n\n# Licence\n\nFree.",
        }
    )

    assert answers == {"Docker: must I install it?": "Short answer\n\nNo.", "Is it recorded?": "No"}
    assert faq.entries[1].other_wordings == ["Are there videos?"]
    assert [note.partition(":")[0] for note in faq.notes] == ["c.md", "README.md"]


def test_tables_and_json_lines_keep_an_answer_as_it_is_shown():
    book, saved = openpyxl.Workbook(), io.BytesIO()
    for row in (["Our FAQ"], ["Questions", "Answers"], ["Weight?", 0.25]):
        book.active.append(row)
    book.active["B3"].number_format = "0%"
    book.save(saved)

    answers, _ = read(
        {
            "a.xlsx": saved.getvalue(),
            "b.csv": 'Question;Answer\nRun?;"Type:\n```\nsay ""hi"" ; go\n```\nDone."\n',
            "c.jsonl": '{"question": "Many?", "answer": 3, "course": "any"}',
        }
    )

    assert answers == {"Weight?": "25%", "Run?": 'Type:\n```\nsay "hi" ; go\n```\nDone.', "Many?": "3"}


@pytest.mark.parametrize(
    ("name", "text", "complaint"),
    [
        ("a.csv", "question,answer\nWhen?,\n,Now.", "Line 2: the answer is missing. Line 3: the question is missing"),
        ("a.csv", "q,a\nWhen?,Now.", "needs 'question' and 'answer'"),
        ("a.csv", "question,answer,cited text\nWhen?,Now.,It is now.", "Line 2: each 'cited material' needs"),
        ("a.jsonl", '{"question": "When?", "answer": true}', "the answer must be text"),
        ("a.md", "# FAQ\n\nTo come.", "no line that asks"),
        ("a.md", "## When?\n\n## Where?\n\nHere.", "“When.”: the answer is missing"),
        ("a.md", "---\nquestion: Docker: why?\n---\nBecause.", "not valid YAML"),
    ],
)
def test_a_fault_is_named(name, text, complaint):
    with pytest.raises(InvalidInput, match=complaint):
        read({name: text})
