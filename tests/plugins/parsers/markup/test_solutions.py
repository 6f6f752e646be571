"""Solutions in source files never reach students, and what only resembles one does."""

import pytest

from tests.plugins.parsers.builders import cell, notebook
from tests.plugins.parsers.parsing import read

SWITCHES = r"\newboolean{solutions}\newtoggle{solutions}\newif\ifdraft\newif\ifstudent"


def latex(body):
    return read(
        "sheet.tex", rf"\documentclass{{exam}}{SWITCHES}\begin{{document}}Before. {body} After.\end{{document}}"
    )


def markdown(body, front_matter=""):
    return read("sheet.qmd", f"{front_matter}Before.\n\n{body}\n\nAfter.")


def assert_withheld(document):
    assert document.text.split() == ["Before.", "After."]
    assert document.withheld


@pytest.mark.parametrize("word", ["solution", "solutions", "answer", "answers", "Answer"])
@pytest.mark.parametrize(
    "make",
    [
        lambda word: latex(rf"\begin{{{word}}}SECRET\end{{{word}}}"),
        lambda word: latex(rf"\{word}{{1}}{{SECRET}}"),
        lambda word: latex(rf"\newif\if{word}\{word}true\if{word} SECRET\fi"),
        lambda word: markdown(f"::: {word}\nSECRET\n:::"),
        lambda word: markdown(f"::: {{#a .{word}}}\n::: tip\nSECRET\n:::\nSECRET\n:::"),
        lambda word: markdown(f"[The *SECRET* is [1]]{{.{word}}}"),
        lambda word: markdown(f"::: task\n## Key {{#key .{word}}}\nSECRET\n\n### More\nSECRET\n:::"),
        lambda word: markdown(f"```{{r ex1-{word}}}\nSECRET\n```"),
        lambda word: markdown(f"```{{{word}}}\nSECRET\n```"),
        lambda word: markdown(f'<div class="{word}">\n\nSECRET\n\n</div>'),
        lambda word: markdown(f"> ## Key\n> SECRET\n>\n> ~~~\n> SECRET\n> ~~~\n> {{: .output}}\n{{: .{word}}}"),
        lambda word: markdown(f"> > SECRET\n> {{: .{word}}}\n{{: .challenge}}"),
        lambda word: markdown(f"{{: .{word} }}\n> SECRET"),
        lambda word: markdown(f"- SECRET\n- SECRET\n{{: .wide}}\n{{:.{word}}}"),
        lambda word: markdown(f"```\nSECRET\n```\n\n{{: class='{word}'}}"),
        lambda word: markdown(f"*SECRET*{{: .{word}}}"),
        lambda word: markdown(f":::{{{word}}} one\n:class: dropdown\nSECRET\n:::"),
        lambda word: markdown(f"```{{note}}\n:class: dropdown {word}\nSECRET\n```"),
        lambda word: markdown(f"```{{dropdown}} Show {word}\nSECRET\n```"),
        lambda word: markdown(f"```{{{word}-start}} one\n```\nSECRET\n```{{{word}-end}}\n```"),
        lambda word: markdown(f'+++ {{"tags": ["{word}"]}}\n# SECRET\n+++'),
        lambda word: markdown(f'::: {{.callout-tip collapse="true"}}\n## {word}\nSECRET\n:::'),
        lambda word: markdown(f'::: {{.callout-tip title="{word}"}}\nSECRET\n:::'),
        lambda word: markdown(f"<details><summary>{word}</summary>\n\nSECRET\n\n</details>"),
        lambda word: markdown(f"\\begin{{{word}}}\nSECRET\n\nSECRET\n\\end{{{word}}}"),
        lambda word: markdown(f"\\{word}{{SECRET}}"),
        lambda word: markdown(f"{{% if site.{word} %}}{{% if a %}}SECRET{{% endif %}}\n\n    SECRET\n\n{{% endif %}}"),
        lambda word: markdown(f"{{{{% {word} %}}}}\nSECRET\n{{{{% /{word} %}}}}"),
        lambda word: read("a.html", f'<p>Before.<div class="box {word}">SECRET</div><p>After.'),
        lambda word: read(
            "a.ipynb",
            notebook(cell("markdown", "Before."), cell("code", "SECRET", tags=[word]), cell("code", "After.")),
        ),
        lambda word: read("a.ipynb", notebook(cell("code", f"Before.\n# BEGIN {word}\nSECRET\n# END {word}\nAfter."))),
    ],
)
def test_every_format_knows_the_same_words(make, word):
    assert_withheld(make(word))


