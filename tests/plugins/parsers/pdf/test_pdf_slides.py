import pytest

from ragcore import Locator
from ragcore.index.chunking import Chunker
from tests.plugins.parsers.pdf.making import drawn, outline, rows, write

DATES = {"3 March": "Essay due", "24 March": "Midterm exam", "18 May": "Final exam"}


def slide(title, *boxes, draw=lambda canvas: None):
    """Each box is its lines, x, y and perhaps a font."""

    def page(canvas):
        write(canvas, [title], y=350, size=32)
        for box in boxes:
            write(canvas, *box, size=16)
        draw(canvas)

    return page


def deck(*slides):
    return drawn(*slides, pagesize=(720, 405))


@pytest.mark.parametrize("order", [(0, 1, 2, 3), (0, 2, 1, 3), (3, 2, 1, 0)])
def test_each_column_follows_its_own_heading(read, order):
    boxes = [
        (["Allowed"], 72, 280, "Helvetica-Bold"),
        (["• Calculators", "• Rulers"], 72, 245),
        (["Not allowed"], 400, 280, "Helvetica-Bold"),
        (["• Phones", "• Textbooks"], 400, 245),
    ]
    document = read(deck(slide("Exam rules", *(boxes[index] for index in order))))
    assert document.text == "Exam rules\n\nAllowed\n\n- Calculators\n- Rulers\n\nNot allowed\n\n- Phones\n- Textbooks"
    assert document.unclear == ()


@pytest.mark.parametrize("dates_first", [False, True])
@pytest.mark.parametrize("heights", [[(230, 160)] * 3, [(230, 255), (170, 145), (230, 255)]], ids=["level", "zigzag"])
def test_a_timeline_keeps_each_date_with_its_label(read, heights, dates_first):
    boxes = [
        ([text], x, y)
        for x, texts, ys in zip((72, 290, 510), DATES.items(), heights, strict=True)
        for text, y in zip(texts, ys, strict=True)
    ]
    boxes = boxes[::2] + boxes[1::2] if dates_first else boxes
    document = read(deck(slide("Key dates", *boxes, draw=lambda canvas: canvas.line(50, 200, 670, 200))))
    assert [text for _, text in rows(document)] == [f"{date} | {label}" for date, label in DATES.items()]


def test_a_table_with_no_rules_is_still_read_across(read):
    cells = [("Term", "Shape", "Made of"), ("Moraine", "Ridge", "Debris"), ("Drumlin", "Hill", "Till")]
    boxes = [
        ([text], 72 + 200 * column, 280 - 25 * row, "Helvetica" if row else "Helvetica-Bold")
        for row, texts in enumerate(cells)
        for column, text in enumerate(texts)
    ]
    assert rows(read(deck(slide("Landforms", *boxes)))) == [(" | ".join(cells[0]), " | ".join(r)) for r in cells[1:]]


def test_a_diagrams_labels_stay_out_of_its_code_and_staff_are_shown_it(read):
    code = ["def largest(values):", "    values.sort()", "    return values[-1]"]
    labels = [(["Parameter"], 560, 260), (["Argument"], 60, 240), (["Result"], 560, 220)]

    def arrows(canvas):
        for _, x, y in labels:
            head = canvas.beginPath()
            head.moveTo(x - 20, y)
            head.lineTo(x - 8, y + 5)
            head.lineTo(x - 20, y + 10)
            canvas.drawPath(head, stroke=0, fill=1)

    document = read(deck(slide("Functions", (code, 240, 260, "Courier"), *labels, draw=arrows)))
    assert outline(document)[:2] == [("heading", "Functions"), ("code", "\n".join(code))]
    assert {text for _, text in outline(document)[2:]} == {"Parameter", "Argument", "Result"}
    assert document.unclear == (Locator(page=1, slide=1),)
    assert "(page 1)" in document.warnings[0]


def test_a_heading_does_not_pass_to_the_next_slide(read):
    document = read(deck(slide("Not allowed", (["• Phones"], 72, 250)), slide("", (["Bring a pencil."], 72, 250))))
    places = [str(passage.sentences[-1].locator) for passage in Chunker().passages(document)]
    assert places == ["page 1, Not allowed", "page 2"]


@pytest.mark.parametrize(("font", "end", "step"), [("Helvetica-Bold", "", 20), ("Helvetica", ":", 40)])
def test_items_without_bullets_stay_under_their_heading(read, font, end, step):
    columns = {72: [f"Allowed{end}", "Pens", "Rulers"], 400: [f"Banned{end}", "Phones", "Notes"]}
    boxes = [
        ([text], x + 20 * bool(row), 280 - min(row, 1) * 22 - max(row - 1, 0) * step, "Helvetica" if row else font)
        for x, texts in columns.items()
        for row, text in enumerate(texts)
    ]
    expected = f"Aids\n\nAllowed{end}\n\n- Pens\n- Rulers\n\nBanned{end}\n\n- Phones\n- Notes"
    assert read(deck(slide("Aids", *boxes))).text == expected


def test_a_date_on_two_lines_is_one_date(read):
    dates = [(["3 March"], 72), (["5 April"], 290), (["Early", "May"], 510)]
    boxes = [(lines, x, 250, "Helvetica-Bold") for lines, x in dates]
    boxes += [([label], x, 160) for label, (_, x) in zip(("Essay", "Quiz", "Viva"), dates, strict=True)]
    assert rows(read(deck(slide("Dates", *boxes))))[-1][1] == "Early May | Viva"
