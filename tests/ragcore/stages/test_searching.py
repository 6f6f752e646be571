"""Questions that trip up assistants of this kind, on the real models."""

import json

import pytest

EXAM = "The final exam is on Monday 14 December in room 204."
LATE = "Late homework loses ten percent of its marks for each day that it is late."


@pytest.mark.parametrize("files", [{"exam.md": EXAM}, {"exam.md": EXAM, "late.md": LATE}], ids=["one", "two"])
@pytest.mark.parametrize("retrievers", ["hnsw,bm25", "bm25", "hnsw"])
def test_a_tiny_course_answers(course_of, files, retrievers):
    answer = course_of(files, settings=[f"retriever={retrievers}"]).ask("When is the final exam?")
    assert (answer["status"], answer["answer"], answer["k"]) == ("answered", EXAM, 1)


def test_a_course_with_no_materials_says_so(course_of):
    answer = course_of({}).ask("When is the final exam?")
    assert (answer["status"], answer["citations"]) == ("refused", [])
    assert "no materials yet" in answer["answer"]


@pytest.mark.parametrize(
    ("text", "word"),
    [
        ("시험은 월요일입니다", "시험"),
        ("परीक्षा सोमवार को कमरा 204 में होगी।", "सोमवार"),
        ("期末考试在星期一举行。", "考试"),
    ],
)
def test_the_lexical_retriever_alone_finds_other_scripts(course_of, text, word):
    course = course_of({"exam.txt": text, "late.md": LATE}, settings=["retriever=bm25"])
    assert [passage["material"] for passage in course.search(word)["passages"]] == ["exam.txt"]


@pytest.mark.parametrize("name", ["C", "C++", "C#"])
def test_languages_whose_names_differ_by_a_symbol_are_told_apart(course_of, name):
    notes = {
        "C": "C is a small procedural programming language with manual memory management.",
        "C++": "C++ is a programming language that adds classes and templates.",
        "C#": "C# is a garbage-collected programming language for the .NET platform.",
    }
    answer = course_of({f"{key}.txt": text for key, text in notes.items()}).ask(f"What is {name}?")
    assert answer["answer"] == notes[name]


def test_hidden_materials_show_in_no_field_count_or_spelling(course_of):
    visible = {"homework.md": "Homework 3 asks you to reverse a linked list."}
    hidden = {f"key{n}.md": f"# Zanzibar\n\nHomework 3 solution {n}: use the zanzibar pointer (ZP)." for n in range(3)}
    question = "What does homework 3 ask, and what is the zanzibr ZP?"
    answers = [course_of(visible, hidden=files).ask(question, explain=True) for files in (hidden, {})]
    assert "zanzibar" not in json.dumps(answers[0]).lower()
    assert [passage["material"] for passage in answers[0]["ranked"]] == ["homework.md"]
    assert answers[0]["route"] == answers[1]["route"]
    assert answers[0]["confidence"] == answers[1]["confidence"]
    assert len(course_of(visible, hidden=hidden).search("homework 3 solution", limit=4)["passages"]) == 1


def test_a_misspelt_question_is_answered_as_if_spelt_well(cs101):
    sloppy, careful = cs101.ask("whats the late polcy"), cs101.ask("What is the late policy?")
    assert sloppy["status"] == careful["status"] == "answered"
    assert sloppy["citations"][0]["locator"] == careful["citations"][0]["locator"] == {"heading": "Late policy"}
    assert "10%" in sloppy["answer"]


@pytest.mark.parametrize(
    ("question", "first"),
    [
        ("Can I see a worked example of a common difference?", "example.md"),
        ("Define the common difference.", "term.md"),
    ],
)
def test_the_kind_of_passage_follows_the_intent(course_of, question, first):
    course = course_of(
        {
            "term.md": "Definition: an arithmetic progression is a sequence in which each term differs from the one "
            "before by a fixed amount, called the common difference.",
            "example.md": "Example: in the progression 3, 7, 11, 15 we subtract 7 - 3, so the difference is 4.",
        }
    )
    assert course.ask(question, explain=True)["ranked"][0]["material"] == first


