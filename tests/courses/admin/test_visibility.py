"""The schedule, a person's override and an export's rule do not overwrite one another."""

import json
from datetime import UTC, datetime, timedelta

import lxml.html
import pytest
from django.urls import reverse
from django.utils import timezone

from courses import access
from courses.models import Course
from courses.services.index import build_runner
from tests.courses.admin.pages import form_values, page, words
from tests.courses.services.materials.test_exports import HIDDEN, backup
from tests.ragcore.ingest.archives.packing import zipped

FILES = {"notes.md": "Labs are on Friday.", "key.md": "The solution is 42."}
EXAM = "export.mbz/Exams/Exam.html"
YEAR = timedelta(days=364)


def days(count):
    return timezone.now().replace(second=0, microsecond=0) + timedelta(days=count)


@pytest.fixture
def course(light, make_course):
    return make_course(FILES)


@pytest.fixture
def step(course, admin_client):
    def take(name, *materials, moment=None):
        ticked = list(course.materials.filter(name__in=materials).values_list("pk", flat=True))
        form = {"step": name, "materials": ticked, "moment": f"{moment:%Y-%m-%dT%H:%M}" if moment else ""}
        return words(admin_client.post(page("release", course), form, follow=True))

    return take


@pytest.fixture
def copy(course, admin_client):
    def post(shift=YEAR, **more):
        today = timezone.now().date()
        form = {"code": "NEXT", "old_start": today, "new_start": today + shift, **more}
        response = admin_client.post(page("copy", course), form)
        for new in Course.objects.filter(code="NEXT"):
            build_runner.build_now(new)
        return response

    return post


def seen(code="CS101", at=None):
    return set(access.visible_materials(access.Caller(at=at)).filter(course__code=code).values_list("name", flat=True))


def export(release):
    condition = {"type": "date", "d": ">=", "t": int(release.timestamp())}
    return {"export.mbz": zipped(backup(exam={"availability": json.dumps({"op": "&", "c": [condition]})}))}


def test_a_key_that_was_withdrawn_by_hand_stays_hidden_in_the_next_term(step, copy):
    step("withdraw-now", "key.md")
    copy(shift=timedelta(days=100))
    assert seen("NEXT") == seen("NEXT", days(-100)) == seen("NEXT", days(900)) == {"notes.md"}


def test_a_solution_that_was_released_early_waits_for_its_date_in_the_next_term(step, copy):
    step("release-at", "key.md", moment=days(60))
    step("release-now", "key.md", "notes.md")
    assert seen() == set(FILES)

    copy()

    assert seen("NEXT", days(59) + YEAR) == {"notes.md"} and seen("NEXT", days(61) + YEAR) == set(FILES)


def test_a_solution_with_no_date_that_was_released_by_hand_starts_hidden(step, copy):
    step("withdraw-now", "key.md")
    assert "No longer withdrawn: key.md" in step("release-now", "key.md") and seen() == set(FILES)
    copy()
    assert seen("NEXT", days(1) + YEAR) == {"notes.md"}


def test_the_copy_page_lists_the_first_day(course, step, copy, add_files, admin_client):
    def listed(response):
        return lxml.html.fromstring(response.text).xpath("//ul[@id='first-day']/li/text()")

    add_files(course, {"week-1.md": "Sets."}, release_at=days(-1))
    add_files(course, {"week-9.md": "Graphs."}, release_at=days(60))
    step("withdraw-now", "key.md")

    assert listed(admin_client.get(page("copy", course))) == ["notes.md"]
    assert listed(copy(preview="on")) == ["notes.md", "week-1.md"] and Course.objects.count() == 1


def test_a_term_cannot_begin_before_the_old_one(copy):
    assert "cannot begin before" in copy(shift=timedelta(days=-1)).text and Course.objects.count() == 1


@pytest.mark.parametrize("undo", ["never-withdraw", "follow-schedule"])
def test_the_schedule_outlasts_a_withdrawal(step, undo):
    step("release-at", "key.md", moment=days(60))
    step("withdraw-now", "key.md")
    assert seen(at=days(61)) == {"notes.md"}

    step(undo, "key.md")

    assert seen() == {"notes.md"} and seen(at=days(61)) == set(FILES)


