import docx
import pytest
from docx.enum.style import WD_STYLE_TYPE

from tests.plugins.parsers.builders import saved, unzipped, word_from_xml, zipped
from tests.plugins.parsers.office.test_word import read_paragraphs, run
from tests.plugins.parsers.parsing import outline, read, rows

END = '<w:r><w:fldChar w:fldCharType="end"/></w:r>'


def field(data, properties=""):
    begin = f'<w:fldChar w:fldCharType="begin"><w:ffData>{data}</w:ffData></w:fldChar>'
    return f"<w:r><w:rPr>{properties}</w:rPr>{begin}</w:r><w:r><w:instrText>FORM</w:instrText></w:r>{END}"


def control(state, shown):
    box = f'<w:checkbox><w:checked w:val="{state}"/></w:checkbox>'
    return f"<w:sdt><w:sdtPr>{box}</w:sdtPr><w:sdtContent>{run(shown)}</w:sdtContent></w:sdt>"


def item(list_id, text=""):
    return f'<w:p><w:pPr><w:numPr><w:numId w:val="{list_id}"/></w:numPr></w:pPr>{run(text)}</w:p>'


def read_with_lists(body, *levels):
    parts = unzipped(word_from_xml(body))
    definitions = (
        f'<abstractNum abstractNumId="{n}"><lvl ilvl="0"><numFmt val="{kind}"/><lvlText val="{text}"/>'
        f'<rPr><rFonts ascii="{font}"/></rPr></lvl></abstractNum><num numId="{n}"><abstractNumId val="{n}"/></num>'
        for n, (kind, text, font) in enumerate(levels, 1)
    )
    return read("rules.docx", zipped(parts | {"word/numbering.xml": f"<numbering>{''.join(definitions)}</numbering>"}))


@pytest.mark.parametrize(
    ("box", "shown"),
    [
        ('<w:r><w:sym w:font="Wingdings 2" w:char="F052"/></w:r>', "☑"),
        ('<w:r><w:sym w:font="Wingdings" w:char="F0A4"/></w:r>', "◉"),
        ('<w:r><w:sym w:font="Wingdings" w:char="F0A1"/></w:r>', "○"),
        (run("o", '<w:rFonts w:ascii="Wingdings"/>'), "☐"),
        (field('<w:checkBox><w:default w:val="1"/></w:checkBox>'), "☑"),
        (field('<w:checkBox><w:default w:val="0"/><w:checked/></w:checkBox>'), "☑"),
        (field('<w:checkBox><w:default w:val="1"/><w:checked w:val="0"/></w:checkBox>'), "☐"),
        (control(1, "☒"), "☑"),
        (control(0, "¨"), "☐"),
    ],
)
def test_a_box_keeps_its_state(box, shown):
    assert read_paragraphs(box + run(" Atlas")).text == f"{shown} Atlas"


@pytest.mark.parametrize(
    ("choice", "properties", "shown"),
    [
        ('<w:result w:val="1"/>', "", "Format: Oral"),
        ('<w:default w:val="1"/>', "", "Format: Oral"),
        ("", "", "Format: Written"),
        ("", "<w:vanish/>", "Format:"),
    ],
)
def test_a_drop_down_shows_only_its_choice(choice, properties, shown):
    entries = f'<w:ddList>{choice}<w:listEntry w:val="Written"/><w:listEntry w:val="Oral"/></w:ddList>'
    assert read_paragraphs(run("Format: ") + field(entries, properties=properties)).text == shown


@pytest.mark.parametrize(("first", "expected"), [(1, ["☑ Atlas", "☐ Phone"]), (2, ["- Atlas", "- Phone"])])
def test_square_bullets_are_boxes_only_where_one_is_ticked(first, expected):
    lists = ("bullet", "\uf0fe", "Wingdings"), ("bullet", "\uf071", "Wingdings")
    assert outline(read_with_lists(item(first, "Atlas") + item(2, "Phone"), *lists)) == expected


@pytest.mark.parametrize(
    ("kind", "text", "second"), [("decimal", "%1.", "2"), ("upperRoman", "Unit %1", "Unit II"), ("bullet", "•", "")]
)
def test_an_empty_cell_shows_its_automatic_number(kind, text, second):
    table = "".join(f"<w:tr><w:tc>{item(1)}</w:tc><w:tc>{item(0, topic)}</w:tc></w:tr>" for topic in ("Ice", "Rain"))
    document = read_with_lists(f"<w:tbl>{table}</w:tbl>", (kind, text, ""))
    assert rows(document)[-1][1] == f"{second} | Rain".strip(" |")


@pytest.mark.parametrize("kind", [WD_STYLE_TYPE.PARAGRAPH, WD_STYLE_TYPE.CHARACTER])
def test_text_struck_out_by_its_style_is_withheld(kind):
    document = docx.Document()
    document.styles.add_style("Cancelled", kind).font.double_strike = True
    document.styles.add_style("Old", kind).base_style = document.styles["Cancelled"]
    paragraph = document.add_paragraph("Exam on 2 May")
    (paragraph if kind is WD_STYLE_TYPE.PARAGRAPH else paragraph.runs[0]).style = "Old"
    document.add_paragraph("Exam on 9 May")
    found = read("notes.docx", saved(document))
    assert (found.text, found.withheld) == ("Exam on 9 May", ("struck-out text",))


@pytest.mark.parametrize(
    ("drawn", "warning"),
    [
        ("<w:object><w:control/></w:object>", "Radio buttons"),
        ('<anchor behindDoc="0"><wrapNone/><wsp><spPr><solidFill/></spPr></wsp></anchor>', "lies over the page"),
    ],
)
def test_staff_are_warned_of_what_cannot_be_made_out(drawn, warning):
    assert warning in read_paragraphs(f"{run('Rules')}<w:r>{drawn}</w:r>").warnings[0]


@pytest.mark.parametrize(("between", "last"), [("", "☐ Phone"), (item(0, "Topics:"), "- Phone")])
def test_a_bare_tick_makes_boxes_only_of_the_bullets_beside_it(between, last):
    lists = ("bullet", "\uf0fc", "Wingdings"), ("bullet", "\uf071", "Wingdings")
    assert outline(read_with_lists(item(1, "Atlas") + between + item(2, "Phone"), *lists))[-1] == last
