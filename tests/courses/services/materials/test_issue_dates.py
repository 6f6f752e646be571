import json
from datetime import UTC, date, datetime

import time_machine
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse

from courses.models import Material
from courses.services.ask import ask
from courses.services.materials import edits
from tests.ragcore.ingest.archives.packing import Moodle, zipped

JANUARY, FEBRUARY = (datetime(2027, month, 10, tzinfo=UTC) for month in (1, 2))
FILES = {"a.md": "The midterm is on 10 March.", "b.md": "The midterm is on 24 March."}
QUESTION = "When is the midterm?"


def order(answer):
    return [cited["material"] for cited in answer["citations"]]


def test_the_date_given_decides_and_a_change_holds_at_once(command, write_files, staff_client):
    folder = write_files(FILES)
    command("ingest", "ART", folder / "a.md", "--date", "2027-01-10", "--language", "en")
    command("ingest", "ART", folder / "b.md", "--date", "2027-02-10")
    assert order(ask("ART", QUESTION)) == order(ask("ART", QUESTION)) == ["b.md", "a.md"]
    material = Material.objects.get(name="a.md")
    page = reverse("admin:courses_material_change", args=[material.pk])
    staff_client(material.course).post(page, {"issued_at": "2027-02-20T09:00"})
    answer = ask("ART", QUESTION)
    assert order(answer) == ["a.md", "b.md"] and "20 February 2027" in answer["answer"]
    assert "not a time" in command("ingest", "ART", folder, "--date", "soon").err


def test_staff_see_a_conflict_until_it_is_mended_or_dismissed(make_course, add_files, staff_client):
    course = make_course({"a.md": FILES["a.md"]}, issued_at=JANUARY)
    add_files(course, {"b.md": FILES["b.md"]}, issued_at=FEBRUARY)
    client, page = staff_client(course), reverse("admin:courses_course_review", args=[course.pk])
    ask("CS101", QUESTION), ask("CS101", "What day is the midterm?")
    review = client.get(page)
    assert review.context["conflict_count"] == 1 and "10 Feb 2027" in review.text and FILES["a.md"] in review.text
    for override, count in (("hidden", 0), ("", 1)):
        edits.edit(course.materials.get(name="a.md"), {"override": override}, "")
        assert client.get(page).context["conflict_count"] == count
    dismissal = {"conflict": review.context["conflicts"][0].pk}
    client.post(reverse("admin:courses_course_conflict", args=[course.pk]), dismissal)
    ask("CS101", QUESTION, use_cache=False)
    assert client.get(page).context["conflict_count"] == 0


def test_over_rest_a_date_stays_with_its_file(make_course, client, bearer):
    headers, address = bearer(make_course(), manage=True), "/api/v1/courses/CS101/materials/"

    def upload(text, **fields):
        return client.post(address, {"file": SimpleUploadedFile("a.md", text), **fields}, headers=headers).json()

    first = upload(b"One", issued_at="2027-01-10T00:00Z")
    assert datetime.fromisoformat(first["issued_at"]) == JANUARY and upload(b"One")["issued_at"]
    assert upload(b"Two")["issued_at"] is None
    changed = client.patch(
        f"{address}{first['id']}/", {"issued_at": "2027-02-10T00:00Z"}, "application/json", headers=headers
    )
    assert datetime.fromisoformat(changed.json()["issued_at"]) == FEBRUARY


def test_a_moodle_page_has_the_date_of_its_last_change(make_course):
    backup = Moodle()
    backup.section("Start")
    backup.activity("page", "Exams", content="<p>None.</p>", timemodified=int(JANUARY.timestamp()))
    assert make_course({"course.mbz": zipped(backup.files())}).materials.get().issued_at == JANUARY


def test_today_is_the_courses_and_no_answer_outlives_it(make_course, command):
    course = make_course({"plan.md": "The essay is due 9 March 2027.\n\nThe report is due 10 March 2027."})
    course.time_zone = "Pacific/Auckland"
    course.save()
    for hour, due in ((10, "essay"), (12, "report")):
        with time_machine.travel(datetime(2027, 3, 9, hour, tzinfo=UTC)):
            [cited] = ask("CS101", "what is due today")["citations"]
            assert due in cited["quote"]
    answer = json.loads(command("ask", "CS101", "anything due tomorrow?", "--at", "2027-03-08T23:30", "--json").out)
    assert "essay" in answer["answer"] and "report" not in answer["answer"]


def test_the_courses_term_gives_a_date_its_year_at_once(make_course):
    course = make_course({"plan.md": "The essay is due 9 March."})
    with time_machine.travel(datetime(2027, 3, 9, 10, tzinfo=UTC)):
        assert ask("CS101", "what is due today")["answer"].startswith("For 9 March 2027")
        course.term_start, course.term_end = date(2028, 1, 10), date(2028, 5, 1)
        course.save()
        assert ask("CS101", "what is due today")["answer"].startswith("I found none for 9 March 2027. The next")
