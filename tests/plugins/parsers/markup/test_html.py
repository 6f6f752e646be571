import pytest

from ragcore import ParseError
from tests.plugins.parsers.parsing import outline, read, rows
from tests.support import within_cpu_seconds


def test_structure():
    page = """<title>Biology</title><nav>Home</nav><script>alert(1)</script><h2>Labs</h2>
    <div>Wear <b>gog</b>gles.</div><div>Hall 2<br>10<sup>3</sup> m</div><ul><li>Pen</ul><ol start=3><li>Mix<li>Heat</ol>
    <pre>if hot:\n    stop()</pre>
    <math display="block"><mfrac><mrow><mi>a</mi><mo>+</mo><mi>b</mi></mrow><mi>c</mi></mfrac></math>"""
    document = read("page.html", page)
    assert document.title == "Biology"
    assert outline(document) == [
        *("## Labs", "Wear goggles.", "Hall 2\n10^3 m", "- Pen", "3. Mix", "4. Heat"),
        *("code: if hot:\n    stop()", "formula: (a+b)/c"),
    ]


def test_spanning_cells_stay_under_their_columns():
    table = (
        "<tr><th>Week<th>Day<th>Topic<tr><td rowspan=2>1<td>Mon<td>Cells<tr><td>Wed<td>Genes<tr><td colspan=2>2<td>Rest"
    )
    found = rows(read("page.html", f"<table>{table}</table>"))
    assert found == [("Week | Day | Topic", text) for text in ("1 | Mon | Cells", "1 | Wed | Genes", "2 |  | Rest")]


def test_a_table_used_for_layout_is_read_as_prose():
    page = "<table><tr><td><h1>Biology</h1><td><p>Welcome.</table>"
    assert outline(read("page.html", page)) == ["# Biology", "Welcome."]


@pytest.mark.parametrize(
    ("secret", "name"),
    [
        ("<p hidden>Secret</p>", "hidden elements"),
        ('<div style="DISPLAY: None"><p>Secret</p></div>', "hidden elements"),
        ('<span style="font-size:0">Secret</span>', "hidden elements"),
        (
            '<style>@media screen { .key p { visibility: hidden } }</style><div class="key"><p>Secret</div>',
            "hidden elements",
        ),
        ("<template>Secret</template>", "hidden elements"),
        ("<!-- Secret -->", "comments"),
        ("<del>Secret</del>", "struck-out text"),
        ('<aside class="notes">Secret</aside>', "speaker notes"),
    ],
)
@pytest.mark.parametrize("file_name", ["page.html", "page.md"])
def test_what_a_reader_would_not_see_is_withheld(file_name, secret, name):
    document = read(file_name, f"<p>Shown.</p>\n\n{secret}")
    assert (document.text, document.withheld) == ("Shown.", (name,))


@pytest.mark.parametrize(
    "css",
    [
        'a::after { content: "}" } .key { display: none }',
        'a::after { content: "/*" } .key { display: none } /* done */',
        '.key { display: none; background: url("a;display:block") }',
        ":is(.other, .key) { display: none }",
        ".key { display: NONE ! important } p.key { display: block }",
        "@media print, screen { .key { display: none } }",
        "@layer base { .key { display: none",
        "<!-- .key { display: /* for now */ none } -->",
    ],
)
def test_styles_are_read_as_a_browser_reads_them(css):
    assert read("page.html", f"<style>{css}</style><p>Shown.<p class=key>Secret").text == "Shown."


def test_what_is_hidden_only_in_print_or_shown_again_is_read():
    style = "<style>@media print { p { display: none } } div { display: none } #b { display: block }</style>"
    assert outline(read("page.html", f"{style}<p>One.</p><div id=b>Two.</div>")) == ["One.", "Two."]


@pytest.mark.parametrize(
    ("alt", "kept"),
    [("A cell dividing", True), ("College logo", False), ("IMG_2.png", False)],
)
def test_only_alt_text_that_describes_something_is_read(alt, kept):
    assert (alt in read("page.html", f'<p>See: <img src="a.png" alt="{alt}">').text) is kept


def test_thousands_of_unclosed_tags():
    assert read("page.html", "<font>" * 5_000 + "Deep").text == "Deep"


@pytest.mark.parametrize("level", ["<table><tr><td>a<td>", "<table><tr><th>a<th>"], ids=["layout", "data"])
def test_tables_are_read_up_to_a_depth_and_refused_quickly_beyond_it(level):
    assert read("page.html", level * 32 + "Deep").text.endswith("Deep")
    with within_cpu_seconds(2), pytest.raises(ParseError, match="limit of 32 levels"):
        read("page.html", level * 8_000)


def test_spanning_cells_do_not_multiply_the_text_of_nested_tables():
    page = "<table><tr><td>a<td>b<tr><th>c<td rowspan=2>" * 12 + "Deep" + "<tr><td>d</table>" * 12
    assert read("page.html", page).text.count("Deep") == 2
