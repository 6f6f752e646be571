import pytest

SCHEDULE = """# Pottery schedule

| Week | Starts | Topic | Due |
|---|---|---|---|
| 1 | Feb 22 | Wedging clay | Nothing due |
| 2 | Mar 1 | Pinch pots | Sketches |
| 3 | Mar 8 | Coiling | Homework 1, Mar 12 |
| 4 | Mar 15 | Midterm review | |
| 5 | Mar 22 | Midterm exam on Mar 24 | |
| 6 | Mar 29 | Glazes | Homework 2, Apr 2 |

The final exam is on May 5 in the kiln yard.
"""
TOPICS = ("Wedging", "Pinch", "Coiling", "Midterm review", "Mar 24", "Glazes", "May 5")


@pytest.mark.parametrize(
    ("question", "on", "topic", "status"),
    [
        ("what's due next week", "2027-03-03", "Coiling", "answered"),
        ("anything due this week?", "2027-03-03", "Pinch", "answered"),
        ("what are we on this week", "2027-03-18", "Midterm review", "answered"),
        ("what are we doing tomorrow", "2027-03-30", "Glazes", "answered"),
        ("when is the next exam", "2027-03-03", "Mar 24", "answered"),
        ("when is the next exam", "2027-03-24", "Mar 24", "answered"),
        ("how long until the next exam", "2027-03-03", "Mar 24", "answered"),
        ("next test?", "2027-03-25", "May 5", "answered"),
        ("when's the next hw due", "2027-03-13", "Glazes", "answered"),
        ("what is due this week", "2027-02-23", "Pinch", "caveat"),
        ("when is the next exam", "2027-05-20", "May 5", "caveat"),
    ],
)
def test_the_day_picks_the_row(course_of, ask, question, on, topic, status):
    answer = ask(course_of({"schedule.md": SCHEDULE}), question, on)
    assert [one for one in TOPICS if one in answer["answer"]] == [topic]
    assert answer["status"] == status and ("I found none" in answer["answer"]) == (status == "caveat")


@pytest.mark.parametrize(
    "schedule",
    [
        "## Mar 2 - Clay\n\nRead on.\n\n## Mar 9 - Slips\n\n- Essay due\n\n## Mar 16 - Kilns\n\n- Report due",
        "- Tue 2/3 Clay\n- Tue 9/3 Slips; essay due\n- Tue 16/3 Kilns; report due",
        "### Clay\n\nMarch 2\n\n### Slips\n\nMarch 9\n\n- Essay due\n\n### Kilns\n\nMarch 16\n\n- Report due",
    ],
)
def test_schedules_that_are_no_table(course_of, ask, schedule):
    course = course_of({"plan.md": schedule})
    topic, due = (ask(course, question)["answer"].lower() for question in ("next week's topic", "due next week?"))
    assert "slips" in topic and "essay due" in due and not any(other in topic + due for other in ("clay", "report"))


def test_the_year_is_the_terms_and_runs_over_new_year(course_of, ask):
    rows = "| Task | Due date |\n|---|---|\n| Sketch | Oct 5 |\n| Bowl | Dec 7 |\n| Teapot | Jan 11 |"
    course = course_of({"syllabus.md": "# Pottery, Fall 2026\n\nWe make pots.", "tasks.md": rows})
    assert "Teapot" in ask(course, "what's due next week", "2027-01-05")["answer"]
    assert "I found none" in ask(course, "what's due next week", "2027-09-29")["answer"]


def test_weekdays_show_that_a_schedule_is_of_another_year(course_of, ask):
    course = course_of({"old.md": "The essay is due Monday, March 9.\n\nThe report is due Friday, March 20."})
    assert "I found none" in ask(course, "what's due next week")["answer"]


def test_hidden_and_filtered_materials_are_not_read(course_of, ask):
    hidden = {"draft.md": "The surprise test is on March 3."}
    files = {"schedule.md": SCHEDULE, "evening.md": "The evening group's test is on March 10."}
    course = course_of(files, hidden, metadata={"schedule.md": {"group": "day"}})
    assert "March 10" in ask(course, "when is the next exam")["answer"]
    assert "Mar 24" in ask(course, "when is the next exam", filters={"group": "day"})["answer"]


def test_without_dates_the_search_answers(course_of, ask):
    course = course_of({"notes.md": "Homework is due every Friday.\n\nThe treaty was due on 9 March 1783."})
    assert not ask(course, "what's due next week")["looked_up"]


def test_a_schedule_s_full_dates_say_which_winter_it_is(course_of, ask):
    rows = [("Dec 14, 2026", "Dec 18"), ("Dec 28, 2026", "Dec 30"), ("Jan 11, 2027", "Jan 15")]
    table = "".join(f"| {start} | Homework {n} due {due} |\n" for n, (start, due) in enumerate(rows, 1))
    course = course_of({"syllabus.md": f"# Syllabus, Winter 2026-27\n\n| Dates | Due |\n|---|---|\n{table}"})
    answer = ask(course, "whats due next week", "2026-12-26")
    assert answer["status"] == "answered" and "Homework 2" in answer["answer"]
