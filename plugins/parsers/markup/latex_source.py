"""What LaTeX source would show to students: macros are expanded, and whatever may be for staff is withheld."""

import re
from typing import NamedTuple

from plugins.parsers.findings import Findings
from plugins.parsers.markup.latex_tokens import Tokens
from plugins.parsers.markup.staff_marks import CONDITIONAL, INSTRUCTOR_NOTES, SOLUTION_WORDS, marked_as

DEFINES = r"\\(?:(?:re)?new|provide|DeclareRobust)[cC]ommand|\\(?:re)?newenvironment"
DEFINED_NAME = re.compile(rf"(?:{DEFINES}|\\[ge]?def|\\let|\\\w+(?:comment|Environ|Command))\b[*\s{{]*(\\?[\w@]+)")
# Those of ifthen, etoolbox, xstring and the kernel. Any other \if... is taken to run to its \fi.
BRACED_CONDITIONAL = re.compile(
    r"\\(if(thenelse|toggle|bool(expr)?|blank|str(equal|empty)|(cs)?(un)?def|(def|cs)(macro|empty|void|equal|string)"
    r"|(num|dim)(comp|equal|greater|less))|not(toggle|bool|blank)|(?P<varies>If[A-Z]|@if)\w*)"
)
SHOWS_SOLUTIONS = re.compile(rf"(show|print|with)?({'|'.join(SOLUTION_WORDS)}|instructor|teacher)", re.IGNORECASE)


class Macro(NamedTuple):
    parameters: int
    default: list[str] | None
    body: list[str]


