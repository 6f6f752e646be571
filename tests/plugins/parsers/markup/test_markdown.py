import pytest

from ragcore import ParseError
from tests.plugins.parsers.parsing import outline, read
from tests.support import within_cpu_seconds


def test_structure():
    document = read(
        "notes.md", "---\ntitle: Biology\nkey: B\n---\n## Labs {#labs}\nWear *your*\ngoggles.\n\n* Pen\n\n3. Mix"
    )
    assert (document.title, outline(document)) == ("Biology", ["## Labs", "Wear your goggles.", "- Pen", "3. Mix"])


def test_a_comment_in_fenced_code_is_no_heading():
    code = "def f(n):\n    # base case\n\n# base case\n    return 1"
    assert outline(read("notes.md", f"```python\n{code}\n```")) == [f"code: {code}"]


def test_display_maths_is_unchanged():
    maths = "$$\nF=ma \\tag{2}\n$$"
    assert outline(read("notes.md", f"Newton:\n{maths}\nSo.")) == ["Newton:", f"formula: {maths}", "So."]


@pytest.mark.parametrize(
    "text",
    [
        r"Let $a_1 * b_1 * \{c\}$ be odd.",
        "It costs $5, or $10 late.",
        "Compute 2*3*4.",
        "Use List<String> and a <script> tag.",
        "Take grid[row][1], as shown [1][2].",
    ],
)
def test_text_that_looks_like_markup_stays_as_typed(text):
    assert read("notes.md", text).text == text


@pytest.mark.parametrize(
    "link", ["[this video](https://example.org)", "[this video][v]", "[this *video*][1]", "[this video][]"]
)
def test_a_link_is_its_text_whether_or_not_it_is_defined(link):
    assert read("notes.md", f"Watch {link}.\n\n[v]: https://example.org").text == "Watch this video."


def test_an_image_gives_its_caption():
    text = '![A photo](a.png "Ice floats.")\n\n![b.png](b.png)\nWatch it.'
    assert outline(read("notes.md", text)) == ["Ice floats.", "Watch it."]


def test_markdown_beneath_an_image_tag_is_still_markdown():
    assert read("notes.md", '<img src="a.png">\n*From* [the book](b.html).').text == "From the book."


def test_sections_for_staff_are_withheld():
    text = ":::: challenge\nAdd them.\n\n::: solution\n42\n:::\n::::\n\n::: {.instructor}\nGo slowly.\n:::\n\nNext."
    document = read("notes.md", text)
    assert (outline(document), document.withheld) == (["Add them.", "Next."], ("solutions", "instructor notes"))


@pytest.mark.parametrize(
    ("old", "new"), [("\n", "  \n"), ("# ", "#\xa0"), ("- ", "-\xa0"), ("Cells", "\x1b[32mCells\x1b[0m")]
)
def test_what_editors_and_terminals_add_changes_nothing(old, new):
    text = "# Cells\n\nThey grow\nand divide.\n\n- Mitosis\n\n" * 3
    assert read("notes.md", text.replace(old, new)) == read("notes.md", text)


def nested_lists(depth):
    return "".join(f"{'  ' * level}- Item {level}\n" for level in range(depth)) + "\nThe exam is on Monday."


@pytest.mark.parametrize("depth", [50, 64])
def test_deep_lists_lose_nothing(depth):
    items = [f"- Item {level}" for level in range(depth)]
    assert outline(read("notes.md", nested_lists(depth))) == [*items, "The exam is on Monday."]


@pytest.mark.parametrize("text", [nested_lists(65), nested_lists(500), "> " * 20_000 + "Deep"], ids=len)
def test_deeper_nesting_is_refused_quickly(text):
    with within_cpu_seconds(2), pytest.raises(ParseError, match=r"Line (1|65) .* limit of 64 lists"):
        read("notes.md", text)


def test_a_long_run_of_spaces_takes_linear_time():
    with within_cpu_seconds(2):
        assert read("notes.md", "Exam" + " " * 200_000 + "Monday").text == "Exam Monday"