@pytest.mark.parametrize(
    "body",
    [
        r"\ifthenelse{\NOT\boolean{solutions}}{Blank}{SECRET}",
        r"\ifthenelse{\equal{\version}{A}}{SECRET}{SECRET}",
        r"\ifthenelse{\boolean{undeclared}}{SECRET}{SECRET}",
        r"\ifundef{\withkey}{Blank}{SECRET}",
        "\\ifundef\\withkey\n  {Blank}%\n  {SECRET}",
        r"\nottoggle{solutions}{Blank}{SECRET}",
        r"\ifstrequal{a}{b}{SECRET}{SECRET}",
        r"\IfFileExists{key.tex}{SECRET}{Blank}",
        r"\ifdefined\hidesolutions\else SECRET\fi",
        r"\ifx\a\undefined \ifdraft SECRET\else SECRET\fi \else SECRET\fi",
        r"\unless\ifsolutions Blank\else SECRET\fi",
        r"\newif\ifwithoutanswers \ifwithoutanswers Blank\else SECRET\fi",
        r"\ifstudent Blank\else SECRET\fi",
        r"\ifundeclared SECRET\else SECRET\fi",
        r"\ifdefined\a\drafttrue\fi \ifdraft Blank\else SECRET\fi",
        r"\ifdefined\a\newcommand{\reveal}[1]{}\else\newcommand{\reveal}[1]{#1}\fi \reveal{SECRET}",
        r"\ifdefined\a\includecomment{worked}\else\excludecomment{worked}\fi \begin{worked}SECRET\end{worked}",
        r"\newenvironment{worked}{\ifsolutions}{\fi}\begin{worked}SECRET\end{worked}",
        r"\instructornote{SECRET}\begin{instructor}SECRET\end{instructor}",
    ],
)
def test_both_branches_are_withheld_unless_a_plain_switch_chooses(body):
    assert_withheld(latex(body))


@pytest.mark.parametrize(
    ("body", "shown"),
    [
        (r"\ifdraft SECRET\else Final.\fi", "Final."),
        (r"\drafttrue\ifdraft Draft.\else SECRET\fi", "Draft."),
        (r"\ifprintanswers SECRET\else Blank.\fi", "Blank."),
        (r"\toggletrue{solutions}\iftoggle{solutions}{SECRET}{Blank.}", "Blank."),
        (r"\newboolean{long}\setboolean{long}{true}\ifthenelse{\boolean{long}}{Long.}{SECRET}", "Long."),
        (r"\newcommand{\reveal}[1]{\ifsolutions #1\fi}$x=\reveal{SECRET}$", "$x=$"),
        (r"$a \iff b \not= c$", r"$a \iff b \not= c$"),
        (r"\instructor{Dr Lee}", "Dr Lee"),
        (r"\newcommand{\instructoremail}[1]{Write to #1.}\instructoremail{Lee}", "Write to Lee."),
        (r"\resolution{300 dpi}", "300 dpi"),
    ],
)
def test_what_students_would_see_is_read(body, shown):
    assert latex(body).text == f"Before. {shown} After."


