import pytest

from tests.plugins.parsers.pdf.making import drawn, rows, write

AIDS = {"Calculator": True, "Textbook": False, "Laptop": False}
FORMATS = [("Open book", "open"), ("Closed book", "closed"), ("Take-home", "home")]


def widget(style):
    return lambda canvas, x, y, on: canvas.acroForm.checkbox(checked=on, x=x, y=y - 2, size=12, buttonStyle=style)


def radio_button(canvas, x, y, on):
    canvas.acroForm.radio(name="aid", value=f"at{x}-{y}", selected=on, x=x, y=y - 2, size=12)


def square(tick):
    def draw(canvas, x, y, on):
        canvas.rect(x, y - 1, 10, 10)
        if on:
            tick(canvas, x, y)

    return draw


def circle(canvas, x, y, on):
    canvas.circle(x + 5, y + 4, 5)
    if on:
        canvas.circle(x + 5, y + 4, 2.5, fill=1)


def glyph(ticked, unticked):
    return lambda canvas, x, y, on: write(canvas, [ticked if on else unticked], x, y, "ZapfDingbats")


BOXES = {
    "widget": widget("check"),
    "widget with a cross": widget("cross"),
    "radio button": radio_button,
    "drawn cross": square(lambda canvas, x, y: canvas.lines([(x, y - 1, x + 10, y + 9), (x, y + 9, x + 10, y - 1)])),
    "drawn tick": square(lambda c, x, y: c.lines([(x + 2, y + 4, x + 4, y + 1), (x + 4, y + 1, x + 12, y + 12)])),
    "typed X": square(lambda canvas, x, y: write(canvas, ["X"], x + 2, y + 1, size=9)),
    "filled in": square(lambda canvas, x, y: canvas.rect(x, y - 1, 10, 10, fill=1)),
    "circle": circle,
    "symbol font": glyph("■", "❏"),
}


@pytest.mark.parametrize("box", BOXES)
def test_boxes_keep_their_state(read, box):
    def page(canvas):
        write(canvas, ["Aids permitted:"])
        for line, (aid, allowed) in enumerate(AIDS.items()):
            BOXES[box](canvas, 72, 680 - 18 * line, allowed)
            write(canvas, [aid], 90, 680 - 18 * line)

    assert read(drawn(page)).text == "Aids permitted:\n\n- ☑ Calculator\n- ☐ Textbook\n- ☐ Laptop"


@pytest.mark.parametrize("box", BOXES)
def test_boxes_on_one_line(read, box):
    def page(canvas):
        write(canvas, ["Open book?"])
        for x, answer in ((160, "Yes"), (220, "No")):
            BOXES[box](canvas, x, 700, answer == "No")
            write(canvas, [answer], x + 16)

    assert read(drawn(page)).text == "Open book? ☐ Yes ☑ No"


@pytest.mark.parametrize("box", ["widget", "drawn cross"])
@pytest.mark.parametrize("ruled", [False, True])
def test_boxes_in_a_table(read, box, ruled):
    def page(canvas):
        for x, name in ((72, "Aid"), (200, "Quiz"), (300, "Final")):
            write(canvas, [name], x, font="Helvetica-Bold")
        for y, (aid, allowed) in zip((680, 660, 640), AIDS.items(), strict=True):
            write(canvas, [aid], 72, y)
            BOXES[box](canvas, 200, y, allowed)
            BOXES[box](canvas, 300, y, not allowed)
        if ruled:
            canvas.grid([66, 190, 290, 390], [714, 694, 674, 654, 634])

    assert rows(read(drawn(page))) == [
        ("Aid | Quiz | Final", row) for row in ("Calculator | ☑ | ☐", "Textbook | ☐ | ☑", "Laptop | ☐ | ☑")
    ]


def test_the_key_of_a_chart_is_no_form(read):
    def page(canvas):
        for y, colour in ((700, "red"), (680, "blue")):
            write(canvas, [f"The {colour} group"], 90, y)
            canvas.setFillColor(colour)
            canvas.rect(72, y - 1, 10, 10, fill=1)
            canvas.setFillColor("black")

    assert read(drawn(page)).text.split() == ["The", "red", "group", "The", "blue", "group"]


@pytest.mark.parametrize("field", ["choice", "listbox"])
def test_a_list_gives_only_what_was_chosen(read, field):
    def page(canvas):
        write(canvas, ["Exam format:"])
        height = 18 if field == "choice" else 48
        getattr(canvas.acroForm, field)(value="closed", options=FORMATS, x=150, y=712 - height, height=height)

    assert read(drawn(page)).text == "Exam format: Closed book"


def test_a_filled_in_form_field_is_read(read):
    def page(canvas):
        write(canvas, ["Room:"])
        canvas.acroForm.textfield(value="Z91", x=110, y=694, width=80, height=18, fontSize=11)

    assert read(drawn(page)).text.split() == ["Room:", "Z91"]


@pytest.mark.parametrize("box", ["widget", "drawn cross", "drawn tick", "typed X"])
def test_boxes_that_are_all_ticked(read, box):
    def page(canvas):
        for y, aid in ((700, "Ruler"), (682, "Atlas")):
            BOXES[box](canvas, 72, y, True)
            write(canvas, [aid], 90, y)

    assert read(drawn(page)).text == "- ☑ Ruler\n- ☑ Atlas"