class Source(Tokens):
    def __init__(self, text: str, findings: Findings) -> None:
        super().__init__(text, findings)
        self.macros: dict[str, Macro] = {}
        self.switches = {"true": True, "false": False}
        self.excluded: dict[str, str] = {}  # commands and environments that the document may hide, and as what

    def next(self) -> str:
        """The next token that is to be typeset."""
        while (token := self.take()).startswith("\\"):
            if not (self._withhold(token) or self._define(token) or self._decide(token) or self._expand(token)):
                break
        return token

    def is_hidden(self, token: str) -> bool:
        """Drops what the token hides, and leaves a macro as it is unless it may hide something."""
        if not token.startswith("\\"):
            return False
        return self._withhold(token) or self._decide(token) or (self._may_hide(token) and self._expand(token))

    def _may_hide(self, token: str) -> bool:
        count, _, body = self.macros.get(token, Macro(0, None, []))
        drops_an_argument = any(f"#{number + 1}" not in body for number in range(count))
        hides = (self._runs_to_fi(part) or BRACED_CONDITIONAL.fullmatch(part) or self._mark(part) for part in body)
        return drops_an_argument or any(hides)

    def _mark(self, token: str) -> str:
        """Why the command's arguments, or the environment that it begins, are withheld."""
        if environment := re.fullmatch(r"\\begin ?\{(.*)\}", token):
            return marked_as(environment[1]) or self.excluded.get(environment[1], "")
        if not re.fullmatch(r"\\(?!if)[a-zA-Z@]+", token):
            return self.excluded.get(token, "")
        mark = marked_as(token[1:])
        names_a_person = mark == INSTRUCTOR_NOTES and not re.search("(?i)note|only|comment|guide|for|version", token)
        return self.excluded.get(token, "" if names_a_person else mark)  # \instructor{NAME}

    def _withhold(self, token: str) -> bool:
        if not (mark := self._mark(token)):
            return False
        if token.endswith("}"):
            self.until(token.replace("\\begin", "\\end"), token)
        else:
            macro = self.macros.get(token, Macro(0, None, []))
            if self.option() is None and not self.at_group() and not macro.parameters:
                return False
            self._skip_arguments(macro.parameters - (macro.default is not None))
        self.findings.withhold(mark)
        return True

    def _skip_arguments(self, at_least: int) -> list[str]:
        skipped = [token for _ in range(at_least) for token in self.argument()]
        while self.at_group():
            skipped += self.argument()
        return skipped

    def _define(self, token: str) -> bool:
        if re.fullmatch(DEFINES, token):
            self.star()
            name, count, default = self.name(), "".join(self.option() or "0"), self.option()
            macro = Macro(int(count) if re.fullmatch("[0-9]", count) else 0, default, self.argument())
            if token.endswith("environment"):
                self.macros[f"\\begin{{{name}}}"] = macro
                self.macros[f"\\end{{{name}}}"] = Macro(0, None, self.argument())
                if {"\\comment", "\\setbox"} & set(macro.body) or self._may_hide(f"\\begin{{{name}}}"):
                    self.excluded[name] = "hidden text"
            elif not re.fullmatch(r"\\((sub)*section|chapter|paragraph|item|maketitle)", name):  # only restyled
                self.macros[name] = macro
        elif token in ("\\def", "\\gdef", "\\edef"):
            name, parameters = self.name(), self.until("{")
            self.macros[name] = Macro(sum(part.startswith("#") for part in parameters), None, self.until("}", "{"))
        elif token == "\\let":
            name, meaning = self.name(), self.name()
            meaning = self.name() if meaning == "=" else meaning
            self.switches.pop(name.removeprefix("\\if"), None)
            if meaning in self.macros:
                self.macros[name] = self.macros[meaning]
        elif token == "\\excludecomment":
            self.excluded[self.name()] = "comments"
        elif token in ("\\newif", "\\newtoggle", "\\newboolean", "\\newbool"):
            self.switches[self.name().removeprefix("\\if")] = False
        elif setting := re.fullmatch(r"\\(?:toggle|bool)(true|false)|\\set(?:boolean|toggle|bool)", token):
            name = self.name()
            self.switches[name] = (setting[1] or self.name()) == "true"
        elif (setting := re.fullmatch(r"\\(\w+)(true|false)", token)) and setting[1] in self.switches:
            self.switches[setting[1]] = setting[2] == "true"
        else:
            return False
        return True

    def _state(self, switch: str) -> bool | None:
        """None unless it is a plain, known switch. One that shows solutions is off, however the file sets it."""
        if SHOWS_SOLUTIONS.fullmatch(switch):
            return False
        return None if marked_as(switch) or "student" in switch.lower() else self.switches.get(switch)

    def _runs_to_fi(self, token: str) -> bool:
        other = token == "\\iff" or token in self.macros or BRACED_CONDITIONAL.fullmatch(token)
        return token.startswith("\\if") and not other

    def _decide(self, token: str) -> bool:
        """Leaves the branch that a plain switch chooses. Of any other conditional, either may be the one for staff."""
        if braced := token not in self.macros and BRACED_CONDITIONAL.fullmatch(token):
            self.star()
            self.option()
            test = self.name()
            plain = re.fullmatch(r"\\if(?:toggle|bool) (\w+)|\\ifthenelse \\boolean ?\{(\w+)\}", f"{token} {test}")
            if plain and (state := self._state(plain[1] or plain[2])) is not None:
                branches = self.argument(), self.argument()
                self.push(branches[not state])
            else:
                self._distrust(self._skip_arguments(1 if braced["varies"] else 2))
        elif token == "\\unless" or self._runs_to_fi(token):
            state = self._state(token[3:])
            if token == "\\unless":
                self.name()
            if state is None:
                self._distrust(self._skip_to("\\fi"))
            elif state:
                return True
            else:
                self._skip_to("\\else", "\\fi")
        elif token == "\\else":
            self._skip_to("\\fi")
        else:
            return token == "\\fi"
        self.findings.withhold(CONDITIONAL)
        return True

    def _skip_to(self, *ends: str) -> list[str]:
        skipped, depth = [], 0
        while (token := self.take()) and (depth or token not in ends):
            depth += self._runs_to_fi(token) - (token == "\\fi")
            skipped += [token, *self.argument()] if token == "\\newif" else [token]
        if not token:
            self.findings.warn("An \\if has no \\fi, so the rest of the file was not read. Upload the compiled PDF.")
        return skipped

    def _distrust(self, undecided: list[str]) -> None:
        """What such branches set or define may hide text further on."""
        self.excluded |= dict.fromkeys(DEFINED_NAME.findall(" ".join(undecided)), CONDITIONAL)
        for token in undecided:
            if token not in ("true", "false"):
                self.switches.pop(re.sub(r"^\\(\w+)(?:true|false)$", r"\1", token), None)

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