@pytest.mark.parametrize(("withdrawal", "moment"), [("withdraw-now", None), ("withdraw-at", days(-1))])
def test_releasing_a_selection_lifts_no_withdrawal_and_says_so(step, withdrawal, moment):
    step(withdrawal, "key.md", moment=moment)
    step("release-at", "notes.md", moment=days(5))

    said = step("release-now", *FILES)

    assert seen() == {"notes.md"} and "Still withdrawn" in said and "“Release now”): key.md" in said


def test_a_new_terms_export_brings_its_own_dates(course, add_files, copy):
    add_files(course, export(days(30)))
    copy()
    assert EXAM not in seen("NEXT", days(29) + YEAR)

    add_files(Course.objects.get(code="NEXT"), export(days(10) + YEAR))

    assert EXAM in seen("NEXT", days(11) + YEAR) - seen("NEXT", days(9) + YEAR)


def test_an_exports_rule_can_be_set_aside_and_followed_again(course, add_files, admin_client, copy):
    add_files(course, {"export.mbz": zipped(backup(exam=HIDDEN))})
    address = reverse("admin:courses_material_change", args=[course.materials.get(name=EXAM).pk])

    for ticked in ([], ["on"], []):
        admin_client.post(address, form_values(admin_client.get(address), "title") | {"follows_source": ticked})
        assert (EXAM in seen()) != bool(ticked)
    copy()
    assert EXAM not in seen("NEXT")


def test_an_upload_cannot_set_a_release_after_the_withdrawal(course, add_files, step):
    step("withdraw-at", "key.md", moment=days(5))

    (receipt,) = add_files(course, {"key.md": "The solution is 43."}, release_at=days(6))

    assert receipt.action == "failed" and "withdrawn before it is released" in receipt.reason
    assert course.materials.get(name="key.md").release_at is None


def test_nor_can_the_form_of_a_material_that_was_released_early(course, step, admin_client):
    step("release-at", "key.md", moment=days(5))
    step("release-now", "key.md")
    address = reverse("admin:courses_material_change", args=[course.materials.get(name="key.md").pk])
    form = form_values(admin_client.get(address), "title")

    assert "must be after" in admin_client.post(address, form | {"withdraw_at": f"{days(-1):%Y-%m-%dT%H:%M}"}).text
    admin_client.post(address, form | {"withdraw_at": f"{days(1):%Y-%m-%dT%H:%M}"})
    assert seen() == set(FILES) and seen(at=days(2)) == {"notes.md"}


def test_no_date_lifts_a_withdrawal_by_hand(course, step, client, bearer):
    step("withdraw-now", "key.md")
    address = f"/api/v1/courses/CS101/materials/{course.materials.get(name='key.md').pk}/"

    def patch(**changes):
        return client.patch(address, changes, "application/json", headers=bearer(course, manage=True)).json()

    assert patch(release_at=None, withdraw_at=None)["override"] == "hidden" and seen() == {"notes.md"}
    assert patch(override="")["hidden_reason"] == "" and seen() == set(FILES)


def test_each_change_is_in_the_history_with_who_made_it(course, step, admin_client, command, write_files, bearer):
    key = course.materials.get(name="key.md")
    step("withdraw-now", "key.md")
    command("ingest", "CS101", write_files({"key.md": "The solution is 43."}), "--staff-only")
    changes = {"release_at": datetime(2099, 3, 1, tzinfo=UTC)}
    headers = bearer(course, manage=True)
    admin_client.patch(f"/api/v1/courses/CS101/materials/{key.pk}/", changes, "application/json", headers=headers)

    history = words(admin_client.get(reverse("admin:courses_material_history", args=[key.pk])))

    assert "admin By hand: withdrawn now (was follow the schedule)." in history
    assert "command line Its file was replaced.Staff only: yes (was no)." in history
    assert "API key test Release time: 2099-03-01 00:00 UTC (was none)." in history
