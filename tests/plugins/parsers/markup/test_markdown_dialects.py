"""Markdown as it is written for Pandoc, Quarto, R Markdown, MyST and Jekyll."""

import pytest

from tests.plugins.parsers.parsing import outline, read, rows
from tests.support import within_cpu_seconds


@pytest.mark.parametrize(
    "text",
    [
        "Labs are\\index{lab!times} on Friday.\n\\index{Friday@\\texttt{Friday}}\n\n\\newpage",
        "\\noindent Labs are \\textbf{on} \\textcolor{red}{Friday}.\\label{labs}",
        "\\newcommand{\\R}[1]{\\mathbb{R}}\n\n\\begin{center}\nLabs are *on* Friday.\n\\end{center}",
        "Labs are on Friday.`\\hfill`{=latex}\n\n```{=latex}\n\\vspace{2cm}\n```\n\n```{=openxml}\n<w:p/>\n```",
        "```{=html}\n<p>Labs are on Friday.</p>\n```",
        '[Labs]{.smallcaps} are [on](a.html){target="_blank"} `Friday`{.r}. {#labs}',
        '::: {.callout-note title="Labs are on Friday."}\n:::',
        ":::: columns\n::: {.column width=50%}\nLabs are on Friday.\n:::\n::::",
        "{{< fa flask >}} Labs are on {{< meta day >}}.\n\n{{< pagebreak >}}",
        '{{< figure src="a.png" caption="Labs are on Friday." >}}',
        "[[Labs]{.underline}](a.html) are on Friday.",
        "![](a.png){alt='Labs are on Friday\\.' width=50%}",
        "Labs are on `r params$day`.",
        "Labs\xa0[-@a19] are on Friday [see @b20, p. 4; @c21].",
        "(ref:labs) Labs are on Friday.",
        "{{% notice tip %}}\nLabs are on Friday.\n{{% /notice %}}",
        '{% assign a = 1 %}\nLabs are [on]({{ site.baseurl }}/a) [{{ page.day }}]({{ "/b" | relative_url }}).',
        "{%- if page.day -%}\nLabs are [on]({% link a.md %}) Friday.\n{% endif %}",
        "* Contents\n{:toc}\n\nLabs are *on*{: .red} Friday.\n{: .note #labs}",
        "{: .note }\n> Labs are on Friday.",
        "(labs)=\n```{note}\n:class: tip\n\nLabs are {ref}`on <times>` {term}`Friday`.\n```\n\n+++",
        "::::{grid} 2\n:::{card}\n:link: a\nLabs are on {{ day }}.\n:::\n::::",
        "```{admonition} Labs are on Friday.\n---\nclass: tip\n---\n```\n\n```{index} single: labs\n```",
        "```{figure} lab.png\n:width: 50%\nLabs are on Friday.\n```",
        "```{exercise-start}\n:label: one\n```\nLabs are on Friday.\n```{exercise-end}\n```",
        '```{block, type="tip"}\nLabs are *on* Friday.\n```',
        '<x-note>class="summary" title="Labs"</x-note>\n\n![QR Code representing a URL](a.png) Labs are on Friday.',
    ],
)
def test_syntax_is_dropped_and_its_text_is_read(text):
    document = read("notes.Rmd", f"---\nday: Friday\nparams:\n  day: Friday\n---\n{text}")
    assert (outline(document), document.warnings, document.withheld) == (["Labs are on Friday."], (), ())


SYNTAX = r"\index{a} {{ b }} {% if c %} {{< d >}} [e]{.solution} {: .solution}"


@pytest.mark.parametrize(
    "form", ["`{}`", "``{}``", "<pre>\n{}</pre>", "```\n{}\n```", "    {}", "- ~~~liquid\n  {}\n  ~~~", "$$\n{}\n$$"]
)
def test_code_and_maths_keep_such_text(form):
    assert SYNTAX in read("notes.qmd", f"Type:\n\n{form.format(SYNTAX)}").text


