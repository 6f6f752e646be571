"""From another site's frame to a rated answer, in Chromium."""

import httpx
from playwright.sync_api import expect

from courses.models import Course, RoutingOutcome
from courses.storage.outcomes import pseudonym
from tests.api.browsing import accessibility_faults, ask
from tests.api.lti.lms import INSTRUCTOR, Visit

SYLLABUS = "# Syllabus\n\n## Exams\n\nThe midterm exam is on 14 October in room 204.\n\n## Labs\n\nWear goggles."


def test_an_instructor_sets_up_the_course_and_a_learner_asks_reads_and_rates(tab, lms, add_files):
    lms.visit = Visit("teacher", [INSTRUCTOR])
    tab.goto(lms.url)
    with tab.expect_popup() as opened:
        tab.frame_locator("iframe").get_by_role("button", name="Manage the course").click()
    expect(opened.value.get_by_role("heading", name="BIO200: upload files")).to_be_visible()
    opened.value.close()
    assert not accessibility_faults(tab.frame("tool"))
    add_files(course := Course.objects.get(), {"syllabus.md": SYLLABUS})

    lms.visit = Visit("learner")
    tab.reload()
    expect(tab.frame_locator("iframe").get_by_role("button", name="Ask", exact=True)).to_be_visible()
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
        tab.frame_locator("iframe").get_by_role("link", name="Open in a new window").click()

    expect(opened.value.get_by_role("heading", name="BIO200: upload files")).to_be_visible()
    assert not accessibility_faults(tab.frame("tool"))
