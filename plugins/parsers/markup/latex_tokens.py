"""LaTeX source as a stack of tokens, without its comments."""

import re
from collections.abc import Iterable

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
MAX_EXPANDED = 2_000_000


class Tokens:
    def __init__(self, text: str, findings: Findings) -> None:
        self.findings = findings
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

    def at_group(self) -> bool:
        """Whether a brace opens next. A space before it is passed over."""
        if self.peek().isspace() and self._stack[-2:-1] == ["{"]:
            self.take()
        return self.peek() == "{"
