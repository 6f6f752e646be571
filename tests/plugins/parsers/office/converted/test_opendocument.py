import pytest

from ragcore import Limits, ParseError
from tests.plugins.parsers.builders import opendocument, opendocument_table
from tests.plugins.parsers.parsing import outline, read

STYLES = """
<style name="Key" family="text"><text-properties display="none"/></style>
<style name="T1" family="text" parent-style-name="Key"/>
<style name="Old" family="text"><text-properties text-line-through-style="solid"/></style>
<style name="Old" family="table-cell"><text-properties text-line-through-style="solid"/></style>
<style name="On" family="paragraph"><text-properties display="true"/></style>
<style name="Up" family="text"><text-properties text-position="super 58%"/></style>
<style name="Off" family="drawing-page"><drawing-page-properties visibility="hidden"/></style>
<style name="Off" family="table"><table-properties display="false"/></style>
<style name="Filled" family="graphic"><graphic-properties fill="solid"/><text-properties opacity="0%"/></style>
<list-style name="Steps"><list-level-style-number level="1" num-format="1" num-suffix="."/>
<list-level-style-number level="2" num-format="a" num-suffix=")"/></list-style>
<list-style name="Done"><list-level-style-bullet level="1" bullet-char="☑"/></list-style>"""


def read_as(kind, body, **options):
    return read("upload", opendocument(kind, body, STYLES), **options)


def frame(text, x=1, y=1, attributes=""):
    lines = "".join(f"<p>{line}</p>" for line in text.split("\n"))
    return f'<frame x="{x}cm" y="{y}cm" width="8cm" height="2cm" {attributes}><text-box>{lines}</text-box></frame>'


def test_structure_of_text():
    body = """<h outline-level="2">Labs</h><list style-name="Steps">
<list-item><p>Mix<s/>10<span style-name="Up">3</span> ml<note><note-citation>1</note-citation>
<note-body><p>Or less.</p></note-body></note></p><list><list-item><p>Stir</p></list-item></list></list-item></list>
<list style-name="Steps" continue-numbering="true"><list-item><p>Heat</p></list-item></list>"""
    assert outline(read_as("text", body)) == ["## Labs", "1. Mix 10^3 ml[1]", "[1] Or less.", "a) Stir", "2. Heat"]


@pytest.mark.parametrize(
    ("secret", "name"),
    [
        ('<p><span style-name="T1"><span style-name="Up">Friday</span></span></p>', "hidden text"),
        ('<p><span style-name="Key"><frame><p style-name="On">Friday</p></frame></span></p>', "hidden text"),
        ('<section display="none"><p>Friday</p></section>', "hidden text"),
        ('<p><hidden-paragraph is-hidden="true"/>Friday</p>', "hidden text"),
        ('<p><hidden-text is-hidden="true">Friday</hidden-text></p>', "hidden text"),
        ('<p><span style-name="Old">Friday</span></p>', "struck-out text"),
        ("<tracked-changes><deletion><p>Friday</p></deletion></tracked-changes>", "tracked deletions"),
        ("<p><annotation><p>Friday</p></annotation></p>", "comments"),
    ],
)
def test_what_is_hidden_or_deleted_is_withheld(secret, name):
    document = read_as("text", f"{secret}<p>Due on Monday.</p>")
    assert (document.text, document.withheld) == ("Due on Monday.", (name,))


def test_text_in_shapes_and_ticked_bullets_is_kept():
    body = f"""{frame("Margin")}<p>See <a>the box</a><custom-shape><p>Boxed</p></custom-shape>.</p>
<list style-name="Done"><list-item><p>Atlas</p></list-item></list>"""
    assert outline(read_as("text", body)) == ["Margin", "See the box.", "Boxed", "☑ Atlas"]


def test_repeated_cells_are_held_to_a_limit():
    cell = '<table-cell number-columns-repeated="9999"><p>Week</p></table-cell>'
    with pytest.raises(ParseError, match="too large"):
        read_as("spreadsheet", f'<table><table-row number-rows-repeated="999999">{cell}</table-row></table>')


