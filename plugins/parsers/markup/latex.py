"""Reads LaTeX by way of HTML. Maths and code stay as written, and no other file is opened."""

import re
from functools import cache
from html import escape

from pylatexenc.latex2text import LatexNodes2Text

from plugins.parsers.findings import Findings
from plugins.parsers.markup.html import FORMULA_TAG, read_markup
from plugins.parsers.markup.latex_source import Source
from ragcore import Document, SourceFile, decode_text

BREAK = "<p></p>"
END_OF_ARGUMENT = "\0"  # decoded text never holds it
HEADINGS = {"chapter": 1, "section": 2, "subsection": 3, "subsubsection": 4, "paragraph": 5, "frametitle": 4}
WRAPPERS = {"textbf": "b", "textsuperscript": "sup", "sout": "del", "st": "del", "caption": "p", "enquote": "q"}
MATHS = re.compile(r"(equation|align|alignat|flalign|gather|multline|eqnarray|displaymath|math)\*?")
TABLES = {"tabular": 1, "longtable": 1, "tabular*": 2, "tabularx": 2, "tabulary": 2, "tblr": 1}  # leading arguments
LISTS = {"itemize": "ul", "description": "ul", "compactitem": "ul", "checkboxes": "ul", "thebibliography": "ul"}
LISTS |= dict.fromkeys(("enumerate", "compactenum", "questions"), "ol")
LISTS |= {"parts": 'ol type="a"', "choices": 'ol type="A"', "oneparchoices": 'ol type="A"'}
ITEMS = ("item", "question", "part", "subpart", "choice", "CorrectChoice", "correctchoice", "bibitem")
LAYOUT_ARGUMENTS = {"minipage": 1, "multicols": 1, "column": 1, "wrapfigure": 2, "spacing": 1, "subfigure": 1}
LAYOUT_ARGUMENTS |= {"thebibliography": 1, "adjustbox": 1, "adjustwidth": 2}
# Commands by the number of their leading arguments that are not text.
SETTINGS = {
    0: "centering noindent hline toprule midrule bottomrule hfill vfill smallskip medskip bigskip newpage clearpage "
    "pagebreak tableofcontents tiny scriptsize footnotesize small normalsize large Large LARGE huge Huge bf it em rm "
    "sc sf tt bfseries itshape ttfamily raggedright pause today appendix protect relax xspace endhead endfirsthead "
    "endfoot endlastfoot printanswers phantomsection hrule - / @",
    1: "documentclass usepackage label index vspace hspace pagestyle thispagestyle includegraphics color textcolor "
    "colorbox cellcolor rowcolor bibliographystyle bibliography cline cmidrule parbox scalebox raisebox hypersetup "
    "lstset geometry usetheme pagenumbering hyperlink hypertarget linespread nocite rotatebox",
    2: "setlength addtolength setcounter addtocounter rule resizebox fontsize multirow newtheorem fcolorbox",
    3: "definecolor addcontentsline",
}
SKIPPED_ARGUMENTS = {name: count for count, names in SETTINGS.items() for name in names.split()}
ACCENTS = frozenset("`'^~=u.\"rHvdckb")
SIGNS = {"~": " ", "--": "–", "---": "—", "``": "“", "''": "”", "`": "‘", "{": "", "}": "", "\\par": BREAK}
SIGNS |= {"\\LaTeX": "LaTeX", "\\TeX": "TeX", "\\newline": "<br>", "\\linebreak": "<br>", "\\and": ", "}
SIGNS |= {"\\textless": "&lt;", "\\textgreater": "&gt;", "\\textbackslash": "\\", "\\textbar": "|", "\\hfill": " "}
OTHER_FILES = ("input", "include", "subfile", "lstinputlisting", "verbatiminput", "includepdf")


def read(source: SourceFile) -> Document:
    text, warnings = decode_text(source.path.read_bytes(), source.language)
    findings = Findings(warnings)
    writer = _Writer(Source(text, findings), source.include_notes)
    page = read_markup("<body>" + writer.write())
    findings.withhold(*page.withheld)
    if writer.unknown:
        names = ", ".join(sorted(writer.unknown)[:10])
        findings.warn(f"These commands were not understood: {names}. If they print text, upload the compiled PDF.")
    return findings.document(page.blocks, " ".join(read_markup(writer.front.get("title", "")).text.split()))


def tex_as_html(tex: str, findings: Findings) -> str:
    return _Writer(Source(tex, findings), include_notes=False).write()


