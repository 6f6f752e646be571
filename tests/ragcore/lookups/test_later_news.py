import pytest

SYLLABUS = """# Pottery syllabus

Last updated: 11 January 2027

## Exams

The midterm exam is on 10 March in Studio 2. Quiz 3 is on 17 March.

## Office hours

Office hours are on Tuesday at 14:00 in Room 12.

## Late work

Late work loses 5% a day.

## Deadlines

| Work | Due |
|---|---|
| Homework 1 | 5 March |
| Homework 2 | 19 March |
"""


def news(text, day="22 February 2027"):
    return {"syllabus.md": SYLLABUS, "note.md": f"# Announcement, {day}\n\n{text}"}


@pytest.mark.parametrize(
    ("text", "question", "earlier"),
    [
        ("The kiln broke, so the midterm moves from 10 March to 24 March.", "When is the midterm?", "10 March in"),
        ("The midterm will be in Studio 5.", "Where is the midterm?", "Studio 2"),
        ("The second HW can wait until 22 March.", "When is homework 2 due?", "19 March"),
        ("From now on office hours are on Thursday at 14:00.", "When are office hours?", "Tuesday"),
        ("Late work loses 15% a day.", "How much does late work lose?", "5% a day"),
        ("The midterm is moved to March 24.", "Where is the midterm?", "10 March in"),
        ("The midterm is moved to March 24.", "Is the midterm still on 10 March?", "10 March in"),
        ("Quiz 3 is cancelled.", "When is quiz 3?", "17 March"),
    ],
)
def test_the_later_comes_first_and_each_has_its_date(course_of, ask, text, question, earlier):
    answer = ask(course_of(news(text)), question)
    first, second = answer["answer"].split("Earlier, from")
    assert text in first and "22 February 2027" in first and earlier in second and "11 January 2027" in second
    assert answer["citations"][0]["material"] == "note.md"


@pytest.mark.parametrize(
    ("text", "question"),
    [
        ("Remember that the midterm is on March 10th.", "When is the midterm?"),
        ("The midterm review is on 8 March.", "When is the midterm?"),
        ("Marks for the midterm come out on 20 March.", "When is the midterm?"),
        ("Homework 1 is now due 8 March.", "When is homework 2 due?"),
        ("Homework 2 is released on 9 March.", "When is homework 2 due?"),
    ],
)
def test_what_agrees_or_is_about_something_else_is_no_conflict(course_of, ask, text, question):
    assert "Earlier, from" not in ask(course_of(news(text)), question)["answer"]


def test_a_newer_syllabus_wins_over_an_old_announcement(course_of, ask):
    answer = ask(course_of(news("The midterm is moved to 3 March.", "4 January 2027")), "When is the midterm?")
    assert [cited["material"] for cited in answer["citations"]] == ["syllabus.md", "note.md"]


def test_a_later_remark_does_not_bury_the_change(course_of, ask):
    files = news("The midterm is moved to 24 March.") | {"notice-2027-02-26.md": "The midterm starts at 9:00."}
    assert ask(course_of(files), "What day is the midterm?")["citations"][0]["material"] == "note.md"


def test_each_post_on_a_page_has_its_own_date(course_of, ask):
    posts = "# News\n\n**Feb 25.** The midterm is now on 31 March.\n\n**Feb 8.** The midterm is moved to 24 March."
    text = ask(course_of({"syllabus.md": SYLLABUS, "news.md": posts}), "When is the midterm?")["answer"]
    assert text.startswith("Latest, from news.md (25 February 2027)")
    assert text.index("31 March") < text.index("24 March")


def test_the_calendar_follows_a_moved_date(course_of, ask):
    course = course_of(news("The midterm is postponed to 24 March. Quiz 3 is cancelled."))
    for question, on in (("when is the next exam", "2027-03-12"), ("any exams next week?", "2027-03-01")):
        text = ask(course, question, on)["answer"]
        assert text.index("24 March.") < text.index("10 March in")
    assert "is cancelled" in ask(course, "is there a quiz this week", "2027-03-15")["answer"]


def test_hidden_or_filtered_news_changes_nothing(course_of, ask):
    files = news("The midterm is moved to 24 March.")
    hidden = course_of({"syllabus.md": SYLLABUS}, {"note.md": files["note.md"]})
    for question in ("When is the midterm?", "When is the next exam?"):
        assert "24 March" not in str(ask(hidden, question))
        assert "24 March" not in str(ask(course_of(files), question, filters={"material": "syllabus.md"}))
