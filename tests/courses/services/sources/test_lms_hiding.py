"""Every way that Canvas and Moodle have of hiding something, in one course of each, and no student sees any.

A case gets the LMS and a word of its own, which it puts into whatever it hides.
"""

import json
import re

import pytest

from courses import access
from tests.plugins.sources.lms.canvas_server import OWN_TOKEN, UNAUTHORIZED, Canvas
from tests.plugins.sources.lms.moodle_server import STUDENT, TEACHER, Moodle, restriction

PAST, FUTURE = "2001-01-01T00:00:00Z", "2131-01-01T00:00:00Z"
SECTION, ONE_STUDENT = {"course_section_id": 3}, {"student_ids": [9], "students": [{"id": 9, "name": "secretname"}]}


def only_for(override):
    return {"only_visible_to_overrides": True, "overrides": [override]}


def for_each(makers, ways):
    return {
        f"{kind} {way}": lambda lms, word, make=make, hide=hide: hide(lms, word, make)
        for kind, make in makers.items()
        for way, hide in ways.items()
    }


def having(**settings):
    return lambda lms, word, make: make(lms, word, **settings)


def in_module(**settings):
    return lambda c, word, make: c.module(word, make(c, word), **settings)


def in_folder(**settings):
    return lambda c, word: c.file(f"{word}.txt", word, c.folder("Inner", c.folder(word, **settings)))


def linked_from(make):
    return lambda c, word: make(c, c.file(f"{word}.txt", word))


def canvas_page(c, word, unlock_at=None, lock_at=None, **settings):
    return c.page(word, word, {"unlock_at": unlock_at, "lock_at": lock_at}, **settings)


def unsaid(c, word, make):
    record = make(c, word, overrides=[SECTION])
    c.fail(f"/{record['url'] if 'page_id' in record else record['id']}/date_details", UNAUTHORIZED)


def second_in_a_sequence(c, word, make):
    first = c.page(f"First {word[6:]}", "Open")
    c.module("In order", first, make(c, word), required=[first], require_sequential_progress=True)


WORK = {
    "page": canvas_page,
    "assignment": lambda c, word, **more: c.assignment(word, word, due_at=FUTURE, **more),
    "quiz": lambda c, word, **more: c.assignment(word, due_at=FUTURE, quiz_id=int(word[6:]) + 1, **more),
    "discussion": lambda c, word, **more: c.assignment(
        word, due_at=FUTURE, discussion_topic={"id": int(word[6:]) + 1}, **more
    ),
}
FILE = {"file": lambda c, word, **more: c.file(f"{word}.txt", word, **more)}
CANVAS = {
    **for_each(WORK, {"unpublished": having(published=False)}),
    **for_each(
        WORK | FILE,
        {
            "not yet unlocked": having(unlock_at=FUTURE),
            "for a section": having(**only_for(SECTION)),
            "for a group": having(**only_for({"group_id": 4})),
            "for a student": having(**only_for(ONE_STUDENT)),
            "for a mastery path": having(**only_for({"noop_id": 1})),
            "unassigned from a student": having(overrides=[ONE_STUDENT | {"unassign_item": True}]),
            "later for a section, on the next page": having(
                overrides=[*[ONE_STUDENT] * 3, SECTION | {"unlock_at": FUTURE}]
            ),
            "open for a section only": having(unlock_at=FUTURE, overrides=[SECTION | {"unlock_at": None}]),
            "later for everyone else": having(**only_for({"course_id": 7, "unlock_at": FUTURE})),
            "whose audience Canvas will not tell": unsaid,
            "in an unpublished module": in_module(published=False),
            "in a locked module": in_module(unlock_at=FUTURE),
            "in a module with prerequisites": in_module(prerequisite_module_ids=[1]),
            "in a section's module": in_module(overrides=[SECTION]),
            "unpublished in its module": lambda c, w, make: c.module("Open", one := make(c, w), unpublished=[one]),
            "second in a sequence": second_in_a_sequence,
            "in two closed modules": lambda c, w, make: (
                c.module(w, one := make(c, w), unlock_at=FUTURE),
                c.module(w, one, published=False),
            ),
            "in a large locked module": lambda c, w, make: c.module(w, *[make(c, w)] * 4, unlock_at=FUTURE),
            "locked in an open module": lambda c, w, make: c.module("Open", make(c, w, unlock_at=FUTURE)),
        },
    ),
    **for_each(
        {"page": canvas_page} | FILE,
        {"locked again": having(lock_at=PAST), "closed for a section": having(overrides=[SECTION | {"lock_at": PAST}])},
    ),
    "page scheduled": lambda c, w: c.page(w, w, published=False, publish_at=FUTURE),
    "page in a mastery path": lambda c, w: c.page(w, w, assignment={"id": 1}),
    "page's hidden block": lambda c, w: c.page("Blocks", {"ROOT": {"hidden": True, "props": {"text": w}}}),
    "quiz's text": lambda c, w: c.assignment("Quiz", w, due_at=FUTURE, submission_types=["online_quiz"]),
    "new quiz's text": lambda c, w: c.assignment("Quiz", w, due_at=FUTURE, is_quiz_lti_assignment=True),
    "file unpublished": lambda c, w: c.file(f"{w}.txt", w, locked=True),
    "file only with a link": lambda c, w: c.file(f"{w}.txt", w, hidden=True),
    "file with no address": lambda c, w: c.file(f"{w}.txt", w, url=""),
    "file in an unlisted folder": lambda c, w: c.file(f"{w}.txt", w, folder_id=1),
    "folder unpublished": in_folder(locked=True),
    "folder only with a link": in_folder(hidden=True),
    "folder not yet unlocked": in_folder(unlock_at=FUTURE),
    "folder locked again": in_folder(lock_at=PAST),
    "file of an unpublished page": linked_from(lambda c, file: c.page("Draft", c.link(file), published=False)),
    "file of a page with no text": linked_from(lambda c, file: c.page("Bare", c.link(file, "<img>"), published=False)),
    "file of a locked assignment": linked_from(lambda c, file: c.assignment("Exam", c.link(file), unlock_at=FUTURE)),
    "file behind an empty link": linked_from(lambda c, file: c.page("Emptied", "Open" + c.link(file, ""))),
    "file behind a hidden link": linked_from(lambda c, file: c.page("Unseen", f"Open<p hidden>{c.link(file)}</p>")),
    "file of a section's announcement": linked_from(
        lambda c, file: c.announcement("Note", "Text", is_section_specific=True, attachments=[{"id": file["id"]}])
    ),
    "announcement delayed": lambda c, w: c.announcement(w, w, _is_posted=False, delayed_post_at=FUTURE),
    "announcement delayed after it was posted": lambda c, w: c.announcement(w, w, delayed_post_at=FUTURE),
    "announcement still waiting after its time": lambda c, w: c.announcement(
        w, w, _is_posted=False, delayed_post_at=PAST
    ),
    "announcement waiting with no time": lambda c, w: c.announcement(w, w, _is_posted=False, posted_at=None),
    "announcement expired": lambda c, w: c.announcement(w, w, lock_at=PAST),
    "announcement for a section": lambda c, w: c.announcement(w, w, is_section_specific=True),
    "event with a time for each section": lambda c, w: c.event(w, w, hidden=True, child_events=[{"title": w}]),
    "event of a section": lambda c, w: c.event(w, w, context_code="course_section_3"),
    "appointment": lambda c, w: c.event(w, w, appointment_group_id=5),
}
CANVAS_WITH_TABS_HIDDEN = {
    "syllabus": lambda c, w: c.course.update(_syllabus_body=w),
    "page": lambda c, w: c.page(w, w),
    "front page that is not the home page": lambda c, w: c.page(w, w, front_page=True),
    "file": lambda c, w: c.file(f"{w}.txt", w),
    "page linked from a hidden one": lambda c, w: c.page("Lost", c.link(c.page(w, w))),
    "module": lambda c, w: c.module(w, c.page(w, w)),
}

