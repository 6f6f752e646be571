import pytest

from ragcore import ParseError
from tests.ragcore.ingest.archives.packing import cartridge, item, page, resource, zipped

ASSIGNMENT = "assignment_xmlv1p0"


def for_roles(*roles):
    marks = "".join(f"<intendedEndUserRole><value>{role}</value></intendedEndUserRole>" for role in roles)
    return f'<metadata><lom xmlns="urn:lom"><educational>{marks}</educational></lom></metadata>'


def needs(identifier):
    return f'<dependency identifierref="{identifier}"/>'


def texts(*names):
    return dict.fromkeys(names, "Text")


def test_titles_modules_and_weeks_come_from_the_outline(take):
    outline = item("Unit A", item("Week 4: Sorting", item("Lecture  notes", ref="r")))
    entry = take(cartridge([resource("r", "n.txt")], texts("n.txt"), outline)).entries["n.txt"]
    assert (entry.title, entry.metadata, entry.staff_only) == ("Lecture notes", {"module": "Unit A", "week": 4}, False)


@pytest.mark.parametrize("folder", ["i_c61c96e2", "g0f5cbb00ee1cd09d3fca22f67d35ae42"])
def test_generated_folders_stay_out_of_names_so_that_the_next_export_replaces(take, folder):
    name = f"{folder}/notes.txt"
    files = cartridge([resource("r", name)], texts(name), item("Unit A", item("Notes", ref="r")))
    assert take(files).shown == {"Unit A/notes.txt"}


@pytest.mark.parametrize("href", ["My notes.txt", "My%20notes.txt", "./my NOTES.txt", "My%20notes.txt?download=1"])
def test_an_href_may_be_a_path_or_an_address(take, href):
    assert take(cartridge([resource("r", href)], texts("My notes.txt"))).shown == {"My notes.txt"}


def test_a_careless_manifest_is_read(take):
    files = cartridge([resource("", "a.txt"), resource("r", "b.txt")], texts("a.txt", "b.txt"), item("T", ref="r"))
    files["imsmanifest.xml"] = "\n" + files["imsmanifest.xml"].replace(">T<", ">Q&A:\x0b caf&eacute;<")
    assert {name: entry.title for name, entry in take(files).entries.items()} == {"a.txt": "", "b.txt": "Q&A: café"}


@pytest.mark.parametrize(
    ("marks", "is_shown"),
    [
        ({"inner": for_roles("Instructor")}, False),
        ({"inner": for_roles("Mentor")}, False),
        ({"attributes": 'intendeduse="lessonplan"'}, False),
        ({"inner": for_roles("Instructor", "Learner")}, True),
    ],
)
def test_what_is_not_for_learners_is_withheld(take, marks, is_shown):
    assert take(cartridge([resource("r", "a.txt", **marks)], texts("a.txt"))).entries["a.txt"].staff_only != is_shown


def test_a_hidden_folder_of_the_outline_hides_what_is_in_it_wherever_else_that_stands(take):
    outline = item("Open", item("A", ref="r")), item("Drafts", item("A", ref="r"), attributes='isvisible="false"')
    resources = [resource("again", "a.txt"), resource("r", "a.txt")]
    assert take(cartridge(resources, texts("a.txt"), *outline)).withheld == {"a.txt": '"Drafts" is hidden.'}


@pytest.mark.parametrize("body", ["<p>Text</p>", '<iframe src="a.txt"></iframe>'])
def test_attachments_are_as_hidden_as_their_page_through_any_chain(take, body):
    resources = [
        resource("b", "b.txt"),
        resource("a", "a.txt", inner=needs("b")),
        resource("page", "key.html", inner=needs("a")),
    ]
    report = take(cartridge(resources, texts("a.txt", "b.txt") | {"key.html": page("Key", body, hidden="true")}))
    assert not report.shown
    assert {"a.txt", "b.txt"} <= set(report.withheld)


