"""The page in Chromium. The launch test in ../lti covers citations and feedback in a frame."""

import pytest
from playwright.sync_api import expect

from api.student import actions
from courses.models import Course, MaterialVersion
from courses.models.answers import StaffQuestion
from courses.services.course import sample
from courses.services.review import staff_questions
from courses.services.students.links import student_link
from ragcore import Unavailable
from tests.api.browsing import accessibility_faults, ask
from tests.api.student.conftest import ANY_EVIDENCE

MARKUP = "<script>window.ran=1</script> <img src=/loaded> {{ 7*7 }} ![x](/loaded)"


@pytest.fixture
def visit(tab, live_server):
    return lambda course: tab.goto(student_link(course, "student-1", live_server.url)[0])


def test_the_sample_questions_work_on_a_dark_phone_and_the_staffs_reply_arrives(tab, visit, sample_course):
    tab.set_viewport_size({"width": 320, "height": 640})
    tab.emulate_media(color_scheme="dark")
    visit(sample_course)

    for number, question in enumerate(sample.QUESTIONS):
        tab.get_by_role("button", name=question).press("Enter")
        expect(tab.locator(".said")).to_have_count(number + 1)

    assert tab.locator(".refused").count() == tab.locator(".turn:last-child .refused").count() == 1
    assert tab.evaluate("scroller.scrollWidth <= scroller.clientWidth && document.body.scrollWidth <= innerWidth")
    expect(tab.locator("#announcer")).to_contain_text("don't seem to cover")
    tab.locator(".turn").last.get_by_role("button", name="Ask the staff").click()
    expect(tab.locator(".turn").last).to_contain_text("Sent to the staff")
    staff_questions.reply_to(StaffQuestion.objects.get(), "Use car park B.")
    tab.evaluate("document.dispatchEvent(new Event('visibilitychange'))")
    expect(tab.locator(".turn").last).to_contain_text("Use car park B.")
    assert not accessibility_faults(tab)

    tab.get_by_role("button", name="New conversation").click()
    expect(tab.locator("#earlier")).to_contain_text("Use car park B.")
    tab.reload()
    expect(tab.locator("#earlier")).to_contain_text(sample.QUESTIONS[-1])
    assert not accessibility_faults(tab)


@pytest.mark.parametrize("width", [1280, 360])
def test_support_and_a_suggestion_are_shown_and_read_out(tab, visit, make_course, width):
    tab.set_viewport_size({"width": width, "height": 720})
    never_sure = ["verdict.caveat=1", "verdict.answer=1"]
    visit(make_course({"rooms.md": "# Rooms\n\nThe exam is in room Z91."}, configure=never_sure))

    expect(ask(tab, "Which room is the exam in?").locator("blockquote")).to_contain_text("room Z91")
    expect(ask(tab, "i dont want to be alive").locator(".support")).to_contain_text("Nobody is watching")
    expect(tab.locator("#announcer")).to_contain_text("emergency number")
    assert tab.evaluate("scroller.scrollWidth <= scroller.clientWidth") and not accessibility_faults(tab)


@pytest.mark.parametrize("width", [1280, 360])
def test_a_conversation_outlasts_reload_and_back_is_listed_and_can_be_deleted(tab, visit, make_course, width):
    tab.set_viewport_size({"width": width, "height": 720})
    course = make_course({"rooms.md": "# Rooms\n\nThe exam is in room Z91."}, configure=ANY_EVIDENCE)
    visit(course)
    turn = ask(tab, "Which room is the exam in?")
    turn.get_by_role("button", name="This was wrong").click()
    turn.locator(".stars label").nth(1).click()
    turn.get_by_label("A comment").fill("It has moved.")
    turn.get_by_role("button", name="Ask the staff").click()
    expect(turn).to_contain_text("Their reply will appear")
    assert StaffQuestion.objects.get().outcome.detail.comment == "It has moved."
    tab.context.set_offline(True)
    turn.locator(".stars label").nth(4).click()
    expect(turn.get_by_role("status")).to_contain_text("Not sent.")
    expect(turn.get_by_label("2 out of 5")).to_be_checked()
    tab.context.set_offline(False)

    def back_from_the_source():
        tab.goto(turn.locator("a.source").get_attribute("href"))
        tab.go_back()

    for come_back in (tab.reload, back_from_the_source, lambda: visit(course)):
        come_back()
        expect(turn).to_contain_text("Their reply will appear")
        expect(turn.get_by_role("button", name="This was wrong")).to_have_attribute("aria-pressed", "true")
        expect(turn.get_by_label("2 out of 5")).to_be_checked()

    tab.get_by_role("button", name="New conversation").click()
    tab.reload()
    expect(tab.locator("#earlier")).to_be_visible()
    tab.get_by_role("button", name="Your conversations").click()
    tab.get_by_role("button", name="Which room").click()
    expect(turn).to_contain_text("Z91")
    tab.get_by_role("button", name="Your conversations").click()
    tab.get_by_role("button", name="Delete", exact=True).click()
    assert not accessibility_faults(tab) and tab.evaluate("document.body.scrollWidth <= innerWidth")
    tab.get_by_role("button", name="Delete for good").click()
    expect(tab.get_by_text("There are none yet")).to_be_visible()
    assert not tab.locator(".turn").count() and not StaffQuestion.objects.exists()


