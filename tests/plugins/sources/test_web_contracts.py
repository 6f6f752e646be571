"""tests/courses/services/sources runs these two end to end."""

import pytest

from plugins.sources.calendar import CalendarSource
from plugins.sources.web_links import Scope, links_in
from plugins.sources.website import WebsiteSource
from ragcore.testing import SourceContract
from tests.plugins.sources.site import calendar, page


class TestWebsite(SourceContract):
    component = WebsiteSource

    def holding(self, text):
        return self.serving({"/cs/": page("Welcome", "exam").encode(), "/cs/exam": page(text).encode()})


class TestCalendar(SourceContract):
    component = CalendarSource

    def holding(self, text):
        return self.serving({"/feed.ics": calendar(f"UID:1; DTSTART:20270316T140000; SUMMARY:{text}").encode()})


@pytest.mark.parametrize("home", ["/cs101", "/cs101/", "/cs101/index.html", "/cs101/index.php?page=1"])
def test_what_lies_below_an_address(home):
    scope = Scope.of(f"https://a.example{home}")
    paths = ["/cs101", "/cs101/a/b.pdf", "/cs101/?p=2", "/cs1010/", "/", "/cs101/%2e%2e/staff/", ".evil.example/cs101/"]
    assert [path for path in paths if f"https://a.example{path}" in scope] == paths[:3]


def test_only_links_that_a_visitor_can_follow_to_text_count():
    html = """<base href="/cs/"><meta http-equiv="Refresh" content="0; URL='moved'">
    <a href="week 1.pdf#p2">a</a> <a href="week%201.pdf">b</a> <iframe src="frame.html"></iframe>
    <!-- <a href="comment.pdf">c</a> --> <p hidden><a href="key.pdf">d</a></p> <a style="DISPLAY: none" href="k2">e</a>
    <a href="a.png">f</a> <a href="?C=N;O=D">g</a> <a href="mailto:a@a.example">h</a> <a href="//[">i</a>"""
    links, _ = links_in(html.encode(), "https://a.example/cs/deep/")
    assert [link.removeprefix("https://a.example/cs/") for link in links] == ["moved", "week%201.pdf", "frame.html"]
