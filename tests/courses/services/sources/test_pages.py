from urllib.parse import parse_qs, urlsplit

import pytest
from django.contrib import admin
from django.urls import reverse

from courses import tasks
from courses.models import Course
from ragcore import SourceError
from tests.courses.admin.pages import form_values, page, words
from tests.courses.services.sources.scripted import ADDRESS, TOKEN, visible

admin.autodiscover()  # now, or its modules would keep the registry that `light` puts in for one test

CALLBACK = "/admin/sources/callback/"


@pytest.fixture
def client(staff_client, course, lms):
    lms.put("exam", "The exam is in room Z91.", "<img src=x>.md")
    return staff_client(course)


def shown_after_sync(client, course):
    tasks.sync_source(course.sources.get().pk)
    return client.get(page("sources", course))


def test_staff_add_watch_mend_and_remove_a_source(client, course, lms):
    form = page("source", course, "scripted")
    wrong = client.post(form, {"address": "lms", "token": TOKEN})
    assert "starts with https://" in words(wrong) and TOKEN not in wrong.text
    assert "No worker is running" in words(client.post(form, {"address": ADDRESS, "token": TOKEN}, follow=True))
    shown = shown_after_sync(client, course)
    assert "1 added" in words(shown) and "<img src=x" not in shown.text and len(visible(course)) == 1

    def expired(request):
        raise SourceError("The token has expired.", permanent=True)

    lms.then, source = expired, course.sources.get().pk
    client.post(page("sources", course), {"source": source, "sync": ""})
    assert "The token has expired. Unless a sync works by" in words(shown_after_sync(client, course))
    assert "cannot be synced" in words(client.get(page("dashboard", course)))
    assert TOKEN not in client.get(f"{form}?source={source}").text
    for given in ("", "another-token"):
        client.post(f"{form}?source={source}", {"address": ADDRESS, "token": given})
        tasks.sync_source(source)
    assert lms.secrets[-2:] == [TOKEN, "another-token"]
    client.post(page("sources", course), {"source": source, "remove": ""})
    assert (course.sources.count(), course.materials.count()) == (0, 0)


def test_options_come_from_the_form(client, course):
    form = page("source", course, "website")
    client.post(form, form_values(client.get(form), "address") | {"address": ADDRESS, "option-max_pages": 7})
    assert course.sources.get().options == {"max_pages": 7}


def test_another_course_s_source_is_out_of_reach(client, course):
    other = Course.objects.create(code="OTHER").sources.create(kind="scripted", address=ADDRESS)
    client.post(page("sources", course), {"source": other.pk, "remove": ""})
    assert client.get(f"{page('source', course, 'scripted')}?source={other.pk}").status_code == 404
    other.refresh_from_db()


def set_out(client, course):
    sent = client.post(page("source", course, "signed-in"), {"address": ADDRESS})
    return parse_qs(urlsplit(sent["Location"]).query)["state"][0]


def test_a_teacher_connects_by_signing_in(client, course, lms, settings):
    form = page("source", course, "signed-in")
    assert reverse("source_callback") == CALLBACK and 'name="token"' not in client.get(form).text
    assert f"redirect address http://testserver{CALLBACK}" in words(client.post(form, {"address": ADDRESS}))
    settings.ASKCOURSE_OAUTH_KEYS = {"lms.example": ("17", "client-secret")}
    state = set_out(client, course)
    assert "not begun here" in words(client.get(CALLBACK, {"state": "ö", "code": "abc"}, follow=True))
    assert not course.sources.exists()
    client.get(CALLBACK, {"state": state, "code": "abc"})
    assert "not begun here" in words(client.get(CALLBACK, {"state": state, "code": "again"}, follow=True))
    assert "1 added" in words(shown_after_sync(client, course))
    denied = client.get(CALLBACK, {"state": set_out(client, course), "error": "access_denied"}, follow=True)
    assert "Access was not granted" in words(denied)
    client.post(page("sources", course), {"source": course.sources.get().pk, "remove": ""})
    assert lms.secrets == lms.revoked == ["refresh-for-abc"]