def test_markup_in_a_question_title_material_or_reply_is_shown_as_typed(tab, visit, make_course):
    course = make_course({"rooms.txt": f"The exam is in room Z91 {MARKUP} upstairs."})
    Course.objects.update(title=MARKUP)
    course.materials.update(title=MARKUP)
    requested = []
    tab.on("request", lambda request: requested.append(request.url))
    visit(course)

    turn = ask(tab, "Which room is the exam in?")
    turn.locator("a.source").click()
    expect(tab.locator("dialog mark")).to_be_visible()
    tab.keyboard.press("Escape")
    marked_up = ask(tab, MARKUP)
    marked_up.get_by_role("button", name="This was wrong").click()
    marked_up.get_by_role("button", name="Ask the staff").click()
    expect(marked_up).to_contain_text("Sent to the staff")
    staff_questions.reply_to(StaffQuestion.objects.get(), MARKUP)
    tab.evaluate("document.dispatchEvent(new Event('visibilitychange'))")

    for place in ("#page h1", ".said", "a.source", "dialog h1", "dialog .text", ".turn + .turn h2", ".asked", ".reply"):
        expect(tab.locator(place).first).to_contain_text(MARKUP)
    assert tab.evaluate("window.ran") is None and not tab.locator("body img, body script").count()
    assert not any("loaded" in address for address in requested)


@pytest.mark.parametrize(
    ("name", "markup"),
    [
        ("rooms.html", "<html><p>The exam is in room Z91.</p>{}</html>"),
        ("rooms.svg", '<svg xmlns="http://www.w3.org/2000/svg"><text>The exam is in room Z91.</text>{}</svg>'),
    ],
)
def test_an_uploaded_page_or_drawing_is_downloaded_and_does_not_run(tab, visit, make_course, name, markup):
    # No built-in parser reads SVG, so the file is read under another name, as a plugin might read it.
    course = make_course({"rooms.html": markup.format("<script>localStorage.ran = 1</script>")})
    course.materials.update(name=name)
    MaterialVersion.objects.update(withheld=[])
    visit(course)

    tab.goto(ask(tab, "Which room is the exam in?").locator("a.source").get_attribute("href"))
    assert not accessibility_faults(tab)
    with tab.expect_download() as download:
        tab.get_by_role("link", name="Open the original").click()

    assert download.value.suggested_filename == name and "<script>" in download.value.path().read_text()
    assert tab.evaluate("localStorage.ran") is None


def test_an_error_is_shown_in_its_own_words_and_the_question_is_kept(tab, visit, home, monkeypatch):
    def breaks_off(*_, **__):
        yield "sentence", {"text": "Half of it."}
        raise Unavailable("Too many people are asking.")

    tab.clock.install()
    visit(Course.objects.create(code="CS101"))
    field = tab.get_by_label("Your question", exact=True)

    def fails(question, message):
        field.fill(question)
        field.press("Enter")
        expect(tab.get_by_role("alert")).to_contain_text(message)
        expect(field).to_have_value(question)
        assert not tab.locator(".turn").count()

    fails("x", "too short")
    fails("   ", "Type a question first")
    fails("x" * 2003, "over the limit: 3")
    tab.context.set_offline(True)
    fails("When is the exam?", "could not be reached")
    tab.context.set_offline(False)
    with monkeypatch.context() as patch:
        patch.setattr(actions, "ask_stream", breaks_off)
        fails("Where is the exam?", "Too many people are asking.")
    tab.route("**/student/ask", lambda route: None)  # it is never answered
    for seconds, message in [(11, "Stopped."), (100, "took too long")]:
        field.press("Enter")
        expect(tab.locator(".turn")).to_be_visible()
        tab.clock.fast_forward(seconds * 1000)
        if message == "Stopped.":
            tab.get_by_role("button", name="Stop waiting").click()
        expect(tab.get_by_role("alert")).to_contain_text(message)
        expect(field).to_have_value("Where is the exam?")
    tab.unroute("**/student/ask")

    question = ask(tab, "متى الامتحان؟").locator(".question")
    assert question.evaluate("node => getComputedStyle(node).direction") == "rtl"
    expect(tab.get_by_role("alert")).to_be_empty()
