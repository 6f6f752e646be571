import pytest

from ragcore import ParseError
from tests.plugins.parsers.parsing import outline, read


def read_body(body, preamble=""):
    return read("notes.tex", f"\\documentclass{{article}}{preamble}\n\\begin{{document}}\n{body}\n\\end{{document}}")


def test_structure():
    body = r"""\maketitle \section*{Labs} The \emph{caf\'e} is worth 30\%; see \href{https://example.org/a%20b}{\course}.
\begin{enumerate}\item Mix \item Heat\end{enumerate}
\begin{verbatim}
if hot:  % kept
    stop()
\end{verbatim}"""
    document = read_body(body, r"\title{Biology}\newcommand{\course}{BIO 101}")
    assert document.title == "Biology"
    assert outline(document) == [
        *("# Biology", "## Labs", "The café is worth 30%; see BIO 101.", "1. Mix", "2. Heat"),
        "code: if hot:  % kept\n    stop()",
    ]


def test_maths_stays_as_written():
    inline, display = r"Take $\frac{a+b}{c}$.", "$$\nF=ma \\tag{2}\n$$"
    assert outline(read_body(f"{inline}\n{display}")) == [inline, f"formula: {display}"]


@pytest.mark.parametrize(
    ("secret", "name"),
    [
        ("% Secret", "comments"),
        (r"\begin{comment}Secret\end{comment}", "comments"),
        (r"\begin{solution}Secret\end{solution}", "solutions"),
        (r"\answer{Secret}", "solutions"),
        (r"\iffalse Secret \fi", "conditional text"),
        (r"\newif\ifsolutions \solutionstrue \ifsolutions Secret \fi", "conditional text"),
        (r"\newcommand{\aside}[1]{}\aside{Secret}", "hidden text"),
        (r"\note{Secret}", "speaker notes"),
        (r"\end{document} Secret", "text after the end of the document"),
    ],
)
def test_what_is_not_for_students_is_withheld(secret, name):
    document = read_body(f"Shown. {secret}")
    assert (document.text, document.withheld) == ("Shown.", (name,))


def test_other_files_are_not_opened(tmp_path):
    (other := tmp_path / "key.tex").write_text("Secret")
    document = read_body(f"Shown. \\input{{{other}}}")
    assert document.text == "Shown."
    assert "key.tex, which was not read" in document.warnings[0]


def test_a_macro_without_end_is_stopped():
    with pytest.raises(ParseError, match="expands without end"):
        read_body(r"\def\a{\a" + " x" * 200 + r"}\a")


def test_an_inner_list_is_lettered():
    body = r"\begin{enumerate}\item Write \begin{enumerate}\item Draft\end{enumerate}\item Rest\end{enumerate}"
    assert outline(read_body(body)) == ["1. Write", "a. Draft", "2. Rest"]
