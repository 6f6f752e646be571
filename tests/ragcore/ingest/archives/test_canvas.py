import json
from datetime import UTC, datetime

import pytest

from tests.ragcore.ingest.archives.packing import cartridge, fields, item, page, resource

PAGE, FILE = "wiki_content/notes.html", "web_resources/Keys/key 1.txt"
LINK = '<p>See <a href="%24IMS-CC-FILEBASE%24/Keys/key%201.txt?canvas_download=1">this</a>.</p>'
APPLICATION = "associatedcontent/imscc_xmlv1p1/learning-application-resource"
MARCH = datetime(2131, 3, 1, 9, tzinfo=UTC)


def course(notes=None, *outline, **settings):
    files = {PAGE: notes or page("Notes"), FILE: "Text"}
    files |= {f"course_settings/{stem}.xml": f"<root>{xml}</root>" for stem, xml in settings.items()}
    return cartridge([resource("page", PAGE), resource("file", FILE)], files, *outline)


def module(settings="", page_settings=""):
    items = f"<item>{fields(identifierref='page')}{page_settings}</item><item>{fields(identifierref='file')}</item>"
    return f'<module identifier="m"><title>Week 5</title>{settings}<items>{items}</items></module>'


def hiding_tab(tab, **settings):
    return fields(tab_configuration=f'[{{"id":0}},{{"id":{tab},"hidden":true}}]', **settings)


def test_a_published_course_is_shown_with_its_titles_and_modules(take):
    files = course(page("Big &amp; small", workflow_state="active"), module_meta=module(fields(locked="false")))
    report = take(files)
    assert report.shown == {PAGE, FILE}
    assert (report.entries[PAGE].title, report.entries[PAGE].reason) == ("Big & small", "")
    assert report.entries[FILE].metadata == {"module": "Week 5", "week": 5}
    assert list(report.skipped) == ["course_settings/", "“Assign to” settings"]
    assert "some students only is shown to all" in report.skipped["“Assign to” settings"]


@pytest.mark.parametrize(
    ("meta", "reason"),
    [
        ({"workflow_state": "unpublished"}, "unpublished"),
        ({"workflow_state": "unpublished", "publish_at": "2001-01-01T00:00:00Z"}, "unpublished"),
        ({"workflow_state": "a new state"}, "unpublished"),
        ({"hide_from_students": "true"}, "hidden from students"),
        ({"module_locked": "true"}, "locked module"),
        ({"only_visible_to_overrides": "true"}, "some students"),
        ({"assignment_identifier": "a1"}, "mastery path"),
        ({"unlock_at": "next week"}, "cannot be read"),
    ],
)
def test_restricted_pages_are_withheld(take, meta, reason):
    assert reason in take(course(page("Notes", **meta))).withheld[PAGE]


@pytest.mark.parametrize("time", ["2131-03-01T09:00:00", "2131-03-01 09:00:00 UTC", "2131-03-01 02:00:00 -0700"])
def test_a_scheduled_page_has_its_release_time(take, time):
    entry = take(course(page("Notes", workflow_state="unpublished", publish_at=time))).entries[PAGE]
    assert (entry.staff_only, entry.release_at) == (False, MARCH)


@pytest.mark.parametrize("flag", ["locked", "hidden"])
@pytest.mark.parametrize(
    "holder", ['<files><file identifier="file">{}</file></files>', '<folders><folder path="Keys">{}</folder></folders>']
)
def test_locked_files_and_folders_are_withheld(take, holder, flag):
    report = take(course(files_meta=holder.format(fields(**{flag: "true"}))))
    assert report.shown == {PAGE}
    assert flag in report.withheld[FILE]


def test_the_latest_release_and_the_earliest_lock_hold(take):
    dates = fields(unlock_at="2131-02-01T00:00:00", lock_at="2131-05-01T00:00:00")
    files_meta = (
        f'<files><file identifier="file">{dates}</file></files><folders><folder path="Keys">'
        f'{fields(lock_at="2131-06-01T00:00:00")}</folder><folder path="Key">{fields(locked="true")}</folder></folders>'
    )
    entry = take(course(files_meta=files_meta, module_meta=module(fields(unlock_at="2131-03-01T09:00:00")))).entries[
        FILE
    ]
    assert (entry.staff_only, entry.release_at, entry.withdraw_at) == (False, MARCH, datetime(2131, 5, 1, tzinfo=UTC))


