"""From one student's refusal to another's answer, in Chromium."""

import pytest
from playwright.sync_api import expect

from courses.services.review import staff_questions
from courses.services.students.links import student_link
from tests.api.browsing import accessibility_faults, ask
from tests.courses.admin.pages import EXAM, WHERE, outcome, page

PERSONAL, GENERAL = "I have chemo on Mondays. Are lectures recorded?", "Are lectures recorded?"
REWORDED = "Will the lectures be recorded?"
REPLY = "Yes, every lecture is recorded, and the video is online the same evening."


@pytest.fixture
def course(make_course):
    return make_course({"exam.md": EXAM})


@pytest.fixture
def staff(tab, live_server, course, staff_client):
    """A second page, on which an instructor is signed in."""
    cookie = staff_client(course).cookies["askcourse_session"]
    tab.context.add_cookies([{"name": cookie.key, "value": cookie.value, "url": live_server.url}])
    return tab.context.new_page()


def look_again(tab):
    tab.evaluate("document.dispatchEvent(new Event('visibilitychange'))")


def test_staff_answer_once_and_the_next_student_gets_it(tab, staff, live_server, course):
    tab.goto(student_link(course, "ana", live_server.url)[0])
    ask(tab, WHERE)
    turn = ask(tab, PERSONAL)
    expect(turn.locator(".said.refused")).to_be_visible()
    turn.get_by_role("button", name="Ask the staff").click()
    turn.get_by_text("Write to the staff").click()
    turn.get_by_label("Your message to the staff").fill("I will miss three weeks.")
    turn.get_by_role("button", name="Send message").click()
    expect(turn.locator(".reply.own")).to_contain_text("three weeks")
    turn.get_by_text("Write to the staff").click()
    turn.get_by_label("Your message to the staff").fill("Half a thou")

    staff_questions.send_to_staff(outcome(course, "May I bring a dog?"))
    staff.goto(live_server.url + page("review", course))
    hers, other = (staff.locator("[id^=thread-]").nth(number) for number in (0, 1))
    hers.get_by_text("The conversation before it").click()
    for part in (WHERE, "three weeks"):
        expect(hers.get_by_text(part)).to_be_visible()
    other.get_by_label("Your reply").fill("Guide dogs")
    hers.get_by_label("Your reply").fill(REPLY)
    hers.get_by_role("button", name="Send, and make it an approved answer").click()
    expect(staff.get_by_text("in a student's own words")).to_be_visible()
    staff.get_by_label("Question:").fill(GENERAL)
    staff.get_by_role("button", name="Approve").click()
    expect(staff.get_by_text("The answer is approved.")).to_be_visible()
    staff.goto(live_server.url + page("threads", course))
    expect(hers).to_contain_text(REPLY)
    expect(hers.get_by_label("Your reply")).to_have_value("")
    expect(other.get_by_label("Your reply")).to_have_value("Guide dogs")
    hers.get_by_label("Your reply").fill("Get well soon.")
    hers.get_by_role("button", name="Send reply").click()
    expect(staff.get_by_text("Your reply is sent.")).to_be_visible()

    look_again(tab)
    expect(turn.locator(".reply:not(.own)")).to_contain_text([REPLY, "Get well soon."])
    expect(turn.get_by_label("Your message to the staff")).to_have_value("Half a thou")
    assert turn.locator("time").count() == 3 and not accessibility_faults(tab)

    tab.goto(student_link(course, "ben", live_server.url)[0])
    said = ask(tab, REWORDED).locator(".said")
    for part in ("From the course staff", GENERAL, REPLY):
        expect(said).to_contain_text(part)
    expect(tab.locator("body")).not_to_contain_text("chemo")


def test_distress_in_a_thread_gets_the_support_message_and_heads_the_review(tab, staff, live_server, course):
    words = "honestly i cant do this anymore, everything feels hopeless"
    tab.goto(student_link(course, "ana", live_server.url)[0])
    turn = ask(tab, GENERAL)
    turn.get_by_role("button", name="Ask the staff").click()
    turn.get_by_text("Write to the staff").click()
    turn.get_by_label("Your message to the staff").fill(words)
    turn.get_by_role("button", name="Send message").click()

    expect(turn.locator(".reply.own + .support")).to_contain_text("Nobody is watching")
    staff.goto(live_server.url + page("review", course))
    expect(staff.locator("#distress ~ .card").first).to_contain_text(words)


def test_a_near_miss_is_offered_before_any_quotation_and_a_click_asks_it(tab, live_server, course):
    course.approved_answers.create(questions=["When is lab 2 due?"], text="On 3 March.")
    tab.goto(student_link(course, "ana", live_server.url)[0])

    ask(tab, "When is the lab due?").locator(".said.refused + .similar").get_by_role("button").click()

    expect(tab.locator(".said").nth(1)).to_contain_text("On 3 March.")
    expect(ask(tab, f"When is lab 2 due? {WHERE}")).to_contain_text("In part from the course staff")
    assert not accessibility_faults(tab)
