"""From a first start to a student's cited answer, through the admin alone, in Chromium."""

import json
import threading
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

from playwright.sync_api import expect

from tests.api.browsing import PATIENCE_MS, accessibility_faults, ask
from tests.api.serving import eventually, serving
from tests.support import program

SYLLABUS = b"# Syllabus\n\n## Exams\n\nThe midterm exam is on 14 October in room 204.\n\n## Labs\n\nWear goggles."
QUESTION = "When is the midterm exam?"


@contextmanager
def another_site(folder, html):
    """Under another host name than askcourse's, so that its frames are third parties."""
    folder.mkdir()
    (folder / "index.html").write_text(html)
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=folder)) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield f"http://localhost:{server.server_port}/"
        server.shutdown()


def without_third_party_cookies(browser, profile):
    """As a user would set it. Playwright's own switches would turn off the partitioning of storage."""
    (profile / "Default").mkdir(parents=True)
    (profile / "Default" / "Preferences").write_text(json.dumps({"profile": {"cookie_controls_mode": 1}}))
    path = program("chromium")
    return browser.browser_type.launch_persistent_context(profile, executable_path=path, args=["--disable-features="])


def set_up_and_share(admin, server):
    """The class link, and the HTML of its frame."""

    def step(name):
        admin.get_by_role("link", name="Dashboard").click()
        admin.get_by_role("region", name="First steps").get_by_role("link", name=name).click()

    admin.goto(server.url)
    admin.get_by_label("Username").fill("admin")
    admin.get_by_label("Password").fill(server.password)
    admin.get_by_role("button", name="Log in").click()
    admin.get_by_role("link", name="Add a course").click()
    admin.get_by_label("Code").fill("BIO200")
    admin.get_by_role("button", name="Save", exact=True).click()

    step("Add the materials")
    admin.locator("[type=file]").set_input_files({"name": "syllabus.md", "mimeType": "text/plain", "buffer": SYLLABUS})
    admin.get_by_role("button", name="Upload", exact=True).click()
    step("Set the time zone and term")
    admin.get_by_label("Time zone").select_option("Europe/Berlin")
    admin.get_by_label("First day of term").fill("2990-09-01")
    admin.get_by_label("Last day of term").fill("2990-12-20")
    admin.get_by_role("button", name="Save", exact=True).click()
    expect(admin.get_by_text("Done. Times are in Europe/Berlin.")).to_be_visible()
    eventually(lambda: admin.reload() and admin.locator(".first-steps .done").count() == 2)

    step("Try it")
    admin.get_by_label("Question", exact=True).fill(QUESTION)
    admin.get_by_label("Question", exact=True).press("Enter")
    expect(admin.locator(".answer")).to_contain_text("14 October")
    step("Share it")
    admin.get_by_role("button", name="Make the link").click()
    expect(admin.get_by_role("img", name="QR code")).to_be_visible()
    shared = [admin.get_by_role("textbox", name=name).input_value() for name in ("Class link", "your own page")]
    admin.get_by_role("link", name="Dashboard").click()
    expect(admin.get_by_role("heading", name="BIO200: dashboard")).to_be_visible()
    expect(admin.get_by_text("First steps")).to_have_count(0)
    admin.go_back()
    return shared


def reads_a_cited_answer(page):
    turn = ask(page, QUESTION)
    expect(turn).to_contain_text("14 October")
    turn.get_by_role("link", name="Syllabus").click()
    expect(page.locator("dialog mark")).to_contain_text("14 October")


def test_a_teacher_sets_up_and_shares_a_course_and_students_get_cited_answers(browser, tmp_path):
    with (
        serving(tmp_path / "home") as server,
        browser.new_context() as teacher,
        without_third_party_cookies(browser, tmp_path / "profile") as student,
    ):
        for context in (teacher, student):
            context.set_default_timeout(PATIENCE_MS)
        admin, tab, requests = teacher.new_page(), student.new_page(), []
        address, html = set_up_and_share(admin, server)
        secret = address.split("/")[-2]

        tab.on("request", lambda request: requests.append(request))
        tab.goto(address)
        reads_a_cited_answer(tab)
        assert not accessibility_faults(tab)
        assert not [request.url for request in requests if secret in request.headers.get("referer", "")]

        with another_site(tmp_path / "site", html) as site:
            tab.goto(site)
            reads_a_cited_answer(tab.frames[1])
            assert tab.frames[1].evaluate("document.hasStorageAccess()") is False
            tab.goto("about:blank")
            tab.goto(site)
            frame = tab.frames[1]
            expect(frame.locator(".turn")).to_contain_text("14 October")  # the same visitor, with no cookie

            admin.on("dialog", lambda dialog: dialog.accept())
            admin.get_by_role("button", name="Revoke the link").click()
            expect(admin.get_by_text("The link is revoked.")).to_be_visible()
            frame.get_by_label("Your question", exact=True).fill("And the labs?")
            frame.get_by_role("button", name="Ask", exact=True).click()
            expect(frame.locator("#problem")).to_contain_text("Ask your instructor")
        assert secret not in server.log.read_text()
