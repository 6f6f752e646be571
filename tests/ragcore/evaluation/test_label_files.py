import io
import json

import openpyxl
import pytest

from ragcore import InvalidInput
from ragcore.evaluation.cases import Case
from ragcore.evaluation.label_files import read_question_set

MATERIALS = {"syllabus.md", "week1/notes.pdf", "week2/notes.pdf", "week2/Café.md"}
CSV = (
    'question,material,evidence\n"When, exactly, is the exam?",syllabus.md,14 October\n'
    "Who won the cup?,,\nWhere is the café?,week2/Café.md,\n"
)
CASES = [
    Case("When, exactly, is the exam?", True, "syllabus.md", ("14 October",)),
    Case("Who won the cup?", False),
    Case("Where is the café?", True, "week2/Café.md"),
]
ROWS = [{"question": case.question, "material": case.material or None, "evidence": case.evidence} for case in CASES]


def separated(by):
    return CSV.replace(", ", "\0").replace(",", by).replace("\0", ", ")


def workbook():
    book = openpyxl.Workbook()
    book.active.append(["How to fill this in"])
    sheet = book.create_sheet()
    for row in [["Labels"], [], [None, "Question", "Material", "Evidence"]]:
        sheet.append(row)
    for case in CASES:
        sheet.append([None, case.question, case.material, *case.evidence])
    book.save(saved := io.BytesIO())
    return saved.getvalue()


def read(data):
    return read_question_set(data.encode() if isinstance(data, str) else data, MATERIALS, lambda code: code == "CS101")


FORMS = {
    "plain": CSV,
    "semicolons and a BOM": "\ufeff" + separated(";").replace('"', ""),
    "a line that names the separator": "sep=;\n" + separated(";"),
    "Unicode text": separated("\t").replace("\n", "\r\n").encode("utf-16"),
    "Windows-1252": CSV.encode("cp1252"),
    "an old Mac": CSV.replace("\n", "\r").encode("mac_roman"),
    "a title and empty rows": 'Our "labels", autumn,,\n,,\n' + CSV.replace("\nWho", "\n,,\n\nWho") + ",,\n",
    "other headers": CSV.replace("question,material,evidence", " QUESTION ,Materials,Evidence (optional)"),
    "loose names": CSV.replace("syllabus.md", "Syllabus")
    .replace("week2/Café.md", "cafe\u0301.md")
    .replace("cup?,,", "cup?,N/A,-"),
    "a short row": CSV.replace("cup?,,", "cup?"),
    "JSON Lines": "\r\n\r\n".join(map(json.dumps, ROWS)),
    "a JSON array": json.dumps(ROWS, indent=2),
    "pasted JSON": f"```json\n// Labels\n{json.dumps(ROWS)}\n```",
    "a pasted table": f"```csv\n{CSV}```\n",
    "XLSX": workbook(),
}


@pytest.mark.parametrize("form", FORMS)
def test_a_file_reads_the_same_however_it_was_saved(form):
    assert read(FORMS[form]).cases == CASES


def test_rows_of_another_course_are_skipped_unread():
    found = read("course,question,material\nCS101,When?,syllabus.md\nBIO2,Why?,cells.md\n,Who?,\n")
    assert [case.question for case in found.cases] == ["When?", "Who?"]
    assert found.notes == ["Rows that name another course were skipped: 1."]


@pytest.mark.parametrize(
    ("data", "message"),
    [
        ("", "empty"),
        ("question,material\n", "no questions"),
        ("question,file\nWhen?,syllabus.md", "'question' and 'material'"),
        ("question,material,Material\nWhen?,,", "Line 1: there are two columns"),
        ('Title\n\nquestion,material\n"Two\nlines?",\nWhen?,sylabus.md', "Line 6: .*Did you mean 'syllabus.md'"),
        ("question,material\nWhen?,notes.pdf", "Line 2: .*week1/notes.pdf or week2/notes.pdf"),
        (
            "question,material\n,syllabus.md\nWhen, then?,syllabus.md",
            "Line 2: the question is missing. Line 3: .*more cells",
        ),
        ('question,material\nWhy?,\n"When?,syllabus.md\nWho?,', "Line 3: a quotation mark"),
        ("question,material,evidence\nWhen?,,Monday", "Line 2: it has evidence but no material"),
        ('{"question": "When?", "material": null}\n{"question": "Wh', "Line 2: this is not a whole JSON object"),
        ('{"question": "When?"}', "Line 1: 'material' is missing"),
        ('{"question": ["When?"], "material": null}', "Line 1: the question must be text"),
        ("course,question,material\nBIO2,Why?,", "another course"),
        (b"PK\x03\x04cut off", "Excel workbook"),
        (bytes(range(256)), "not text"),
    ],
)
def test_a_bad_file_is_refused_with_its_line_and_cause(data, message):
    with pytest.raises(InvalidInput, match=message):
        read(data)