@pytest.mark.parametrize(
    "text",
    [
        r"Let $\text{a} = x^{{n}}$ and \frac{1}{2} or \alpha.",
        r"Match \d{3} in C:\small or docs\appendix with \n.",
        "Take {1, 2}, {x=1}, {{ 7*7 }}, {-1, 1} or {:.2f}",
        "% of the marks: 50",
    ],
)
def test_text_that_only_resembles_it_stays(text):
    assert read("notes.md", text).text == text


@pytest.mark.parametrize(
    ("text", "code"),
    [
        ("```{python}\n#| label: fig-a\n#| fig-cap: A plot\nplot(x)\n```", "plot(x)"),
        ("```{code-cell} ipython3\n:tags: [raises-exception]\n\nplot(x)\n```", "plot(x)"),
        ("````{tip}\n```{code-block} c\n:linenos:\nf({{ x }})\n```\n````", "f({{ x }})"),
        ("{% highlight c %}\n# f({{ x }})\n{% endhighlight %}", "# f({{ x }})"),
        ("{% raw %}\n```\nf({{ x }})\n```\n{% endraw %}", "f({{ x }})"),
    ],
)
def test_a_chunk_is_its_code_without_its_options(text, code):
    assert outline(read("notes.qmd", text)) == [f"code: {code}"]


@pytest.mark.parametrize(
    "text",
    [
        "{{< include parts/week_1.qmd >}}",
        "{% include parts/week_1.qmd title='a' %}",
        '{% include_relative "parts/week_1.qmd" %}',
        "```{include} parts/week_1.qmd\n```",
        ":::{literalinclude} parts/week_1.qmd\n:lines: 1-3\n:::",
        '```{r, child="parts/week_1.qmd"}\n```',
        "\\VerbatimInput{parts/week_1.qmd}",
    ],
)
def test_an_included_file_is_named_in_a_warning(text):
    document = read("notes.md", f"Labs.\n\n{text}")
    assert document.text == "Labs." and "It includes parts/week_1.qmd, which was not read" in document.warnings[0]


def test_what_only_a_program_knows_is_left_open_with_a_warning():
    document = read("notes.qmd", "Due `r due[1]` in {{< var room >}}.\n\n{% if a %}Hall 1.{% else %}Hall 2.{% endif %}")
    assert outline(document) == ["Due … in ….", "Hall 1. / Hall 2."]
    assert "a program fills in" in document.warnings[0] and "Every branch" in document.warnings[1]
    assert read("notes.md", "Type `r 5` to run it.").text == "Type r 5 to run it."


def test_a_term_stays_with_its_definition():
    text = "cell\n:   A unit of life.\n\\index{cell}\n\n    It divides.\n\ngene\n\n: A unit of heredity."
    assert outline(read("notes.md", text)) == ["cell: A unit of life.", "It divides.", "gene: A unit of heredity."]


@pytest.mark.parametrize(
    "old", ["~~9~~", "<s>9</s>", "<del>9</del>", "\\sout{9}", "{del}`9`", '[9]{style="text-decoration: line-through"}']
)
def test_struck_out_text_is_withheld(old):
    document = read("notes.md", f"Due on {old} 23 March.")
    assert (document.text, document.withheld) == ("Due on 23 March.", ("struck-out text",))


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("notes.md", "- [x] Calculator\n- [ ] Textbook"),
        ("notes.html", "<ul><li><input type=checkbox checked>Calculator<li><label><input type=CHECKBOX> Textbook"),
    ],
)
def test_check_boxes_keep_their_state(name, text):
    assert outline(read(name, text)) == ["- ☑ Calculator", "- ☐ Textbook"]


