"""Headless Chromium, and axe-core to judge what it shows."""

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect, sync_playwright

from tests.support import program

PATIENCE_MS = 120_000  # the first question loads the models


@pytest.fixture(scope="module")
def browser():
    path = program("chromium")
    expect.set_options(timeout=PATIENCE_MS)
    with pytest.MonkeyPatch.context() as patch, sync_playwright() as playwright:
        patch.setenv("DJANGO_ALLOW_ASYNC_UNSAFE", "1")  # Playwright keeps an event loop in this thread
        yield playwright.chromium.launch(executable_path=path)


@pytest.fixture
def tab(browser, live_server):
    """A page of a new profile. The test fails if a script throws or the content security policy is broken."""
    faults = []
    with browser.new_context() as context:
        context.set_default_timeout(PATIENCE_MS)
        context.on("weberror", lambda error: faults.append(error.error))
        context.on("console", lambda message: "Content Security" in message.text and faults.append(message.text))
        yield context.new_page()
    assert not faults


def accessibility_faults(page_or_frame):
    # Preloading has axe fetch the style sheets, which only the conversation's policy would allow.
    found = Axe().run(page_or_frame, options={"resultTypes": ["violations"], "iframes": False, "preload": False})
    return [(rule["id"], [node["html"] for node in rule["nodes"]]) for rule in found.response["violations"]]


def ask(page_or_frame, question):
    """The turn, once it holds its answer."""
    turn = page_or_frame.locator(".turn").nth(page_or_frame.locator(".turn").count())
    page_or_frame.get_by_label("Your question", exact=True).fill(question)
    page_or_frame.get_by_label("Your question", exact=True).press("Enter")
    expect(turn.locator(".said")).to_be_visible()
    return turn