def test_controls_keep_their_state():
    forms = """<forms><checkbox id="a" label="Atlas" current-state="checked"/><radio id="b" label="Oral"/>
<listbox id="c"><option label="Hall"/><option label="Lab" current-selected="true"/></listbox></forms>"""
    controls = "".join(f'<p><control control="{name}"/></p>' for name in "abc")
    box = '<p><fieldmark type="field.FORMCHECKBOX"/> Phone</p>'
    assert outline(read_as("text", forms + controls + box)) == ["☑ Atlas", "○ Oral", "Lab", "☐ Phone"]


def test_slides_are_read_by_their_layout_and_keep_their_numbers():
    columns = frame("Bring", 1, 4) + frame("Leave", 12, 4) + frame("Dogs\nDrones", 12, 6) + frame("Boots\nTea", 1, 6)
    title = frame("Trip", attributes='class="title"')
    document = read_as("presentation", f'<page style-name="Off">{frame("Secret")}</page><page>{title}{columns}</page>')
    assert outline(document) == ["# Trip", "## Bring", "- Boots", "- Tea", "## Leave", "- Dogs", "- Drones"]
    assert ({block.locator.slide for block in document.blocks}, document.withheld) == ({2}, ("slide 1 (hidden)",))


@pytest.mark.parametrize(
    ("secret", "name"),
    [
        (frame("Secret", y=9, attributes='display="none"'), "hidden shapes on slide 1"),
        (frame("Secret", x=-9), "hidden shapes on slide 1"),
        (frame("Secret"), "covered text on slide 1"),
        (f"<notes>{frame('Secret')}</notes>", "speaker notes of slide 1"),
        ("<annotation><p>Secret</p></annotation>", "comments on slide 1"),
    ],
)
def test_what_a_slide_does_not_show_is_withheld(secret, name):
    shown = frame("Shown", attributes='style-name="Filled"')
    document = read_as("presentation", f"<page>{secret}{shown}</page>")
    assert (document.text, document.withheld) == ("Shown", (name,))


def test_staff_may_include_notes():
    assert read_as("presentation", f"<page><notes>{frame('Hint')}</notes></page>", include_notes=True).text == "Hint"


def test_slides_count_towards_the_page_limit():
    with pytest.raises(ParseError, match="2 slides"):
        read_as("presentation", "<page/><page/>", limits=Limits(pages=1))


def test_a_sheet_is_read_without_what_it_hides():
    cell, secret = "<table-cell><p>{}</p></table-cell>".format, "<p>Secret</p>"
    body = f"""<table name="Plan"><table-column/><table-column visibility="collapse"/>
<table-row number-rows-repeated="3"><table-cell number-columns-repeated="16384"/></table-row>
<table-row>{cell("Week")}{cell("Secret")}{cell("Topic")}</table-row>
<table-row><table-cell number-rows-spanned="2"><annotation>{secret}</annotation><p>1</p></table-cell><table-cell/>
{cell("Ice")}<table-cell style-name="Old" value-type="float" value="7">{secret}</table-cell></table-row>
<table-row><covered-table-cell>{secret}</covered-table-cell><table-cell/>{cell("Rain")}</table-row>
<table-row-group><table-row visibility="filter">{cell("Secret")}</table-row></table-row-group>
<table-row number-rows-repeated="1048000"><table-cell/></table-row></table>"""
    hidden = opendocument_table([["Secret"]]).replace('"Plan"', '"Key" style-name="Off"')
    document = read_as("spreadsheet", body + hidden)
    assert document.text == "Plan\n\nWeek | Topic\n1 | Ice\n1 | Rain"
    assert document.blocks[-1].locator.cell == "A6"
    assert set(document.withheld) == {
        *("hidden columns of sheet Plan", "hidden rows of sheet Plan", "sheet Key (hidden)"),
        *("comments", "struck-out text"),
    }
