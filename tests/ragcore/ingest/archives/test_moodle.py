import json
from datetime import UTC, datetime

import pytest

from ragcore import ParseError
from tests.ragcore.ingest.archives.packing import Moodle, fields, tarred, zipped

MARCH, APRIL = datetime(2131, 3, 1, tzinfo=UTC), datetime(2131, 4, 1, tzinfo=UTC)
FROM_MARCH = {"type": "date", "d": ">=", "t": int(MARCH.timestamp())}
UNTIL_APRIL = {"type": "date", "d": "<", "t": int(APRIL.timestamp())}


def rules(*conditions, op="&"):
    return json.dumps({"op": op, "c": conditions})


@pytest.fixture
def backup():
    backup = Moodle()
    backup.section("Start")
    return backup


@pytest.mark.parametrize("pack", [tarred, zipped])
def test_texts_and_files_keep_their_titles_and_weeks(take, pack):
    backup = Moodle(format="weeks", fullname="Chemistry", summary="<p>About</p>")
    backup.section(summary="<p>Welcome</p>")
    backup.activity("label", "Note", intro="a < b", introformat=2)
    backup.section()
    backup.activity("page", "Acids/bases", content="# Acids", contentformat=4)
    backup.activity("url", "Site", {"showdescription": 1}, intro="Read it.", externalurl="https://example.org/")
    backup.file("mod_resource", "content", backup.activity("resource", "Slides"), "l1.txt", "Same")
    backup.file("mod_folder", "content", backup.activity("folder", "Labs"), "lab.txt", "Same")
    report = take(pack(backup.files()), "course.mbz")
    week = {"module": "Week 1", "week": 1}
    assert {name: (entry.title, entry.metadata) for name, entry in report.entries.items()} == {
        "Course summary.html": ("Chemistry", {}),
        "General/Summary.html": ("General", {"module": "General"}),
        "General/Note.html": ("Note", {"module": "General"}),
        "Week 1/Acids-bases.md": ("Acids/bases", week),
        "Week 1/Site.html": ("Site", week),
        "Week 1/l1.txt": ("Slides", week),
        "Week 1/Labs/lab.txt": ("", week),
    }
    assert not report.withheld | report.failed
    assert "a &lt; b" in report.text("General/Note.html")
    assert len({entry.path for entry in report.entries.values()}) == len(report.entries)


@pytest.mark.parametrize(
    "settings",
    [
        {"visible": 0},
        {"visible": ""},
        {"visibleoncoursepage": 0},
        {"groupmembersonly": 1},
        {"availability": rules({"type": "group", "id": 3})},
        {"availability": rules(FROM_MARCH, {"type": "completion", "cm": 1, "e": 1})},
        {"availability": rules(FROM_MARCH, UNTIL_APRIL, op="|")},
        {"availability": rules(FROM_MARCH, op="!&")},
        {"availability": rules(FROM_MARCH | {"t": 10**30})},
        {"availability": '{"op":'},
    ],
    ids=str,
)
def test_hidden_and_conditional_activities_and_sections_are_withheld(take, backup, settings):
    backup.activity("page", "Open", {"availability": rules()}, content="Text")
    backup.activity("page", "Key", settings, content="Text")
    backup.section("Later", summary="Text", **settings)
    backup.file("mod_resource", "content", backup.activity("resource", "Slides"), "slides.txt")
    report = take(backup.files())
    assert report.shown == {"Start/Open.html"}
    assert set(report.withheld) == {"Start/Key.html", "Later/Summary.html", "Later/slides.txt"}


def test_dates_of_the_section_and_the_activity_both_hold(take, backup):
    backup.section("Later", availabilityjson=rules(FROM_MARCH))
    backup.activity("page", "Notes", {"availability": rules({"op": "|", "c": [UNTIL_APRIL]})}, content="Text")
    [entry] = take(backup.files()).entries.values()
    assert (entry.staff_only, entry.release_at, entry.withdraw_at) == (False, MARCH, APRIL)


@pytest.mark.parametrize(("always_shown", "release"), [(0, MARCH), (1, None)])
def test_an_assignment_may_keep_its_description_until_it_opens(take, backup, always_shown, release):
    settings = {"alwaysshowdescription": always_shown, "allowsubmissionsfromdate": FROM_MARCH["t"]}
    backup.file(
        "mod_assign", "introattachment", backup.activity("assign", "Essay", intro="Write.", **settings), "a.txt"
    )
    releases = {name: entry.release_at for name, entry in take(backup.files()).entries.items()}
    assert releases == {"Start/Essay.html": release, "Start/Essay/a.txt": release}


