"""The dashboard, the try page, and the lists of questions and saved answers."""

import csv
import io
from datetime import UTC, date, datetime

import lxml.html
import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse

from courses.models import ApprovedAnswer, CacheEntry, Course, MonthlySpending, OutcomeDetail
from courses.services.ask import ask
from courses.services.metrics import dashboard
from courses.services.review import approved, staff_questions
from courses.storage.wallet import this_month, units
from tests.courses.admin.pages import EXAM, WHERE, outcome, page, words

QUESTIONS, SAVED = (f"/admin/courses/{name}/" for name in ("routingoutcome", "cacheentry"))


@pytest.fixture
def course(home):
    return Course.objects.create(code="CS101", time_zone="America/New_York")


def rows(response):
    return list(csv.DictReader(io.StringIO(response.getvalue().decode("utf-8-sig"), newline="")))


def test_days_are_the_courses_own_even_when_its_clock_changes(course):
    for day, hour, status in [(8, 4, "refused"), (8, 5, "answered"), (9, 3, "caveat"), (9, 4, "answered")]:
        outcome(course, status=status, created_at=datetime(2026, 3, day, hour, tzinfo=UTC))

    days = dashboard.by_period(course, date(2026, 3, 7), date(2026, 3, 9))
    weeks = dashboard.by_period(course, date(2026, 1, 1), date(2026, 6, 30))

    assert [day.by_status for day in days] == [{"refused": 1}, {"answered": 1, "caveat": 1}, {"answered": 1}]
    assert weeks[0].days == 7 and sum(week.by_status.total() for week in weeks) == 4
    assert dashboard.by_period(course, date(2026, 3, 7), date(2026, 3, 7))[0].by_status == {"refused": 1}


def test_the_dashboard_says_how_often_answers_are_wrong_from_the_sample_alone(course, staff_client):
    client, address = staff_client(course), page("dashboard", course)
    assert "No student asked anything" in client.get(address).text
    for label in ("right", "right", "right", "should-refuse"):
        outcome(course, label=label, label_source="sample")
    outcome(course, label="wrong", label_source="review", cache_hit="exact", usd=1.5)
    outcome(course, trial=True)
    for _ in range(3):
        outcome(course, "Is there parking?", status="refused")

    shown = words(client.get(address))

    for fact in ("questions8", "Wrong answers25% 1 of 4", "Cost$1.50", "3×Is there parking?", "Refused 3 38%"):
        assert fact in shown
    assert "before the first" in client.get(address, {"start": "2026-02-01", "end": "2026-01-01"}).text
    for start, end in [("x", ""), ("0001-01-01", "9999-12-31"), ("1970-01-01", "2999-12-31")]:
        assert client.get(address, {"start": start, "end": end}).status_code == 200


def test_a_spending_limit_that_is_reached_is_shown(course, staff_client):
    client = staff_client(course)
    Course.objects.update(configuration={"llm": {"provider": "paid", "monthly_usd": 1}})
    assert "limit is reached" not in client.get(page("dashboard", course)).text

    MonthlySpending.objects.create(course=course, month=this_month(course), spent=units(1), refused=units(0.1))

    assert all("limit is reached" in client.get(page(name, course)).text for name in ("dashboard", "try"))


def test_trying_a_question_shows_its_working(make_course, staff_client):
    course = make_course({"exam.md": EXAM})
    client = staff_client(course)

    shown = words(client.post(page("try", course), {"question": WHERE}))

    for part in ("Z91", "of 100 for clarity", "Rounds of gathering text", "Close reading", "Search: bm25", "Searching"):
        assert part in shown
    both = {"question": WHERE, "as_staff": "on", "at": "2030-01-01T00:00"}
    assert "Clear the date" in client.post(page("try", course), both).text


def test_the_csv_follows_the_filters_and_text_stays_text(course, staff_client):
    risky = ["=1+1", "+1", "-1", "@SUM(A1)", "\t=1", " =1"]
    plain = ['He said "a;=b",\nthen left', "시험은 언제?"]
    for question in [*risky, *plain]:
        outcome(course, question, "=cmd", status="refused", created_at=datetime(2026, 1, 1, 12, tzinfo=UTC))
    outcome(course, "answered")
    outcome(Course.objects.create(code="OTHER"), "foreign", status="refused")
    client = staff_client(course)

    listed = rows(client.get(f"{QUESTIONS}csv/?status=refused"))[::-1]

    assert [row["question"] for row in listed] == [*(f"'{question}" for question in risky), *plain]
    assert [listed[0][name] for name in ("answer", "asked", "k")] == ["'=cmd", "2026-01-01 07:00:00-05:00", "2"]
    chosen = {"action": "export", "_selected_action": course.outcomes.latest("pk").pk}
    assert [row["Question"] for row in rows(client.post(QUESTIONS, chosen))] == ["answered"]
    assert client.get(f"{QUESTIONS}csv/?nonsense=1").status_code == 400