FROM, UNTIL = {"type": "date", "d": ">=", "t": 5 * 10**9}, {"type": "date", "d": "<", "t": 10**9}
FAILED = {
    "not yet open": restriction(FROM),
    "not yet open, and not shown": restriction(FROM, greyed_out=False),
    "closed": restriction(UNTIL),
    "open on either of two dates": restriction(FROM, restriction(UNTIL), op="|"),
    **{f"by {kind}": restriction({"type": kind}) for kind in ("group", "grade", "completion", "profile", "plugin")},
}
ACTIVITIES = {
    "page": lambda m, w, **more: m.page(w, w, description=w, **more),
    "file": lambda m, w, **more: m.resource(w, f"{w}.txt", w, **more),
    "label": lambda m, w, **more: m.activity("label", w, description=w, **more),
    "book": lambda m, w, **more: m.book(w, (w, w, 0, 0), **more),
    "assignment": lambda m, w, **more: m.assignment(w, w, more, duedate=FROM["t"]),
    "announcements": lambda m, w, **more: m.forum(w, m.discussion(w, w), **more),
    "quiz": lambda m, w, **more: m.event(w, w, m.activity("quiz", w, **more)),
}


def inside(kind, **settings):
    return lambda m, word, make: (getattr(m, kind)(word, word, **settings), make(m, word))


def announced(**settings):
    return lambda m, w: m.forum("News", m.discussion(w, w, attachments=[m.file(f"{w}.txt", w)], **settings))