def test_everything_that_is_not_taken_is_reported_and_no_answer_is_written_out(take):
    resources = [
        resource("quiz", "q/assessment.xml", kind="imsqti_xmlv1p2/imscc_xmlv1p1/assessment", inner=needs("part")),
        resource("part", "part.txt"),
        resource("topic", "t.xml", kind="imsdt_xmlv1p1"),
        resource("link", "l.xml", kind="imswl_xmlv1p1"),
        resource("film", "film.html"),
        resource("odd", "odd.txt", kind="x-odd"),
        resource("lost", "lost.pdf"),
    ]
    files = dict.fromkeys(["part.txt", "odd.txt", "stray.txt", "non_cc_assessments/q.xml.qti"], "SECRET") | {
        "q/assessment.xml": '<questestinterop><assessment title="Quiz 1">SECRET</assessment></questestinterop>',
        "t.xml": "<topic><title>Welcome</title><text>SECRET</text></topic>",
        "l.xml": "<webLink/>",
        "film.html": page("Film", "<video></video>"),
    }
    report = take(cartridge(resources, files, item("Unit A", item("Reading", ref="link"), item("Tool", ref="none"))))
    assert not report.entries
    assert not report.holds("SECRET")
    assert list(report.failed) == ["lost.pdf"]
    assert set(report.skipped) == {
        *("Quiz 1", "part.txt", "Welcome", "Unit A/Reading", "Unit A/Tool", "film.html", "odd.txt", "stray.txt"),
        "non_cc_assessments/q.xml.qti",
    }


def test_an_assignment_leaves_out_what_is_for_instructors(take):
    descriptor = (
        '<assignment><title>Essay</title><text texttype="text/plain">Show that a &lt; b.</text>'
        '<instructor_text>SECRET</instructor_text><attachments><attachment href="the%20task.txt" role="Learner"/>'
        '<attachment href="key.txt" role="Instructor"/></attachments></assignment>'
    )
    files = {"e/assignment.xml": descriptor} | texts("e/the task.txt", "e/key.txt")
    report = take(cartridge([resource("r", *files, kind=ASSIGNMENT)], files))
    assert report.shown == {"assignments/Essay.html", "assignments/Essay/the task.txt"}
    assert list(report.withheld) == ["assignments/Essay/key.txt"]
    assert "a &lt; b" in report.text("assignments/Essay.html")
    assert not report.holds("SECRET")


def test_an_assignment_takes_the_place_and_restrictions_of_its_plain_copy(take):
    files = {"e.xml": "<assignment><title>Essay</title><text>Write.</text></assignment>", "e.html": page("Essay")}
    resources = [
        resource("r", "e.xml", kind=ASSIGNMENT),
        resource("copy", "e.html", inner='<variant identifierref="r"/>'),
    ]
    outline = item("Week 2", item("Essay", ref="copy"), attributes='isvisible="false"')
    [entry] = take(cartridge(resources, files, outline)).entries.values()
    assert (entry.name, entry.metadata["week"], entry.staff_only) == ("assignments/Essay.html", 2, True)


def test_an_archive_in_a_withheld_item_is_withheld(take):
    files = cartridge([resource("r", "keys.zip", inner=for_roles("Instructor"))], {"keys.zip": zipped(texts("1.txt"))})
    assert list(take(files).withheld) == ["keys.zip/1.txt"]


def test_an_export_that_was_zipped_again_keeps_its_names_and_restrictions(take):
    export = cartridge([resource("r", "key.txt", inner=for_roles("Instructor"))], texts("key.txt"))
    again = {f"export/{name}": content for name, content in export.items()} | texts("__MACOSX/export/._key.txt")
    assert list(take(again).withheld) == ["key.txt"]
    mixed = take(again | texts("notes.txt"))
    assert (mixed.shown, list(mixed.withheld)) == ({"notes.txt"}, ["export/key.txt"])


@pytest.mark.parametrize(
    ("name", "files", "cause"),
    [
        ("a.imscc", {}, "no imsmanifest.xml"),
        ("a.zip", {"course_settings/files_meta.xml": "<fileMeta/>"}, "no imsmanifest.xml"),
        ("a.zip", {"imsmanifest.xml": "<manifest><resources>"}, "XML is damaged"),
        ("a.zip", {"imsmanifest.xml": '<manifest xmlns:bb="http://www.blackboard.com/x"/>'}, "as a Common Cartridge"),
    ],
)
def test_without_a_readable_manifest_nothing_is_taken(take, name, files, cause):
    with pytest.raises(ParseError, match=cause):
        take(files | texts("key.txt"), name)