@cache
def _symbol(command: str) -> str:
    try:
        return LatexNodes2Text().latex_to_text(command)
    except Exception:  # it is one that needs arguments
        return ""


class _Writer:
    def __init__(self, tokens: Source, include_notes: bool) -> None:
        self.tokens, self.findings, self.include_notes = tokens, tokens.findings, include_notes
        self.front: dict[str, str] = {}
        self.environments: list[str] = []
        self.unknown: set[str] = set()

    def write(self) -> str:
        parts: list[str] = []
        while (token := self.tokens.next()) not in ("", END_OF_ARGUMENT, "\\end{document}"):
            if token == "\\begin{document}":
                parts.clear()
                self.unknown.clear()
            else:
                parts.append(self._token(token))
        if token == "\\end{document}" and "".join(self.tokens.until("")).strip():
            self.findings.withhold("text after the end of the document")
        return "".join(parts)

    def _written(self, tokens: list[str] | None) -> str:
        self.tokens.push([*(tokens or ()), END_OF_ARGUMENT])
        return self.write()

    def _argument(self) -> str:
        return self._written(self.tokens.argument())

    def _token(self, token: str) -> str:
        in_table = bool(self.environments) and self.environments[-1] in TABLES
        if token.isspace():
            return BREAK if token.count("\n") > 1 else " "
        if token in SIGNS:
            return SIGNS[token]
        if token in ("$", "\\("):
            closing = "$" if token == "$" else "\\)"
            return escape(token + self._maths(closing) + closing)
        if token in ("$$", "\\["):
            return self._formula(token, "$$" if token == "$$" else "\\]")
        if token == "&" and in_table:
            return "<td>"
        if token in ("\\\\", "\\tabularnewline"):
            self.tokens.star()
            if self.tokens.peek() == "[":
                self.tokens.option()
            return "<tr><td>" if in_table else "<br>"
        if environment := re.fullmatch(r"\\(begin|end) ?\{([^{}]*)\}", token):
            return self._begin(environment[2]) if environment[1] == "begin" else self._end(environment[2])
        if re.fullmatch(r"\\([a-zA-Z@]+|.)", token, re.DOTALL):
            return self._command(token[1:])
        return _verbatim(token) if token.startswith("\\") else escape(token)

    def _maths(self, closing: str) -> str:
        """As written, but for what is hidden."""
        parts = []
        while (token := self.tokens.take()) not in (closing, "", END_OF_ARGUMENT):
            if token == "$$" and closing == "$":
                self.tokens.push(["$"])
                break
            if not self.tokens.is_hidden(token):
                parts.append(token)
        if token == END_OF_ARGUMENT:
            self.tokens.push([token])
        return "".join(parts)

    def _formula(self, opening: str, closing: str) -> str:
        return f"<{FORMULA_TAG}>{escape(opening + self._maths(closing) + closing)}</{FORMULA_TAG}>"

    def _begin(self, name: str) -> str:
        if MATHS.fullmatch(name):
            return self._formula(f"\\begin{{{name}}}", f"\\end{{{name}}}")
        if name in ("tikzpicture", "picture", "pspicture"):
            self.tokens.until(f"\\end{{{name}}}")
            return BREAK
        self.environments.append(name)
        self.tokens.option("<>")
        option = self.tokens.option()
        for _ in range(TABLES.get(name) or LAYOUT_ARGUMENTS.get(name, 0)):
            self.tokens.option()
            self.tokens.argument()
        if name in TABLES:
            return "<table><tr><td>"
        if name in LISTS:
            style = re.search(r"\\(alph|Alph|roman|Roman)|^\(?([aAiI])[.)]", "".join(option or ()))
            letter = (style[2] or {"alph": "a", "Alph": "A", "roman": "i", "Roman": "I"}[style[1]]) if style else ""
            if not letter and name == "enumerate":
                letter = "1aiA"[(self.environments.count(name) - 1) % 4]
            return f'<ol type="{letter}">' if letter else f"<{LISTS[name]}>"
        if (name == "frame" or name.endswith("block")) and self.tokens.peek() == "{":
            level = HEADINGS["frametitle"] + (name != "frame")
            return f"<h{level}>{self._argument()}</h{level}>"
        if re.fullmatch("abstract|theorem|lemma|corollary|proposition|definition|example|remark|proof|exercise", name):
            return f"{BREAK}{name.capitalize()}{f' ({self._written(option)})' if option else ''}: "
        return BREAK

    def _end(self, name: str) -> str:
        if self.environments[-1:] == [name]:
            self.environments.pop()
        return "</table>" if name in TABLES else f"</{LISTS[name][:2]}>" if name in LISTS else BREAK

    def _command(self, name: str) -> str:
        tokens = self.tokens
        if name in ACCENTS:
            letters = self._argument().replace("ı", "i")
            return _symbol(f"\\{name}{{{letters[0]}}}") + letters[1:] if letters[:1].isalpha() else letters or name
        if not name.isalpha():
            return "" if name in "-/@!" else " " if name in ",;:" else escape(name)
        tokens.star()
        tokens.option("<>")
        if name in ITEMS and (name != "part" or "parts" in self.environments):
            return self._item(name)
        if name in HEADINGS or name == "part":
            tokens.option()
            return f"<h{HEADINGS.get(name, 1)}>{self._argument()}</h{HEADINGS.get(name, 1)}>"
        if name in WRAPPERS:
            tokens.option()
            return f"<{WRAPPERS[name]}>{self._argument()}</{WRAPPERS[name]}>"
        if name in SKIPPED_ARGUMENTS:
            for _ in range(SKIPPED_ARGUMENTS[name]):
                tokens.option()
                tokens.option("()")
                tokens.argument()
            return " " if name == "hspace" else ""
        return self._other_command(name)

    def _item(self, name: str) -> str:
        label = self._written(self.tokens.option())
        if name == "bibitem":
            label = f"[{escape(self.tokens.name())}]"
        elif name.lower() == "correctchoice":
            self.findings.withhold("solutions")
        return f"<li>({label} points) " if label and name in ("question", "part", "subpart") else f"<li>{label} "

    def _other_command(self, name: str) -> str:
        tokens = self.tokens
        match name:
            case "title" | "subtitle" | "author" | "institute" | "date":
                tokens.option()
                self.front[name] = self._argument()
            case "maketitle" | "titlepage":
                return "".join(
                    f"<h1>{text}</h1>" if key == "title" else f"<p>{text}</p>" for key, text in self.front.items()
                )
            case "footnote" | "thanks" | "marginpar":
                tokens.option()
                return f" ({self._argument()})"
            case "multicolumn":
                span, _ = tokens.name(), tokens.argument()
                return self._argument() + "<td>" * (min(int(span), 50) - 1 if span.isdecimal() else 0)
            case "ref" | "eqref" | "pageref" | "autoref" | "cref" | "Cref" | "cite" | "citep" | "citet":
                place = self._written(tokens.option())
                return f"[{escape(tokens.name())}{f', {place}' if place else ''}]"
            case "ensuremath":
                return escape(f"${tokens.name()}$")
            case "texorpdfstring":
                typeset, _ = self._argument(), tokens.argument()
                return typeset
            case "href":
                tokens.argument()
            case "fillin":
                while tokens.option() is not None:
                    self.findings.withhold("solutions")
                return "____"
            case "note" | "todo" | "phantom" | "invisible":
                tokens.option()
                argument = tokens.argument()
                if name == "note" and self.include_notes:
                    return f"<p>{self._written(argument)}</p>"
                self.findings.withhold({"note": "speaker notes", "todo": "comments"}.get(name, "hidden text"))
            case _ if name.lower() in OTHER_FILES:
                tokens.option()
                self.findings.note_included(tokens.name())
            case _ if tokens.peek() != "{" or _symbol(f"\\{name}") == _symbol(f"\\{name}{{x}}")[:-1] != "":
                if not (symbol := _symbol(f"\\{name}")):
                    self.unknown.add(f"\\{name}")
                    tokens.option()
                elif symbol.isalpha():  # Stra\ss e
                    tokens.skip_space()
                return escape(symbol)
            case _:  # any other command is taken to print its arguments
                arguments = [self._argument()]
                while tokens.peek() == "{":
                    arguments.append(self._argument())
                return " ".join(arguments)
        return ""


def _verbatim(token: str) -> str:
    if listing := re.match(r"\\begin\{([^}]*)\}(?:\[[^\]]*\])?(?:\{\w*\}(?=\s*\n))?", token):
        code = token[listing.end() :].removesuffix(f"\\end{{{listing[1]}}}")
        return f"<pre>{escape(code)}</pre>"
    if token.startswith("\\href"):
        return ""
    return escape(re.sub(r"^\\(url|verb\*?|lstinline(\[[^\]]*\])?)", "", token)[1:-1])