def test_the_spreadsheet_has_the_pages_own_words_and_the_raw_data_its_codes(course, staff_client):
    coded = {"label": "should-refuse", "label_source": "sample", "status": "caveat", "vote": False, "arm": "b"}
    outcome(course, "=Why?", created_at=datetime(2026, 1, 1, 12, tzinfo=UTC), **coded)
    client = staff_client(course)

    (row,), (raw,) = (rows(client.get(f"{QUESTIONS}{name}/?status=caveat")) for name in ("spreadsheet", "csv"))

    assert list(row.values()) == [
        *("CS101", "2026-01-01 07:00:00", "A student", "'=Why?", "Because.", "", "Answered with a warning", "0.9"),
        *("Should have refused", "Yes", "Not helpful", "", "Normal search", "No", "B", "100", "0.0"),
    ]
    assert {name: raw[name] for name in coded} == {name: str(value) for name, value in coded.items()}


def test_today_is_each_courses_own_day(course, admin_client, time_machine):
    time_machine.move_to(datetime(2026, 3, 2, 3, tzinfo=UTC))  # 22:00 on the 1st in New York, and noon in Tokyo
    tokyo = Course.objects.create(code="JP1", time_zone="Asia/Tokyo")
    for one in (course, tokyo):
        for hour in (4, 6, 16):
            outcome(one, f"{one.code} {hour}", created_at=datetime(2026, 3, 1, hour, tzinfo=UTC))
    course.builds.create()

    listed = rows(admin_client.get(f"{QUESTIONS}spreadsheet/?since=today"))

    assert sorted(row["Question"] for row in listed) == ["CS101 16", "CS101 6", "JP1 16"]
    assert "1 Mar 2026, 22:00 EST" in admin_client.get("/admin/courses/indexbuild/").text


def test_questions_are_searched_filtered_marked_and_inspected(course, staff_client):
    first, _ = outcome(course, "About the lab", vote=False), outcome(course, "About the essay", trial=True)
    client = staff_client(course)
    client.post(QUESTIONS, {"action": "mark_wrong", "_selected_action": first.pk})
    OutcomeDetail.objects.all().delete()

    for query in ("q=lab", "vote=0", "label=wrong", "trial=0"):
        assert list(client.get(f"{QUESTIONS}?{query}").context["cl"].result_list) == [first], query
    assert client.get(f"{QUESTIONS}?label=").context["cl"].result_count == 1
    assert "Not helpful" in client.get(reverse("admin:courses_routingoutcome_change", args=[first.pk])).text


def test_a_saved_answer_is_exported_and_invalidated(make_course, staff_client):
    client = staff_client(make_course({"exam.md": EXAM}))
    assert [ask("CS101", WHERE)["cached"] for _ in range(2)] == [False, True]

    (row,) = rows(client.get(f"{SAVED}csv/?q=room"))
    assert rows(client.get(f"{SAVED}spreadsheet/"))[0]["Students get"] == "Answered"
    client.post(SAVED, {"action": "invalidate", "_selected_action": CacheEntry.objects.get().pk})

    assert (row["question"], row["hits"]) == (WHERE, "1") and "Z91" in row["answer"]
    assert not ask("CS101", WHERE)["cached"]


def test_the_tabs_show_where_a_page_belongs(admin_client):
    course = Course.objects.create(code="CS101")
    one_question = reverse("admin:courses_routingoutcome_change", args=[outcome(course).pk])

    for address, marked in [
        (page("dashboard", course), ["Dashboard"]),
        (page("copy", course), ["Set-up", "Course details"]),
        (one_question, ["Questions", "Questions asked"]),
    ]:
        assert lxml.html.fromstring(admin_client.get(address).text).xpath("//nav/a[@aria-current]/text()") == marked


def test_the_number_of_queries_does_not_grow(make_course, add_files, staff_client):
    course = make_course({"exam.md": EXAM})
    client = staff_client(course)
    addresses = [
        page(name, course) for name in ("dashboard", "review", "threads", "approved", "release", "materials", "staff")
    ]
    addresses += ["/admin/", QUESTIONS, SAVED, *(f"/admin/courses/{name}/" for name in ("material", "indexbuild"))]

    def grow_and_count(numbers):
        add_files(course, {f"{number}.md": f"Note {number} is here." for number in numbers})
        for number in numbers:
            ask("CS101", f"What is in note {number}?")
            staff_questions.send_to_staff(outcome(course, f"Question {number}?", status="refused"))
            answer = ApprovedAnswer(course=course, questions=[f"Note {number}?"], text="Here.")
            approved.save_approved(answer, [approved.source_in(course.materials.get(name=f"{number}.md"), "Note")])
        course.approved_answers.update(copied=True)
        counts = {}
        for address in addresses:
            with CaptureQueriesContext(connection) as queries:
                assert client.get(address).status_code == 200
            counts[address] = len(queries)
        return counts

    assert grow_and_count([0]) == grow_and_count([1, 2, 3])