@pytest.mark.parametrize("scorer", ["learned", "signals"])
def test_a_question_from_another_subject_is_refused(course_of, scorer):
    syllabus = f"# History 101\n\nThis course surveys Europe from 1789 to 1914.\n\n## Exam\n\n{EXAM}"
    course = course_of({"syllabus.md": syllabus}, settings=[f"evidence_scorer={scorer}"])
    answer = course.ask("What is a derivative?")
    assert (answer["status"], answer["citations"], answer["context"], answer["risk"]) == ("refused", [], [], "high")
    assert "generate" not in answer["timing_ms"]
    assert course.ask("When is the final exam?")["status"] == "answered"


def test_one_row_of_a_long_table_comes_with_its_column_names(course_of):
    rows = "\n".join(f"| {week} | Topic {week + 50} | Essay {week + 100} |" for week in range(1, 41))
    course = course_of({"schedule.md": f"# Schedule\n\n| Week | Topic | Due |\n|---|---|---|\n{rows}\n"})
    answer = course.ask("What is due in week 9?")
    assert answer["status"] != "refused"
    assert "Week | Topic | Due" in answer["answer"]
    assert "9 | Topic 59 | Essay 109" in answer["answer"]
    assert answer["answer"].count("Essay") == 1
    assert course.ask("What is due in week 55?")["status"] == "refused"


def test_a_numbered_thing_is_not_taken_for_its_neighbour(course_of):
    course = course_of({"labs.md": "Lab 2 is due on 1 May. Lab 3 is due on 8 May."})
    assert course.ask("When is lab 3 due?")["answer"] == "Lab 3 is due on 8 May."
    assert course.ask("When is lab 7 due?")["status"] == "refused"


def test_a_place_is_no_answer_to_when(course_of):
    course = course_of({"exam.md": "The exam is in room Z91."})
    assert [course.ask(f"{word} is the exam?")["status"] for word in ("Where", "When")] == ["answered", "refused"]


def test_a_week_in_the_question_is_a_preference_and_a_filter_is_binding(course_of):
    files = {f"{n}.md": f"The reading is chapter {n + 10} of the textbook." for n in (4, 5)}
    course = course_of(files, metadata={"4.md": {"week": 4}, "5.md": {"week": 5}})

    def order(**more):
        return [passage["material"] for passage in course.search("What is the reading in week 5?", **more)["passages"]]

    assert order() == ["5.md", "4.md"]
    assert order(filters={"week": {"lt": 5}}) == ["4.md"]
    assert course.ask("What is the reading?", filters={"week": 9})["status"] == "refused"


def test_acronyms_and_staff_synonyms_reach_the_course_words(course_of):
    files = {
        "terms.md": "We study the binary search tree (BST) next.",
        "height.md": "A binary search tree has logarithmic height when balanced.",
        "practical.md": "The practical starts at two.",
        "late.md": LATE,
    }

    def found(question, *settings):
        course = course_of(files, settings=["retriever=bm25", "query.high=0", "query.low=0", *settings])
        return [passage["material"] for passage in course.search(question)["passages"]]

    assert "height.md" in found("BST")
    assert "height.md" not in found("BST", "expansion.enabled=false")
    assert found("When is the lab?", "expansion.synonyms=lab=practical") == ["practical.md"]
    assert found("When is the lab?") == []


def test_explaining_changes_nothing(cs101):
    plain, explained = (cs101.ask("How does merge sort work?", explain=explain) for explain in (False, True))
    assert len(explained["ranked"]) >= 6
    assert {step["component"] for step in explained["trace"]} >= {"heuristic", "hnsw", "cross-encoder", "learned"}
    assert all(plain[field] == explained[field] for field in plain.keys() - {"id", "timing_ms"})
