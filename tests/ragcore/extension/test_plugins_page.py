import json
from datetime import timedelta

import pytest
import time_machine
from django.urls import reverse
from django.utils import timezone

from courses.components import registry
from courses.services.ask import ask
from courses.services.course import courses, plugins
from ragcore import Options
from ragcore.extension.component import Kind
from tests.ragcore.extension.starters import explode, returning, variant

FILES = {"exam.md": "The midterm exam is on 14 October."}


@pytest.fixture
def page():
    return reverse("admin:courses_componentfailure_changelist")


@pytest.fixture
def failing(site, make_course):
    """A course whose reranker has raised twice."""
    site.install(Kind.RERANKER, returning(Kind.RERANKER, explode))
    course = make_course(FILES, configure=["reranker=mine"])
    for _ in range(2):
        ask(course.code, "When is the midterm?")
    return course


def test_staff_are_told_which_plugin_failed_and_why(failing, staff_client, page):
    client = staff_client(failing)
    for address in (page, reverse("admin:index"), reverse("admin:courses_course_materials", args=[failing.pk])):
        html = client.get(address).text
        assert "reranker &#x27;mine&#x27; from askcourse-mine" in html
        assert "the &lt;b&gt;server&lt;/b&gt; is on fire" in html
    html = client.get(page).text
    assert all(text in html for text in ("2 times", "caveat at best", "askcourse-mine 1.2", "wording=0.5"))


def test_staff_see_only_their_own_courses(failing, staff_client, page):
    client = staff_client(courses.ensure_course("ART7"))
    client.post(page, {"dismiss": failing.pk})
    html = client.get(page).text
    assert "ART7" in html and "CS101" not in html and "on fire" not in html
    assert "on fire" not in client.get(f"{page}{failing.component_failures.get().pk}/change/").text


def test_someone_with_no_course_gets_no_page(home, client, django_user_model, page):
    assert client.get(page).status_code == 302
    client.force_login(django_user_model.objects.create_user("visitor", is_staff=True))
    assert client.get(page).status_code == 403


def test_a_failure_goes_when_it_is_dismissed(failing, staff_client, page):
    assert "on fire" not in staff_client(failing).post(page, {"dismiss": failing.pk}, follow=True).text


def test_a_failure_goes_with_time_or_with_its_component(failing):
    with time_machine.travel(timezone.now() + plugins.FAILURES_KEPT + timedelta(minutes=1)):
        assert not plugins.problems(failing)
    assert plugins.problems(failing)
    courses.configure(failing, ["reranker=cross-encoder"])
    assert not plugins.problems(failing)


def test_a_plugin_that_no_longer_loads_is_shown_before_any_question(site, home, staff_client, page, command):
    site.install(Kind.ROUTER, variant(Kind.ROUTER))
    courses.configure(course := courses.ensure_course("CS101"), ["router=mine"])
    site.uninstall()
    registry().add(type("Plugin", (), {"API_VERSION": 7}), "askcourse-mine", "2.0")
    html = staff_client(course).get(page).text
    assert "did not load (askcourse-mine)" in html and "needs plugin API 7" in html
    ran = command("plugins")
    assert "failed to load   askcourse-mine 2.0: it needs plugin API 7" in ran.out
    assert "CS101: the router 'mine' cannot be used" in ran.err


def test_an_upgrade_that_drops_an_option_is_shown(site, home):
    site.install(Kind.ROUTER, variant(Kind.ROUTER))
    courses.configure(course := courses.ensure_course("CS101"), ["router=mine", "router.limit=7"])
    site.uninstall()
    site.install(Kind.ROUTER, variant(Kind.ROUTER, Options=Options))
    assert "do not suit the installed version (limit" in plugins.problems(course)[0].why


def test_the_command_lists_options_and_courses(site, command):
    site.install(Kind.ROUTER, variant(Kind.ROUTER))
    courses.configure(courses.ensure_course("CS101"), ["router=mine"])
    courses.ensure_course("ART7")
    rows = {row["name"]: row for row in json.loads(command("plugins", "--json").out)}
    package = {"package": "askcourse-mine", "version": "1.2"}
    assert rows["mine"] == {"kind": "router", "name": "mine", **package, "options": {"limit": 10}, "courses": ["CS101"]}
    assert (rows["threshold"]["courses"], rows["pdf"]["courses"]) == (["ART7"], ["ART7", "CS101"])
    assert "options: limit=10\n" in command("plugins").out


def test_the_command_works_when_the_site_default_is_uninstalled(command, settings):
    settings.ASKCOURSE_DEFAULTS = ["reranker=gone"]
    ran = command("plugins")
    assert (ran.status, "cross-encoder" in ran.out, "'gone'" in ran.err) == (0, True, True)
