import pytest

from ragcore import MemoryCourse
from ragcore.index.chunking import Chunker
from tests.plugins.parsers.parsing import read

ENTRIES = [
    ("Are lectures recorded?", "Yes, and they appear the next day."),
    ("Can I bring a calculator?", "No, one is provided."),
    ("Where do I hand in essays?", "In the box beside room 12."),
]


def faq(form, top=""):
    return top + "".join(form.format(q=question, a=answer) for question, answer in ENTRIES)


def passages(name, text):
    return [passage.text for passage in Chunker().passages(read(name, text))]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.md", faq("## {q}\n{a}\n\n")),
        ("a.md", faq("**{q}**\n\n{a}\n\n")),
        ("a.md", faq("**{q}**\n{a}\n\n")),
        ("a.md", faq("- **{q}** {a}\n", "---\ntitle: Course FAQ\n---\n")),
        ("a.md", faq("**Q:** {q}\n**A:** {a}\n")),
        ("a.md", faq("{q}\n: {a}\n\n")),
        ("a.md", faq("<details>\n<summary>{q}</summary>\n\n{a}\n\n</details>\n\n")),
        ("a.md", faq(":::{{dropdown}} {q}\n{a}\n:::\n")),
        ("a.md", faq("| {q} | {a} |\n", "| Question | Answer |\n|-|-|\n")),
        ("a.html", faq("<dt>{q}<dd>{a}", "<dl>")),
        ("a.html", faq('<div class="faq"><div class="question">{q}</div><div class="answer">{a}</div></div>')),
        ("a.txt", faq("Q: {q}\nA: {a}\n\n")),
        ("a.csv", faq('"{q}","{a}"\n', "question,answer\n")),
    ],
)
def test_each_entry_is_a_passage(name, text):
    assert [text.removeprefix("Q: ") for text in passages(name, text)] == ["\n".join(entry) for entry in ENTRIES]


def test_under_an_faqs_heading_a_statement_opens_an_entry_too():
    text = "# FAQ\n\n## I missed the exam\nWrite to us.\n\n## I lost my card\nSee the office."
    assert passages("a.md", text) == ["FAQ\nI missed the exam\nWrite to us.", "I lost my card\nSee the office."]


def test_a_table_keeps_its_other_columns():
    text = "| Topic | Question | Answer |\n|-|-|-|\n| Labs | Is it open? | Yes. |"
    assert passages("a.md", text) == ["Is it open?\nYes.\nTopic: Labs"]


def test_a_question_in_front_matter_heads_its_answer():
    text = "---\nid: 7\nquestion: >\n  Labs: are they\n  recorded?\n---\nYes."
    assert passages("a.md", text) == ["Labs: are they recorded?\nYes."]


@pytest.mark.parametrize(
    "text",
    [
        "Why do cells divide? To grow.\n\nThey do so in phases.\n\nWhat comes first? Prophase.",
        "1. What is a cell?\n\n   Draw one.\n2. What is a gene?\n\n   Name one.",
        "Does sleep help? Ask a nurse.\n\nEver been tired? Did you nap? Most do.\n\nHow can we know? By trials.",
        "What is a cell?\n\nWhat is a gene?\n\nWhat is a tissue?",
        "Q1. Which is largest?\n\nA. A cell\n\nB. A gene",
    ],
)
def test_prose_and_exercises_are_not_cut_at_their_questions(text):
    [passage] = Chunker().passages(read("a.md", text))
    assert {sentence.locator.heading for sentence in passage.sentences} == {None}


def test_an_answer_does_not_run_into_its_neighbours(write_files):
    course = MemoryCourse()
    course.add(write_files({"faq.md": faq("**Q: {q}**\nA: {a}\n\n")}) / "faq.md")
    answer = course.ask("May I use my own calculator?")["answer"]
    assert "No, one is provided." in answer and "next day" not in answer and "room 12" not in answer