@pytest.mark.parametrize("opening", ["{% a ", "{{ a |", "\\a{", "\\index{", "[a]{.b ", "`"])
def test_syntax_that_is_never_closed_is_read_quickly(opening):
    with within_cpu_seconds(2):
        assert read("notes.md", "Exam {{ a }} " + opening * 2_000).text.startswith("Exam")


def test_a_cross_reference_is_shown_as_in_latex_and_an_address_stays():
    text = "See @fig-cell and [@sec-labs], ask @staff or [mail help@sec-lab.example]."
    assert read("notes.qmd", text).text == "See [fig-cell] and [sec-labs], ask @staff or [mail help@sec-lab.example]."


@pytest.mark.parametrize(
    "table",
    [
        "  Task    Weight\n  ------  ------\n  *Quiz*  15%\n  Exam    85%",
        "+------+--------+\n| Task | Weight |\n+======+========+\n| Quiz | ~~5%~~ 15% |\n+------+--------+\n"
        "| Exam | 85%    |\n+------+--------+",
        "```{list-table}\n:header-rows: 1\n\n* - Task\n  - Weight\n* - Quiz\n  - 15%\n* - Exam\n  - 85%\n```",
        "+------+--------+\n| Task | Weight |\n+======+========+\n| ```  |        |\n| Quiz | 15%    |\n"
        "| ```  |        |\n+------+--------+\n| Exam | 85%    |\n+------+--------+",
        ':::{csv-table}\n:header: "Task", "Weight"\n\n"Quiz", "15%"\nExam, 85%\n:::',
        "```{csv-table}\n:header-rows: 1\nTask,Weight\nQuiz,15%\nExam,85%\n```",
    ],
    ids=["simple", "grid", "list", "grid with code", "csv with a header", "csv"],
)
def test_tables_keep_their_columns(table):
    document = read("notes.md", f"Marks:\n\n{table}\n\nGood luck.")
    assert rows(document) == [("Task | Weight", "Quiz | 15%"), ("Task | Weight", "Exam | 85%")]
    assert outline(document)[-1] == "Good luck."


def test_the_lines_between_a_grids_rules_are_one_row_unless_only_its_header_is_ruled_off():
    rule, header = "+-------+---------------+ \n", "| Task  | Rules         |\n"
    quiz, exam = (
        "| Quiz  | Late gets a   |\n|       | mark of zero. |\n",
        "| Final | Two hours     |\n| exam  | in the hall.  |\n",
    )
    grid = read("notes.md", rule.join(["", header, quiz, exam, ""]))
    assert grid.text == "Task | Rules\nQuiz | Late gets a mark of zero.\nFinal exam | Two hours in the hall."
    assert len(read("notes.md", rule.join(["", header, exam, ""])).text.splitlines()) == 3


def test_a_code_fence_that_fills_its_cell_moves_no_text_to_another_column():
    rule = "+---+-----+\n"
    grid = rule.join(["", "|Cmd|Does |\n", "|```|Lists|\n|ls |files|\n|```|     |\n", "|cd |Moves|\n", ""])
    assert read("notes.md", grid).text.splitlines()[1] == "ls | Lists files"


def test_pandocs_subscripts_and_superscripts_are_read_and_plain_carets_and_tildes_stay():
    assert (
        read("notes.qmd", "H~2~O, Ca^2+^ and 2^10^.").text
        == read("a.html", "H2O, Ca<sup>2+</sup> and 2<sup>10</sup>.").text
    )
    typed = "Take x^2+y^2, e^x-e^-x or a^b^c for ~5 or 3~4~5 days."
    assert read("notes.md", typed).text == typed


@pytest.mark.parametrize("drawing", ["+---+---+\n+---+---+", "+---+---+\n| a | b |\n+---+---+", "--- ---\na  b"])
def test_what_only_begins_like_a_table_loses_nothing(drawing):
    text = read("notes.md", f"{drawing}\n\nGood luck.").text
    assert set(filter(str.isalpha, drawing)) <= set(text) and text.endswith("Good luck.")
