"""A form that was left open undoes nothing, and one that is sent twice makes nothing twice."""

import re
from datetime import UTC, datetime, timedelta

import pytest
import time_machine
from django.urls import reverse
from django.utils import timezone

from courses.models import ApiKey, ApprovedAnswer, CalibrationPolicy, Course
from courses.services.course import new_term, settings_validation
from courses.services.materials import edits
from courses.services.review import approved
from tests.courses.admin.pages import EXAM, WHERE, form_values, page, words
from tests.courses.admin.test_accounts import add, link_in, works

LATER = datetime(2099, 1, 1, 9, 0, 30, tzinfo=UTC)  # with seconds, which no form shows


@pytest.fixture
def course(light, make_course):
    return make_course({"exam.md": EXAM}, metadata={"week": 3})


@pytest.fixture
def opened(admin_client):
    """opened(address, field) gives a function that sends the form as it was shown, but for some changes."""

    def open_form(address, holding):
        values = form_values(admin_client.get(address), holding)
        return lambda **changes: admin_client.post(address, values | changes)

    return open_form


def test_saving_a_title_undoes_no_hiding(course, opened):
    edits.edit(material := course.materials.get(), {"release_at": LATER}, "ben")
    save = opened(reverse("admin:courses_material_change", args=[material.pk]), "title")
    meanwhile = {"staff_only": True, "override": "hidden", "release_at": LATER + timedelta(9), "metadata": {"week": 4}}
    edits.edit(material, meanwhile, "ben")

    assert save(title="Exam").status_code == 302

    assert course.materials.values("title", *meanwhile).get() == {"title": "Exam", **meanwhile}


def test_nor_does_the_form_of_an_approved_answer(course, opened):
    answer = ApprovedAnswer(course=course, questions=[WHERE], text="In Z91.")
    approved.save_approved(answer, [])
    save = opened(page("answer", course, answer.pk), "text")
    answer.release_at = LATER
    approved.save_approved(answer, [approved.source_in(course.materials.get(), "room Z91")])

    assert save(text="In room Z91.").status_code == 302

    answer.refresh_from_db()
    assert (answer.text, answer.release_at, answer.sources.count()) == ("In room Z91.", LATER, 1)


def test_nor_do_a_courses_details_and_its_target(course, opened):
    details = opened(reverse("admin:courses_course_change", args=[course.pk]), "title")
    target = opened(page("calibration", course), "error_percent")
    Course.objects.update(time_zone="Asia/Tokyo")
    CalibrationPolicy.objects.create(course=course, automatic=False)

    details(title="Algorithms")
    target(action="target", error_percent=5)

    assert Course.objects.values_list("title", "time_zone").get() == ("Algorithms", "Asia/Tokyo")
    assert CalibrationPolicy.objects.values_list("error_percent", "automatic").get() == (5, False)


@pytest.mark.parametrize("changes", [{"verdict.caveat": 0.2}, {"reset": "on"}])
def test_saving_settings_keeps_a_calibration_that_ends_while_a_component_starts(course, opened, monkeypatch, changes):
    fitted = {"answer": 0.7, "refit": {"unfitted": 1}}
    monkeypatch.setattr(
        settings_validation, "_try_out", lambda *_: Course.objects.update(configuration={"verdict": fitted})
    )

    assert opened(page("settings", course), "verdict.caveat")(**changes).status_code == 302

    assert Course.objects.get().configuration == {"verdict": fitted | ({} if "reset" in changes else {"caveat": 0.2})}


def test_a_key_is_made_once(course, opened):
    def key_in(response):
        return re.search(r"<code>(\S+)</code>", response.text)[1]

    address, fields = reverse("admin:courses_apikey_add"), {"name": "lms", "courses": course.pk}
    send = opened(address, "name")

    key = key_in(send(**fields))
    assert key_in(send(**fields)) == key
    with time_machine.travel(timezone.now() + timedelta(hours=1)):
        assert send(**fields).status_code == 302
    assert ApiKey.objects.count() == 1
    assert key_in(opened(address, "name")(**fields)) != key


def test_a_link_is_made_once(course, opened):
    invite = opened(page("staff", course), "username")
    first = link_in(invite(username="ana"))
    with time_machine.travel(timezone.now() + timedelta(minutes=5)):
        assert link_in(invite(username="ana")) == first and works(first)

    renew = opened(page("staff", course), "csrfmiddlewaretoken")
    second = link_in(renew(link=course.memberships.get().pk))
    assert link_in(renew(link=course.memberships.get().pk)) == second and works(second) and not works(first)


def test_a_copy_is_made_once(course, opened):
    send, fields = opened(page("copy", course), "code"), {"code": "NEXT", "new_start": "2030-01-01"}
    assert send(**fields).status_code == 200

    first, second = (send(**fields, old_start="2029-01-01") for _ in range(2))

    assert first.url == second.url == page("release", Course.objects.get(code="NEXT")) and Course.objects.count() == 2


def test_an_unused_invitation_gains_no_course(course, staff_client):
    other = Course.objects.create(code="OTHER")
    ana, ben = (link_in(add(client, course, name)) for client in [staff_client(course)] for name in ("ana", "ben"))

    assert "An operator can renew it" in add(staff_client(other), other, "ana", has_account="on").text
    assert not works(ana) and works(ben)
    new_term.copy_course(course, "NEXT", "", timedelta())
    assert not works(ben)


def test_a_deletion_says_what_it_destroys(course, add_files, admin_client):
    add_files(course, {"exam.md": "The exam is in room A12.", "lab.md": "Labs are on Friday."})
    admin_client.post(page("try", course), {"question": WHERE})
    approved.save_approved(ApprovedAnswer(course=course, questions=[WHERE], text="In A12."), [])

    said = words(admin_client.get(page("delete", course)))
    of_one = words(admin_client.get(reverse("admin:courses_material_delete", args=[course.materials.first().pk])))

    assert all(part in said for part in ("Materials: 2", "included: 3", "and marks: 1", "Approved answers: 1"))
    assert "earlier versions included: 2" in of_one and "Passages" not in said
