"""Web pages printed by Chromium, which draws bullets as shapes and sets cells and columns close together."""

from base64 import b64encode

import pytest
from playwright.sync_api import sync_playwright

from tests.plugins.parsers.pdf.making import FONTS, PROSE, outline, rows
from tests.support import program

OFFLINE = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]
# The machine's own fonts would decide where lines wrap. Vera's space is as wide as the gap between two cells.
FONT = "body {font-family: Brought}" + "".join(
    f"@font-face {{font-family: Brought; font-weight: {weight}; "
    f"src: url(data:font/ttf;base64,{b64encode((FONTS / name).read_bytes()).decode()})}}"
    for weight, name in (("normal", "Vera.ttf"), ("bold", "VeraBd.ttf"))
)


@pytest.fixture(scope="module")
def printed(read):
    path = program("chromium")
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=path, args=OFFLINE).new_page()

        def print_and_read(html):
            page.set_content(f"<!doctype html><title>Course page</title><style>{FONT}</style>{html}")
            page.evaluate("Promise.all([...document.fonts].map(font => font.load()))")
            margin = dict.fromkeys(("top", "bottom", "left", "right"), "0.6in")
            return read(page.pdf(margin=margin, print_background=True, display_header_footer=True))

        yield print_and_read


def test_lists_keep_their_bullets_and_the_browsers_margins_are_dropped(printed):
    document = printed(f"<h1>Rules</h1><ul><li>{PROSE}<ul><li>be on time</ul><li>no phones</ul><ol><li>Enrol</ol>")
    assert document.text == f"Rules\n\n- {PROSE}\n- be on time\n- no phones\n1. Enrol"
    assert document.title == "Course page"


@pytest.mark.parametrize(
    "css",
    [
        "",
        "td, th {border: 1px solid}",
        "table {border-collapse: collapse} td, th {border-bottom: 1px solid; padding: 6px; text-align: left}",
        "td, th {padding: 6px; vertical-align: top} tr:nth-child(even) {background: #eee} "
        "th {background: #036; color: white}",
    ],
    ids=["plain", "grid", "rules", "stripes"],
)
def test_a_schedule(printed, css):
    cells = [
        [str(week), f"Day {week}", "Sorting" if week % 3 else PROSE[:120].strip(), f"Problem set {week}"]
        for week in range(1, 41)
    ]
    body = "".join("<tr><td>" + "<td>".join(row) for row in cells)
    document = printed(f"<style>{css}</style><table><thead><tr><th>Week<th>Date<th>Topic<th>Due<tbody>{body}</table>")
    assert rows(document) == [("Week | Date | Topic | Due", " | ".join(row)) for row in cells]


def test_justified_columns_with_a_narrow_gutter(printed):
    parts = [f"{PROSE} {PROSE} That ends part {number}." for number in range(6)]
    html = "".join(f"<h2>Part {number}</h2><p>{text}" for number, text in enumerate(parts))
    assert outline(printed(f"<div style='columns: 2; text-align: justify'>{html}</div>")) == [
        block for number, text in enumerate(parts) for block in (("heading", f"Part {number}"), ("paragraph", text))
    ]


def test_a_sidebar_is_read_apart_from_the_text(printed):
    document = printed(
        "<div style='display: flex; gap: 30px'><div style='width: 160px'><h3>Office hours</h3>Monday<br>Friday</div>"
        f"<div style='flex: 1'><h2>Extensions</h2><p>{PROSE} {PROSE}</div></div>"
    )
    assert document.text == f"Office hours\n\nMonday\nFriday\n\nExtensions\n\n{PROSE} {PROSE}"


@pytest.mark.parametrize(
    "text",
    [
        "הבחינה תתקיים ביום שני 12 במאי בחדר Z91 (בניין ראשי).",
        "الامتحان يوم الاثنين في القاعة 204، لا تتأخر.",
        "يخصم 10% عن كل يوم، أو ٢٥٪ في الأسبوع، حتى 12.5%.",
        "اقرأ الصفحات 12-35 قبل 2027/05/18 من الساعة 9:00-10:30 (أو 11:15).",
        "משקל הבחינה 40%, עמודים 12-35, בשעה 9:00-10:30 בתאריך 18.5.2027.",
        "ציון העבודה (25%) יינתן בשבוע 3.",
    ],
)
def test_right_to_left_text(printed, text):
    assert printed(f"<p dir=rtl style='font-family: DejaVu Sans'>{text}").text == text


@pytest.mark.parametrize("kind", ["checkbox", "radio"])
def test_a_printed_form(printed, kind):
    document = printed(
        f"<p>Aids:<p><input type={kind} checked> Calculator<br><input type={kind}> Textbook"
        "<p>Format: <select><option>Open book<option selected>Closed book</select>"
    )
    assert document.text == "Aids:\n\n- ☑ Calculator\n- ☐ Textbook\n\nFormat: Closed book"


def test_corrections(printed):
    document = printed(
        f"<p>Due on <s>March 9</s>March 23.<p><del>{PROSE}</del><p style='position: relative'>The answer is "
        "<span style='position: absolute; width: 9em; height: 1.3em; background: #fd8'></span>forty-two."
    )
    assert document.text == "Due on [crossed out] March 23.\n\nThe answer is"


@pytest.mark.parametrize("turn", ["writing-mode: vertical-rl", "writing-mode: vertical-rl; rotate: 180deg"])
def test_turned_headers_of_two_lines(printed, turn):
    names = "".join(f"<th><div style='{turn}'>{name}</div>" for name in ("Pocket<br>calculator", "Formula sheet"))
    body = "<tr><td>Quiz<td>No<td>Yes<tr><td>Final<td>Yes<td>No"
    document = printed(f"<table border style='border-collapse: collapse'><tr><th>Exam{names}{body}</table>")
    assert document.text == "Exam | Pocket calculator | Formula sheet\nQuiz | No | Yes\nFinal | Yes | No"
