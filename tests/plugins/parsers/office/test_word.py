import docx
import pytest
from docx.enum.style import WD_STYLE_TYPE

from tests.plugins.parsers.builders import fill, saved, unzipped, word_from_xml, zipped
from tests.plugins.parsers.parsing import outline, read, rows


def run(text, properties=""):
    return f'<w:r><w:rPr>{properties}</w:rPr><w:t xml:space="preserve">{text}</w:t></w:r>'


def read_paragraphs(*contents):
    return read("notes.docx", word_from_xml("".join(f"<w:p>{content}</w:p>" for content in contents)))


def test_structure():
    document = docx.Document()
    document.add_heading("Biology", 0)
    document.add_heading("Labs", 2)
    document.add_paragraph("Goggles", "List Bullet")
    document.add_paragraph("Mix", "List Number")
    document.add_paragraph("Heat", "List Number")
    for line in ("if hot:", "    stop()"):
        document.add_paragraph().add_run(line).font.name = "Consolas"
    document.add_paragraph().add_run("Safety rules").italic = True
    document.add_paragraph().add_run("No food is allowed").bold = True
    document.sections[0].footer.paragraphs[0].text = "Spring term"
    found = read("notes.docx", saved(document))
    assert found.title == "Biology"
    assert outline(found) == [
        *("# Biology", "## Labs", "- Goggles", "1. Mix", "2. Heat", "code: if hot:\n    stop()"),
        *("### Safety rules", "No food is allowed", "Spring term"),
    ]


@pytest.mark.parametrize(
    ("secret", "name"),
    [
        (run("Friday", "<w:vanish/>"), "hidden text"),
        (run("Friday", "<w:strike/>"), "struck-out text"),
        ("<w:del><w:r><w:delText>Friday</w:delText></w:r></w:del>", "tracked deletions"),
        (f"<w:moveFrom>{run('Friday')}</w:moveFrom>", "tracked deletions"),
    ],
)
def test_what_is_hidden_or_deleted_is_withheld_and_insertions_are_kept(secret, name):
    document = read_paragraphs(f"{run('Due on ')}{secret}<w:ins>{run('Monday.')}</w:ins>")
    assert (document.text, document.withheld) == ("Due on Monday.", (name,))


def test_comments_and_text_in_a_hidden_style_are_withheld():
    document = docx.Document()
    document.styles.add_style("Key", WD_STYLE_TYPE.PARAGRAPH).font.hidden = True
    document.add_comment(document.add_paragraph("What is 6 × 7?").runs, "Too easy")
    document.add_paragraph("It is 42.", "Key")
    found = read("quiz.docx", saved(document))
    assert (found.text, set(found.withheld)) == ("What is 6 × 7?", {"comments", "hidden text"})


def test_a_field_shows_its_result_and_not_its_instruction():
    begin, separate, end = (f'<w:r><w:fldChar w:fldCharType="{kind}"/></w:r>' for kind in ("begin", "separate", "end"))
    field = f"{begin}<w:r><w:instrText>REF exam</w:instrText></w:r>{separate}{run('the exam')}{end}"
    assert read_paragraphs(run("See ") + field).text == "See the exam"


def test_equations_powers_and_symbols_keep_their_meaning():
    fraction = "<m:f><m:num><m:r><m:t>a+b</m:t></m:r></m:num><m:den><m:r><m:t>c</m:t></m:r></m:den></m:f>"
    dose = (
        run("10")
        + run("3 ", '<w:vertAlign w:val="superscript"/>')
        + run("m", '<w:rFonts w:ascii="Symbol"/>')
        + run("g")
    )
    assert outline(read_paragraphs(f"<m:oMath>{fraction}</m:oMath>", dose)) == ["formula: (a+b)/c", "10^3 μg"]


def test_footnotes_and_text_boxes_follow_their_paragraph():
    box = f"<w:r><w:pict><w:txbxContent><w:p>{run('Bring ID.')}</w:p></w:txbxContent></w:pict></w:r>"
    parts = unzipped(word_from_xml(f'<w:p>{run("Exam.")}<w:r><w:footnoteReference w:id="7"/></w:r>{box}</w:p>'))
    parts["word/notes.xml"] = '<footnotes><footnote id="7"><p><r><t>In hall 2.</t></r></p></footnote></footnotes>'
    link = b'<Relationship Id="n" Type="/footnotes" Target="notes.xml"/></Relationships>'
    parts["word/_rels/document.xml.rels"] = parts["word/_rels/document.xml.rels"].replace(b"</Relationships>", link)
    assert outline(read("notes.docx", zipped(parts))) == ["Exam.[1]", "[1] In hall 2.", "Bring ID."]


def test_a_sentence_cut_into_two_paragraphs_is_whole():
    start = "If you miss the exam for a documented reason, you may take it in the"
    assert outline(read_paragraphs(run(start), "", run("Testing Centre."))) == [f"{start} Testing Centre."]


def test_a_cell_merged_downwards_belongs_to_each_row():
    document = docx.Document()
    table = fill(document.add_table(3, 3), [["Week", "Day", "Topic"], ["1", "Mon", "Cells"], ["", "Wed", "Genes"]])
    table.cell(1, 0).merge(table.cell(2, 0))
    assert [text for _, text in rows(read("plan.docx", saved(document)))] == ["1 | Mon | Cells", "1 | Wed | Genes"]


@pytest.mark.parametrize(
    ("labels", "expected"),
    [(("", "1"), ["1 | 2/6 Cells"]), (("1", ""), ["1 | 2/6", "| Cells"])],
    ids=["converted", "typed"],
)
def test_lines_with_no_rule_between_them_are_one_row_if_its_label_is_set_halfway(labels, expected):
    def row(texts, border):
        properties = f'<w:tcPr><w:tcBorders><w:top w:val="{border}"/></w:tcBorders></w:tcPr>'
        return f"<w:tr>{''.join(f'<w:tc>{properties}<w:p>{run(text)}</w:p></w:tc>' for text in texts)}</w:tr>"

    table = row(["Week", "Topic"], "single") + row([labels[0], "2/6"], "single") + row([labels[1], "Cells"], "nil")
    assert [text for _, text in rows(read("plan.docx", word_from_xml(f"<w:tbl>{table}</w:tbl>")))] == expected