@pytest.mark.parametrize(
    ("modules", "shown"),
    [
        (module(fields(workflow_state="unpublished")), set()),
        (module("<prerequisites><prerequisite/></prerequisites>"), set()),
        (module(fields(require_sequential_progress="true")), {PAGE}),
        (module(page_settings=fields(workflow_state="unpublished")), {FILE}),
        (module() + module(fields(locked="true")), set()),
    ],
    ids=["unpublished", "prerequisite", "in sequence", "unpublished item", "in two modules"],
)
def test_modules_restrict_their_items(take, modules, shown):
    report = take(course(module_meta=modules))
    assert (report.shown, set(report.withheld)) == (shown, {PAGE, FILE} - shown)


@pytest.mark.parametrize(
    ("notes", "files_tab_hidden", "is_shown"),
    [
        (page("Notes"), False, True),
        (page("Notes"), True, False),
        (page("Notes", LINK), True, True),
        (page("Notes", LINK.replace("%20", "+")), True, True),
        (page("Notes", '<iframe src="$IMS-CC-FILEBASE$/Keys/key%201.txt"></iframe>'), True, True),
        (page("Notes", LINK, workflow_state="unpublished"), False, False),
    ],
    ids=["files tab", "no way in", "link", "link with plus", "embedded", "link on an unpublished page"],
)
def test_a_file_in_no_module_is_shown_if_students_have_a_way_to_it(take, notes, files_tab_hidden, is_shown):
    report = take(course(notes, course_settings=hiding_tab(11 if files_tab_hidden else 8)))
    assert report.entries[FILE].staff_only != is_shown


def test_a_file_is_released_with_the_page_that_links_to_it(take):
    assert take(course(page("Notes", LINK, unlock_at="2131-03-01T09:00:00"))).entries[FILE].release_at == MARCH


def test_a_file_in_a_module_needs_no_files_tab(take):
    assert FILE in take(course(None, item("Unit", item("Key", ref="file")), course_settings=hiding_tab(11))).shown


@pytest.mark.parametrize(
    ("settings", "is_shown"), [("", True), (hiding_tab(1), False), (hiding_tab(1, default_view="syllabus"), True)]
)
def test_the_syllabus_is_shown_unless_its_tab_is_hidden(take, settings, is_shown):
    name = "course_settings/syllabus.html"
    files = {name: page("Syllabus"), "course_settings/course_settings.xml": f"<course>{settings}</course>"}
    assert take(cartridge([resource("r", name, kind=APPLICATION)], files)).entries[name].staff_only != is_shown


def test_unreadable_settings_withhold_everything(take):
    report = take(course(files_meta="<files><file"))
    assert set(report.withheld) == {PAGE, FILE}
    assert "files_meta.xml cannot be read" in report.failed["course_settings"]


def assignment(version, **settings):
    canvas_part = f"<assignment>{fields(title='Essay', **settings)}</assignment>"
    if version == "1.1":
        files = {"a/essay.html": page("Assignment: Essay", "<p>Write.</p>"), "a/assignment_settings.xml": canvas_part}
        return cartridge([resource("a", *files, kind=APPLICATION)], files)
    descriptor = f"{fields(title='Essay', text='<p>Write.</p>')}<extensions>{canvas_part}</extensions>"
    files = {"a/assignment.xml": f"<assignment>{descriptor}</assignment>"}
    return cartridge([resource("a", *files, kind="assignment_xmlv1p0")], files)


@pytest.mark.parametrize("version", ["1.1", "1.3"])
def test_assignments_follow_their_settings(take, version):
    name = "assignments/Essay.html"
    report = take(assignment(version, workflow_state="published", unlock_at="2131-03-01T09:00:00", lock_at=""))
    assert (report.shown, report.entries[name].release_at) == ({name}, MARCH)
    assert "<p>Write.</p>" in report.text(name)
    closed = take(assignment(version, lock_at="2001-03-01T09:00:00")).entries[name]
    assert (closed.staff_only, closed.withdraw_at) == (False, None)
    assert name in take(assignment(version, workflow_state="unpublished")).withheld
    assert name in take(assignment(version, only_visible_to_overrides="true")).withheld
    assert "quiz" in take(assignment(version, submission_types="online_quiz")).skipped["Essay"]