MOODLE = {
    **for_each(
        ACTIVITIES,
        {
            "hidden": having(visible=0),
            "in stealth": having(visibleoncoursepage=0),
            **{way: having(availability=rule) for way, rule in FAILED.items()},
            "in a hidden section": inside("section", visible=0),
            "in a restricted section": inside("section", availability=FAILED["by group"]),
            "beyond the last section": inside("section", hiddenbynumsections=1),
            "in a hidden subsection": inside("subsection", visible=0),
            "in a restricted subsection": inside("subsection", availability=FAILED["not yet open"]),
        },
    ),
    "chapter hidden": lambda m, w: m.book("Book", ("One", "Open", 0, 0), (w, w, 0, 1)),
    "subchapter hidden": lambda m, w: m.book("Book", ("One", "Open", 0, 0), (w, w, 1, 1)),
    "subchapter of a hidden first chapter": lambda m, w: m.book("Book", (w, w, 0, 1), (w, w, 1, 0)),
    "description not yet released": lambda m, w: m.assignment(
        "Essay", w, introattachments=[m.file("a.txt", w)], allowsubmissionsfromdate=FROM["t"], _alwaysshowdescription=0
    ),
    "attachment while submitting": lambda m, w: m.assignment(
        "Exam", "Open", introattachments=[m.file(f"{w}.txt", w)], submissionattachments=1
    ),
    "file that its page no longer links to": lambda m, w: m.page("Notes", "Open", m.file(f"{w}.txt", w)),
    **{
        f"file behind {way}": lambda m, w, link=link: m.page("Notes", f"Open{link.format(w)}", m.file(f"{w}.txt", w))
        for way, link in {
            "an empty link": '<a href="{}.txt"></a>',
            "a hidden link": '<a hidden href="{}.txt">Key</a>',
            "a link in a comment": '<!-- <a href="{}.txt">Key</a> -->',
        }.items()
    },
    "stealth activity of a subsection": lambda m, w: (m.subsection("More"), m.page(w, w, visibleoncoursepage=0)),
    "file that is not the main one": lambda m, w: m.resource("Slides", "new.txt", "Open", m.file("old.txt", w)),
    "announcement timed": announced(timestart=FROM["t"]),
    "announcement expired": announced(timeend=UNTIL["t"]),
    "announcement for a group": announced(groupid=4),
    "discussion": lambda m, w: m.forum("Help", m.discussion(w, w), type="general"),
    "event of the site": lambda m, w: m.event(w, w, courseid=1, eventtype="site"),
    "a group's own deadline": lambda m, w: m.event(w, w, m.activity("quiz", w), groupid=4),
    "event hidden": lambda m, w: m.event(w, w, visible=0),
    "event of a group": lambda m, w: m.event(w, w, groupid=4, eventtype="group"),
    "event of the account": lambda m, w: m.event(w, w, courseid=0, eventtype="user"),
}
# The student's account meets these, and only a teacher's token is told of them.
MOODLE_WITH_A_TEACHERS_TOKEN = for_each(
    ACTIVITIES,
    {f"for all but a group ({op})": having(availability=restriction({"type": "group"}, op=op)) for op in ("!&", "!|")}
    | {
        "in a subsection for all but a group": inside(
            "subsection", availability=restriction({"type": "group"}, op="!&")
        )
    },
)


@pytest.fixture
def leaks(course, command, monkeypatch):
    """Syncs, checks that students get the control, and names the cases whose word reaches them anywhere."""

    def after_a_sync(lms, kind, token, cases):
        monkeypatch.setenv("ASKCOURSE_SOURCE_TOKEN", token)
        assert command("source", course.code, "add", kind, lms.address).status == 0
        assert (ran := command("sync", course.code)).status == 0, ran.err
        shown = access.visible_materials(access.Caller()).values_list("name", "title", "metadata", "current__document")
        asked = [
            command("ask", course.code, one, "--json", "--explain").out for one in ("secret0", "Where is the exam?")
        ]
        assert "room Z91" in json.loads(asked[1])["answer"]
        words = set(re.findall(r"secret\w+", f"{list(shown)} {json.loads(asked[0])['ranked']} {asked[1]}"))
        return [*(name for number, name in enumerate(cases) if f"secret{number}" in words), *words]

    return after_a_sync


CONTROL = "The exam is in room Z91."


@pytest.mark.parametrize("cases", [CANVAS, CANVAS_WITH_TABS_HIDDEN], ids=["items", "tabs"])
def test_no_student_sees_what_canvas_hides(leaks, cases):
    with Canvas() as canvas:
        canvas.most_per_page, canvas.differentiated_files = 3, True
        if cases is CANVAS_WITH_TABS_HIDDEN:
            canvas.hidden_tabs, canvas.course["default_view"] = {"syllabus", "pages", "files", "modules"}, "feed"
        canvas.announcement("Exam", CONTROL)
        for number, hide in enumerate(cases.values()):
            hide(canvas, f"secret{number}")
        assert leaks(canvas, "canvas", OWN_TOKEN, cases) == []


@pytest.mark.parametrize(
    ("cases", "token"), [(MOODLE, STUDENT), (MOODLE_WITH_A_TEACHERS_TOKEN, f"{STUDENT} {TEACHER}")], ids=["one", "two"]
)
def test_no_student_sees_what_moodle_hides(leaks, cases, token):
    with Moodle() as moodle:
        moodle.page("Exam", CONTROL)
        for number, hide in enumerate(cases.values()):
            moodle.section(f"Topic {number}")
            hide(moodle, f"secret{number}")
        assert leaks(moodle, "moodle", token, cases) == []