def test_sections_inherit_from_those_that_hold_them(take, backup):
    hidden = backup.section("Hidden", visible=0)
    holder = backup.activity("subsection", "Inner")
    backup.section("Inner", summary="Text", component="mod_subsection", itemid=holder)
    parent = f"<course_format_options>{fields(name='parent', value=hidden)}</course_format_options>"
    backup.section("Flexible", parent, summary="Text")
    report = take(backup.files())
    assert set(report.withheld) == set(report.entries) == {"Hidden/Inner/Summary.html", "Hidden/Flexible/Summary.html"}


def test_sections_beyond_the_last_shown_are_withheld(take):
    backup = Moodle(numsections=1)
    for name in "ABC":
        backup.section(name, summary="Text")
    assert list(take(backup.files()).withheld) == ["C/Summary.html"]


def test_a_permission_that_keeps_a_role_out_withholds(take, backup):
    folder = f"activities/page_{backup.activity('page', 'Key', content='Text')}"
    override = f"<override>{fields(capability='mod/page:view', permission=-1000)}</override>"
    files = backup.files() | {f"{folder}/roles.xml": f"<roles><role_overrides>{override}</role_overrides></roles>"}
    assert list(take(files).withheld) == ["Start/Key.html"]


def test_a_hidden_chapter_hides_its_subchapters(take, backup):
    chapters = "".join(
        f"<chapter>{fields(pagenum=number, title=title, hidden=hidden, subchapter=sub, content='Text')}</chapter>"
        for number, title, hidden, sub in [(10, "Next", 0, 0), (8, "Keys", 1, 0), (9, "Key 1", 0, 1)]
    )
    backup.activity("book", "Book", inner=f"<chapters>{chapters}</chapters>")
    report = take(backup.files())
    assert report.shown == {"Start/Book/Next.html"}
    assert set(report.withheld) == {"Start/Book/Keys.html", "Start/Book/Keys/Key 1.html"}


def test_files_that_students_have_no_link_to_are_withheld(take, backup):
    notes = backup.activity("page", "Notes", content='<a href="@@PLUGINFILE@@/Q%26A%20%C3%A9.txt?time=1">Task</a>')
    backup.file("mod_page", "content", notes, "Q&A é.txt")
    backup.file("mod_page", "content", notes, "key.txt")
    slides = backup.activity("resource", "Slides")
    backup.file("mod_resource", "content", slides, "old.txt", sortorder=0)
    backup.file("mod_resource", "content", slides, "new.txt", sortorder=1)
    site = backup.activity("resource", "Site")
    backup.file("mod_resource", "content", site, "index.html", sortorder=1)
    backup.file("mod_resource", "content", site, "more.html", sortorder=0)
    report = take(backup.files())
    assert set(report.withheld) == {"Start/Notes/key.txt", "Start/Slides/old.txt"}
    assert {"Start/Notes/Q&A é.txt", "Start/new.txt", "Start/Site/index.html", "Start/Site/more.html"} < report.shown


def test_answers_and_students_data_are_neither_imported_nor_named(take, backup):
    for kind in ("quiz", "lesson", "forum", "glossary", "wiki"):
        backup.activity(kind, kind, intro="SECRET")
    work = f"<submissions><submission>{fields(onlinetext='SECRET')}</submission></submissions>"
    essay = backup.activity("assign", "Essay", inner=work, intro="Write.")
    backup.file("assignsubmission_file", "submission_files", essay, "SECRET.txt", "SECRET")
    backup.activity("page", "Notes", intro="SECRET, as descriptions are not displayed", content="Text")
    report = take(backup.files() | dict.fromkeys(["users.xml", "questions.xml"], "<all>SECRET</all>"))
    assert set(report.entries) == {"Start/Essay.html", "Start/Notes.html"}
    assert not report.holds("SECRET")
    assert set(report.skipped) == {
        *("Start/quiz", "Start/lesson", "Start/forum", "Start/glossary", "Start/wiki"),
        *("files", "users.xml", "questions.xml"),
    }


def test_what_cannot_be_read_is_reported_and_what_depends_on_it_is_withheld(take, backup):
    broken = backup.activity("page", "Broken", content="Text")
    backup.activity("resource", "No file")
    section = backup.section("Later")
    backup.activity("page", "Notes", content="Text")
    damage = dict.fromkeys([f"activities/page_{broken}/module.xml", f"sections/section_{section}/section.xml"], "<")
    report = take(backup.files() | damage)
    assert set(report.failed) == {"Start/Broken", "Start/No file", "Later"}
    assert list(report.withheld) == list(report.entries) == ["Notes.html"]


@pytest.mark.parametrize(
    ("member", "cause"), [("moodle.xml", r"Moodle 1\.9"), ("activities/page_1/module.xml", "no moodle_backup.xml")]
)
def test_a_backup_that_cannot_be_understood_is_not_taken_as_loose_files(take, member, cause):
    with pytest.raises(ParseError, match=cause):
        take({member: "<xml/>", "users.xml": "<users/>"})