@pytest.mark.parametrize(
    "body",
    [
        '::: {.content-visible when-profile="staff"}\nSECRET\n:::',
        '::: {.content-visible unless-meta="handout"}\nSECRET\n:::',
        '::: {.content-hidden when-format="html"}\nSECRET\n:::',
        '[SECRET]{.content-visible when-profile="staff"}',
        '```{.python .content-visible when-meta="key"}\nSECRET\n```',
        "::: {#sol-sum}\nSECRET\n:::",
        "```{r, echo=FALSE}\nSECRET\n```",
        "```{r sum, include = F}\nSECRET\n```",
        "```{asis, echo=params$full}\nSECRET\n```",
        "```{python}\n#| echo: false\nSECRET\n```",
        "```{r}\n#| include: !expr params$full\nSECRET\n```",
        "```{r include=FALSE}\nknitr::opts_chunk$set(fig.dim = c(4, 3), echo = FALSE)\n```\n\n```{r}\nSECRET\n```",
        '`r if (!full) "<!--"`\n\nSECRET\n\n`r if (!full) "-->"`',
        "{% comment %}\nSECRET\n\n```\nSECRET\n```\n{% endcomment %}",
        "{::comment}\nSECRET\n\nSECRET\n{:/comment}",
        "{% if site.time > page.opens %}SECRET{% endif %}",
        "\\iffalse\nSECRET\n\nSECRET\n\\fi",
        "````{note}\n```{r}\n#| echo: false\nSECRET\n```\n````",
        "```{r include=FALSE}\nopts_chunk$set(echo = FALSE)\n```\n\n```{asis}\nSECRET\n```",
        "::: {solution}\n::: tip\nSECRET\n:::\nSECRET\n:::",
        "(key)=\n% SECRET",
        "```{only} staff\nSECRET\n```",
        "```{code-cell}\n---\ntags: [remove-cell]\n---\nSECRET\n```",
    ],
)
def test_conditional_blocks_and_chunks_that_are_not_shown_are_withheld(body):
    assert_withheld(markdown(body))


def test_a_chunk_follows_the_front_matter_unless_it_says_otherwise():
    body = "```{r}\nSECRET\n```\n\n```{r, echo=TRUE}\nmean(x)\n```"
    assert markdown(body, "---\nexecute:\n  echo: false\n---\n").text == "Before.\n\nmean(x)\n\nAfter."


def test_a_notebook_cell_that_quarto_would_not_show_is_withheld():
    cells = [cell("code", text) for text in ("Before.", "#| echo: false\nSECRET", "After.")]
    assert_withheld(read("a.ipynb", notebook(*cells)))


@pytest.mark.parametrize(
    "body",
    [
        '::: {.content-visible when-format="html"}\nShown\n:::',
        '```{r, eval=FALSE, fig.cap="The answer"}\nShown\n```',
        "```{r}\nShown(echo=FALSE)\n```",
        "## Shown {#solutions}",
        "```{only} html\nShown\n```",
        "```{note} Check your answers\nShown\n```",
        '::: {.callout-note title="Buffer solutions" file="a.key"}\nShown\n:::',
        "Shown in $a[i]{x}$ and [b]{.underline}",
    ],
)
def test_other_blocks_and_chunks_are_read(body):
    document = markdown(body)
    assert "Shown" in document.text and document.text.endswith("After.") and not document.withheld


ENTRY = '<p>Is it recorded?<div class="answer">Yes.</div>'


@pytest.mark.parametrize(
    ("page", "is_read"),
    [
        (f"<title>Course FAQ</title><h2>Lectures</h2>{ENTRY}", True),
        (f"<h1>Biology</h1><h2>Frequently asked questions</h2><h3>Is there a quiz?</h3>{ENTRY}", True),
        (f'<div class="faq-item">{ENTRY}</div>', True),
        (ENTRY, False),
        (f"<h2>FAQ</h2><h2>Week 1</h2>{ENTRY}", False),
        (f"<h1>FAQ</h1><h2>Practice problems</h2>{ENTRY}", False),
        (f"<h1>FAQ</h1>{ENTRY.replace('answer', 'answer solution')}", False),
        (f"<style>.answer {{ display: none }}</style><h1>FAQ</h1>{ENTRY}", False),
    ],
)
def test_answers_are_read_only_where_the_page_says_that_they_are_an_faqs(page, is_read):
    document = read("page.html", page)
    assert ("Yes." in document.text, not document.withheld) == (is_read, is_read)
