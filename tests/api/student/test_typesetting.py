import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from selectolax.lexbor import LexborHTMLParser

from api.student.typesetting import Typesetter
from ragcore.values.passages import SentenceForm

OUR_TAGS = {"body", "p", "ul", "li", "pre", "code", "mark"}


def shown(text, **options):
    return LexborHTMLParser(Typesetter(text, **options).html()).body


@pytest.mark.parametrize(
    ("text", "selector"),
    [
        (r"Halve it: $\frac{n}{2}$.", "math[display=inline] mfrac"),
        (r"So \(x^2\) grows.", "math[display=inline] msup"),
        ("能量是$E=mc^2$。", "math msup"),
        ("$$\nF=ma \\tag{2}\n$$", "math[display=block] mtext"),
        (r"\[\sqrt{2}\]", "math[display=block] msqrt"),
        (r"\begin{equation}a_1=b\label{first}\end{equation}", "math msub"),
        ("$$\\begin{aligned}a&=b\\\\\nc&=d\\end{aligned}$$", "mtr + mtr"),
        ("Type `a < $b$`.", "p > code:only-child"),
        ("Like so:\n```python\nif a:\n\n    b()\n```", "p + pre:last-child"),
        ("3. Stir.\n4. Wait.", "li + li"),
    ],
)
def test_formulas_code_and_lists_are_drawn(text, selector):
    assert shown(text).css(selector)


@pytest.mark.parametrize(
    "text",
    [
        "It costs $5 or $10, and $5-$10 with US$3 off.",
        "Set $HOME/$USER and $PATH:$LIB.",
        r"$\frac{1}$ and $x^$ and $\ourown{x}$",
        r"$\newcommand{\a}{\a\a}\a$",
        "<script>alert(1)</script> {{ 7*7 }} ![x](https://example.edu/x.png) &amp; **b** [1]",
    ],
)
def test_anything_else_is_shown_as_typed(text):
    body = shown(text)

    assert body.text() == text and [node.tag for node in body.css("body *")] == ["p"]


def test_a_formula_carries_no_markup_address_or_invented_number():
    body = shown(r"$\text{<img src=x>&#60;b>} \href{javascript:x}{y}$ \begin{align}a&=b\end{align}")

    assert len(body.css("math")) == 2 and not body.css("img, b, [href]")
    assert "<img" in body.text() and "(1)" not in body.text()


def test_a_quote_is_marked_across_shapes_and_anchored_once():
    text, forms = "Before. Run it:\nx = 1\nA | B\nAfter.", {"x = 1": SentenceForm.CODE, "A | B": SentenceForm.TABLE_ROW}

    body = shown(text, forms=forms, quotes=[span := (text.index("Run"), text.index("\nAfter"))], anchor=span)

    assert [mark.text() for mark in body.css("mark")] == ["Run it:", "x = 1", "A", "B"]
    assert len(body.css("#quote")) == 1


PIECES = ["<b>", "<", ">", "&lt;", '"', "$", "$$", "`", "```", "\n", " ", "- ", "x", "^", "{", "}", r"\text{", "[1]"]


@settings(derandomize=True, deadline=None, max_examples=300)
@given(st.lists(st.sampled_from(PIECES), max_size=25).map("".join), st.integers(0, 20), st.integers(0, 20))
def test_no_text_makes_markup_of_its_own(text, start, length):
    body = shown(text, quotes=[(start, start + length)])

    assert all(node.tag in OUR_TAGS or node.tag.startswith("m") for node in body.css("*"))
    if not {"$", "`"} & set(text):
        assert body.text().replace("\n", "").replace(" ", "") == text.replace("\n", "").replace(" ", "")


def test_an_empty_first_cell_keeps_the_others_in_their_columns():
    forms = {"| Task | Weight": SentenceForm.COLUMNS, "Minors | Lab | 10%": SentenceForm.TABLE_ROW}
    assert [cell.text() for cell in shown("\n".join(forms), forms=forms).css("th")] == ["", "Task", "Weight"]