def with_block_page(content=None, encode=json.dumps, **meta):
    nodes = {
        "ROOT": {"props": {"layout": "wide"}, "nodes": ["b", "gone"], "linkedNodes": {"inner": "a"}},
        "a": {"props": {"text": LINK}},
        "b": {"props": {"text": "Labs", "level": "h2"}},
        "gone": {"props": {"text": "SECRET"}, "hidden": True},
    }
    meta = {"workflow_state": "active", "module_locked": False, "lock_at": None} | meta
    content = content or json.dumps({"title": "Notes", "meta": meta, "block_editor": {"blocks": encode(nodes)}})
    files = {"wiki_content/notes.json": content, FILE: "Text"}
    return cartridge([resource("page", "wiki_content/notes.json"), resource("file", FILE)], files)


@pytest.mark.parametrize("encode", [json.dumps, dict])
def test_a_block_editor_page_is_read_as_its_text(take, encode):
    report = take(with_block_page(encode=encode))
    assert (report.shown, report.entries[PAGE].title) == ({PAGE, FILE}, "Notes")
    assert f"<h2>Labs</h2>\n<div>{LINK}</div>" in report.text(PAGE)
    assert not report.holds("SECRET") and not report.holds("workflow_state")


def test_a_block_editor_page_keeps_its_restrictions(take):
    for meta in ({"workflow_state": "unpublished"}, {"module_locked": True}, {"assignment_identifier": "a1"}):
        assert set(take(with_block_page(**meta)).withheld) == {PAGE, FILE}
    report = take(with_block_page(unlock_at="2131-03-01T09:00:00Z"))
    assert [entry.release_at for entry in report.entries.values()] == [MARCH, MARCH]


@pytest.mark.parametrize("content", ['{"title": "SECRET"}', '{"meta": {}, "block_editor": "SECRET"}', "SECRET"])
def test_a_block_editor_page_of_another_shape_fails_alone(take, content):
    report = take(with_block_page(content))
    assert "cannot be read" in report.failed["wiki_content/notes.json"]
    assert report.shown == {FILE} and not report.holds("SECRET")


@pytest.mark.parametrize(
    ("home", "shown"), [("wiki", "module linked further front"), ("modules", "module linked further")]
)
def test_with_the_pages_tab_hidden_a_page_needs_a_way_to_it(take, home, shown):
    def linking(*targets, **meta):
        return page(
            "A", "Text" + "".join(f'<a href="$WIKI_REFERENCE$/pages/{to}?a=1">Go</a>' for to in targets), **meta
        )

    pages = {
        "module": linking("linked", "draft"),
        "linked": linking("id-further", unlock_at="2131-03-01T09:00:00"),
        "further": linking("linked"),
        "front": linking(front_page="true"),
        "draft": linking("behind-draft", workflow_state="unpublished"),
        "behind-draft": linking(),
        "orphan": page("A", LINK + '<a href="%24WIKI_REFERENCE%24/pages/orphan">Top</a>'),
    }
    files = {f"wiki_content/{name}.html": markup for name, markup in pages.items()} | {FILE: "Text"}
    resources = [resource(f"id-{name}", path) for name, path in zip([*pages, "file"], files, strict=True)]
    files["course_settings/course_settings.xml"] = f"<root>{hiding_tab(2, default_view=home)}</root>"
    report = take(cartridge(resources, files, item("Unit", item("A", ref="id-module"))))
    assert report.shown == {f"wiki_content/{name}.html" for name in shown.split()}
    assert report.entries["wiki_content/further.html"].release_at == MARCH
    assert "Pages tab is hidden" in report.withheld["wiki_content/orphan.html"]


@pytest.mark.parametrize(
    "holder", ['<files><file identifier="file">{}</file></files>', '<folders><folder path="Keys">{}</folder></folders>']
)
@pytest.mark.parametrize(
    ("notes", "flag", "is_shown"),
    [
        (page("Notes", LINK), "hidden", True),
        (page("Notes", LINK), "locked", False),
        (page("Notes", LINK, workflow_state="unpublished"), "hidden", False),
        (page("Notes", f"Text<!-- {LINK} -->"), "hidden", False),
        (page("Notes", f'Text<div style="display: none">{LINK}</div>'), "hidden", False),
        (page("Notes", LINK.replace(">this<", "><")), "hidden", False),
    ],
    ids=["link", "locked", "unpublished page", "comment", "hidden link", "empty link"],
)
def test_a_link_only_file_is_shown_where_a_visible_page_links_to_it(take, holder, notes, flag, is_shown):
    assert (FILE in take(course(notes, files_meta=holder.format(fields(**{flag: "true"})))).shown) is is_shown
