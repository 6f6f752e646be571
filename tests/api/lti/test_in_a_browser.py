"""From another site's frame to a rated answer, in Chromium."""

import httpx
import pytest
from playwright.sync_api import expect

from api.lti import views
from courses.models import Course, LtiPlatform, RoutingOutcome
from courses.storage.outcomes import pseudonym
from tests.api.browsing import accessibility_faults, ask
from tests.api.lti.lms import INSTRUCTOR, Visit

SYLLABUS = "# Syllabus\n\n## Exams\n\nThe midterm exam is on 14 October in room 204.\n\n## Labs\n\nWear goggles."


def test_an_instructor_sets_up_the_course_and_a_learner_asks_reads_and_rates(tab, lms, add_files):
    lms.visit = Visit("teacher", [INSTRUCTOR])
    tab.goto(lms.url)
    with tab.expect_popup() as opened:
        tab.frame_locator("[name=tool]").get_by_role("button", name="Set up askcourse").click()
    opened.value.get_by_role("button", name="Start a new, empty course").click()
    expect(opened.value.get_by_role("heading", name="BIO200: dashboard")).to_be_visible()
    opened.value.close()
    assert not accessibility_faults(tab.frame("tool"))
    add_files(course := Course.objects.get(), {"syllabus.md": SYLLABUS})

    lms.visit = Visit("learner")
    tab.reload()
    expect(tab.frame_locator("[name=tool]").get_by_role("button", name="Ask", exact=True)).to_be_visible()
    tab.context.clear_cookies()  # the page must need none
    frame = tab.frame("tool")
    assert not accessibility_faults(frame)
    turn = ask(frame, "When is the midterm exam?")
    expect(turn).to_contain_text("14 October")

    turn.get_by_role("link", name="Syllabus").click()
    expect(frame.locator("dialog mark")).to_contain_text("14 October")
    expect(frame.locator("#reader")).to_contain_text("Wear goggles")
    assert not accessibility_faults(frame)
    tab.keyboard.press("Escape")
    expect(turn.get_by_role("link", name="Syllabus")).to_be_focused()

    turn.get_by_role("button", name="This was right").press("Enter")
    expect(turn.get_by_role("button", name="This was right")).to_have_attribute("aria-pressed", "true")
    with tab.expect_response("**/feedback"):
        turn.get_by_label("4 out of 5").press("Space")
    turn.get_by_label("A comment").fill("Clear.")
    with tab.expect_response("**/feedback"):
        turn.get_by_label("A comment").press("Enter")

    outcome = RoutingOutcome.objects.get()
    assert (outcome.vote, outcome.rating, outcome.detail.comment) == (True, 4, "Clear.")
    assert (outcome.student, outcome.trial) == (pseudonym(course, f"{lms.url}#learner"), False)
    assert not accessibility_faults(frame)


def test_a_frame_that_lost_the_login_cookie_carries_on_in_a_new_window(tab, lms, monkeypatch):
    lms.visit = Visit("teacher", [INSTRUCTOR])
    # The login's answer, and so its cookie, goes to another client than the browser.
    cookie_check = lms.tool + httpx.get(lms.login_address(), trust_env=False).headers["Location"]
    monkeypatch.setattr(lms, "login_address", lambda: cookie_check)

    tab.goto(lms.url)
    with tab.expect_popup() as opened:
        tab.frame_locator("[name=tool]").get_by_role("link", name="Open in a new window").click()

    expect(opened.value.get_by_role("heading", name="Set up askcourse for Cell Biology")).to_be_visible()
    assert not accessibility_faults(tab.frame("tool"))


@pytest.fixture
def no_cookies(lms, monkeypatch):
    """As in Safari's frames. Chromium would take our partitioned cookie. The LMS's course is linked."""
    monkeypatch.setattr(views, "_set_cookie", lambda *_: None)
    link = {"platform": lms.platform, "deployment_id": "7:first", "context_id": "context-1"}
    Course.objects.create(code="BIO200").lti_links.create(**link)


@pytest.mark.parametrize("target", ["storage", "_parent"])
def test_with_the_platforms_storage_a_launch_stays_in_its_frame_without_cookies(tab, lms, no_cookies, target):
    lms.storage_target = target

    tab.goto(lms.url)

    expect(tab.frame_locator("[name=tool]").get_by_role("button", name="Ask", exact=True)).to_be_visible()
    assert not tab.context.cookies() and (tab.frame(target) or tab).evaluate("window.stored") == {}


def test_a_platform_whose_storage_is_silent_gets_the_offer_of_a_new_window(tab, lms, no_cookies):
    lms.storage_target = "no-such-frame"

    tab.goto(lms.url)

    expect(tab.frame_locator("[name=tool]").get_by_role("link", name="Open in a new window")).to_be_visible()
    assert "/authorize" not in lms.requests


def test_a_registration_ends_by_handing_back_to_the_lms(tab, lms, invitation):
    lms.framed = lms.registration_address(invitation)

    tab.goto(f"{lms.url}/frame")
    tab.frame_locator("[name=tool]").get_by_role("button", name="Continue").click()

    expect(tab).to_have_title("org.imsglobal.lti.close")
    assert LtiPlatform.objects.get().name == "Our LMS" and not accessibility_faults(tab.frame("tool"))
