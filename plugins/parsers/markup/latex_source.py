"""LaTeX source as tokens, with comments dropped, conditionals decided and the author's own macros expanded."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from plugins.parsers.findings import Findings
from ragcore import ParseError

TOKEN = re.compile(
    r"(?P<verbatim>\\begin\{(?P<name>[vV]erbatim\*?|lstlisting|minted|alltt|comment)\}.*?(?:\\end\{(?P=name)\}|\Z)"
    r"|\\(?:verb\*?|lstinline(?:\[[^\]\n]*\])?)(?![a-zA-Z])(?:\{[^}\n]*\}|(?P<mark>\S)[^\n]*?(?P=mark))"
    r"|\\(?:url|href)\{[^{}#\\][^{}]*\})"
    r"|(?P<comment>%[^\n]*(?:\n[ \t]*(?![ \t]*\n))?)"
    r"|\\(?:begin|end) ?\{[^{}]*\}|\\[a-zA-Z@]+|\\.|#\d|\$\$|\s+|``|''|-{2,3}|[^\W_]+|.",
    re.DOTALL,
)
FOR_STAFF = re.compile(
    r"solution|answer|^(?:if|show|print)*(?:sol|soln|sols|ans|key)\*?$|instructor|teacher|rubric|markscheme", re.I
)
TEX_CONDITIONALS = re.compile(r"\\if(x|num|dim|odd|case|cat|defined|csname|[hvm]mode|true|false)?")
BRACED_CONDITIONALS = re.compile(r"\\if(thenelse|toggle|bool|def|undef|strequal|strempty|blank)")
MAX_EXPANDED = 2_000_000


class Macro(NamedTuple):
    parameters: int
    default: list[str] | None
    body: list[str]


class Tokens:
    def __init__(self, text: str, findings: Findings) -> None:
        self.findings = findings
        self.macros: dict[str, Macro] = {}
        self.switches: dict[str, bool] = {}
        self.excluded: set[str] = set()  # environments that the document itself hides
        self._expanded = 0
        self._stack = []
        for token in TOKEN.finditer(text):
            if token["comment"] or token["name"] == "comment":
                findings.withhold("comments")
            else:
                self._stack.append(token[0])
        self._stack.reverse()

    def peek(self) -> str:
        return self._stack[-1] if self._stack else ""

    def take(self) -> str:
        """The next token as written; "" at the end."""
        return self._stack.pop() if self._stack else ""

    def push(self, tokens: Iterable[str]) -> None:
        before = len(self._stack)
        self._stack += reversed(list(tokens))
        self._expanded += len(self._stack) - before + 1
        if self._expanded > MAX_EXPANDED:
            raise ParseError("A macro in this LaTeX file expands without end. Upload the compiled PDF instead.")

    def skip_space(self) -> None:
        while self.peek().isspace() and self.peek().count("\n") < 2:
            self.take()

    def until(self, closing: str, opening: str = "") -> list[str]:
        tokens, depth = [], 0
        while (token := self.take()) and (token != closing or depth):
            depth += (token == opening) - (token == closing)
            tokens.append(token)
        return tokens

    def argument(self) -> list[str]:
        self.skip_space()
        token = self.take()
        if token.isalnum() and len(token) > 1:
            self.push([token[1:]])
            return [token[0]]
        return self.until("}", "{") if token == "{" else [token]

    def option(self, brackets: str = "[]") -> list[str] | None:
        if self.peek().isspace() and self.peek().count("\n") < 2 and self._stack[-2:-1] == [brackets[0]]:
            self.take()
        if self.peek() != brackets[0]:
            return None
        self.take()
        return self.until(brackets[1], brackets[0])

    def star(self) -> None:
        if self.peek() == "*":
            self.take()

    def name(self) -> str:
        return "".join(self.argument()).strip()

    def next(self) -> str:
        """The next token that is to be typeset."""
        while (token := self.take()).startswith("\\"):
            if not (self._withhold(token) or self._define(token) or self._decide(token) or self._expand(token)):
                break
        return token

    def is_hidden(self, token: str) -> bool:
        """Drops what the token hides, and leaves macros as they are."""
        return token.startswith("\\") and (self._withhold(token) or self._decide(token))

    def _withhold(self, token: str) -> bool:
        if token.startswith("\\begin") and "{" in token:
            name = token.partition("{")[2][:-1]
            if not FOR_STAFF.search(name) and name not in self.excluded:
                return False
            self.until(token.replace("\\begin", "\\end"), token)
            self.findings.withhold("solutions" if FOR_STAFF.search(name) else "comments")
            return True
        if token.startswith("\\if") or not FOR_STAFF.search(token[1:]) or "{" in token:
            return False
        macro = self.macros.get(token)
        optional, spaced = self.option(), self.peek().isspace() and self._stack[-2:-1] == ["{"]
        if optional is None and self.peek() != "{" and not spaced and not (macro and macro.parameters):
            return False
        for _ in range(macro.parameters - (macro.default is not None) if macro else int(self.peek() == "{" or spaced)):
            self.argument()
        self.findings.withhold("solutions")
        return True

    def _define(self, token: str) -> bool:
        if re.fullmatch(r"\\((re)?new|provide|DeclareRobust)[cC]ommand|\\(re)?newenvironment", token):
            self.star()
            name, count, default = self.name(), "".join(self.option() or "0"), self.option()
            macro = Macro(int(count) if count.isdigit() else 0, default, self.argument())
            if token.endswith("environment"):
                self.macros[f"\\begin{{{name}}}"] = macro
                self.macros[f"\\end{{{name}}}"] = Macro(0, None, self.argument())
                if {"\\comment", "\\setbox", "\\iffalse"} & set(macro.body):
                    self.excluded.add(name)
            elif not re.fullmatch(r"\\((sub)*section|chapter|paragraph|item|maketitle)", name):  # only restyled
                self.macros[name] = macro
        elif token in ("\\def", "\\gdef", "\\edef"):
            name, parameters = self.name(), self.until("{")
            self.macros[name] = Macro(sum(part.startswith("#") for part in parameters), None, self.until("}", "{"))
        elif token == "\\let":
            name, meaning = self.name(), self.name()
            meaning = self.name() if meaning == "=" else meaning
            if meaning in ("\\iftrue", "\\iffalse"):
                self.switches[name[3:]] = meaning == "\\iftrue"
            elif meaning in self.macros:
                self.macros[name] = self.macros[meaning]
        elif token == "\\excludecomment":
            self.excluded.add(self.name())
        elif token in ("\\newif", "\\newtoggle", "\\newboolean", "\\newbool"):
            self.switches[self.name().removeprefix("\\if")] = False
        elif token in ("\\toggletrue", "\\togglefalse", "\\booltrue", "\\boolfalse"):
            self.switches[self.name()] = token.endswith("true")
        elif token in ("\\setboolean", "\\settoggle", "\\setbool"):
            name = self.name()
            self.switches[name] = self.name() == "true"
        elif (setting := re.fullmatch(r"\\(\w+)(true|false)", token)) and setting[1] in self.switches:
            self.switches[setting[1]] = setting[2] == "true"
        else:
            return False
        return True

    def _is_conditional(self, token: str) -> bool:
        other = token == "\\iff" or token in self.macros or BRACED_CONDITIONALS.fullmatch(token)
        return token.startswith("\\if") and not other

    def _is_on(self, name: str) -> bool:
        """A switch that shows solutions is off for students, however the file sets it."""
        if FOR_STAFF.search(name):
            return bool(re.match("hide|no", name))
        return self.switches.get(name, False)

    def _decide(self, token: str) -> bool:
        if BRACED_CONDITIONALS.fullmatch(token):
            test, when_true, when_false = self.name(), self.argument(), self.argument()
            self.push(when_true if self._is_on(re.sub(r"^\\boolean\{(.*)\}$", r"\1", test)) else when_false)
            self.findings.withhold("conditional text")
        elif token == "\\else":
            self._skip_branch()
        elif self._is_conditional(token):
            if token == "\\ifdefined":
                name = self.name()
                holds = name in self.macros and not FOR_STAFF.search(name[1:])
            else:
                holds = token == "\\iftrue" or self._is_on(token[3:])
            if TEX_CONDITIONALS.fullmatch(token) and token not in ("\\iftrue", "\\iffalse", "\\ifdefined"):
                # Only TeX can decide these, and either branch may be the one for staff.
                while self._skip_branch() == "\\else":
                    pass
            elif not holds:
                self._skip_branch()
        return token in ("\\else", "\\fi") or self._is_conditional(token) or bool(BRACED_CONDITIONALS.fullmatch(token))

    def _skip_branch(self) -> str:
        depth = 0
        while (token := self.take()) and (depth or token not in ("\\else", "\\fi")):
            depth += self._is_conditional(token) - (token == "\\fi")
        if not token:
            self.findings.warn("An \\if has no \\fi, so the rest of the file was not read. Upload the compiled PDF.")
        self.findings.withhold("conditional text")
        return token

    def _expand(self, token: str) -> bool:
        if not (macro := self.macros.get(token)):
            return False
        arguments = [] if macro.default is None else [self.option() or macro.default]
        arguments += [self.argument() for _ in range(macro.parameters - len(arguments))]
        values = {f"#{number}": argument for number, argument in enumerate(arguments, 1)}
        if any(argument and name not in macro.body for name, argument in values.items()):
            self.findings.withhold("hidden text")
        self.push(part for written in macro.body for part in values.get(written, [written]))
        return True
