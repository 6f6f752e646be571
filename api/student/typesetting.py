"""Plain text as HTML. Code, formulas, tables and lists get their shape; no markup in the text is ever obeyed."""

import itertools
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from html import escape

from django.utils.safestring import SafeString, mark_safe

from api.student.formulas import FORMULA, as_mathml
from ragcore.values.documents import CELL_SEPARATOR
from ragcore.values.passages import Passage, SentenceForm

_INLINE = re.compile(rf"(?P<code>`[^`\n]+`)|(?P<formula>{FORMULA.pattern})|\[(?P<number>\d{{1,3}})\]", re.DOTALL)
_FENCE = re.compile(r"\s*```[\w+#-]*\s*")
_LIST_ITEM = re.compile(r"\s*(?:[-*•]|\d{1,3}[.)]) ")
_SHAPED = (SentenceForm.HEADING, SentenceForm.CODE, SentenceForm.COLUMNS, SentenceForm.TABLE_ROW)


@dataclass(frozen=True)
class _Line:
    start: int
    end: int
    form: SentenceForm | None  # None for a line that only separates

    @property
    def block(self) -> SentenceForm | None:
        return SentenceForm.TABLE_ROW if self.form is SentenceForm.COLUMNS else self.form


def forms_of_lines(passages: Iterable[Passage]) -> dict[str, SentenceForm]:
    """An answer is plain text, so its lines are known for code or table rows by finding them in its sources."""
    return {
        line.strip(): sentence.form
        for passage in passages
        for sentence in passage.sentences
        if sentence.form in _SHAPED
        for line in passage.text[sentence.start : sentence.end].split("\n")
        if line.strip()
    }


@dataclass
class Typesetter:
    text: str
    forms: Mapping[str, SentenceForm] = field(default_factory=dict)
    quotes: Sequence[tuple[int, int]] = ()  # the spans to mark
    anchor: tuple[int, int] | None = None  # the one of them that a link leads to
    links: Mapping[int, str] = field(default_factory=dict)  # where a citation such as [1] leads
    heading_tag: str = "h2"
    _anchored: bool = False

    def html(self) -> SafeString:
        blocks = itertools.groupby(self._lines(), key=lambda line: line.block)
        return mark_safe("".join(self._block(form, list(lines)) for form, lines in blocks if form))

    def _lines(self) -> Iterator[_Line]:
        texts, start, fenced = self.text.split("\n"), 0, False
        forms: list[SentenceForm | None] = []
        for text in texts:
            if _FENCE.fullmatch(text) and text.strip() not in self.forms:
                fenced = not fenced
                forms.append(None)
            else:
                forms.append(SentenceForm.CODE if fenced else self._form(text))
        for number, (text, form) in enumerate(zip(texts, forms, strict=True)):
            if not text.strip() and _nearest(reversed(forms[:number])) is SentenceForm.CODE is _nearest(forms[number:]):
                form = SentenceForm.CODE
            yield _Line(start, start + len(text), form)
            start += len(text) + 1

    def _form(self, line: str) -> SentenceForm | None:
        if not line.strip():
            return None
        return self.forms.get(line.strip()) or (
            SentenceForm.LIST_ITEM if _LIST_ITEM.match(line) else SentenceForm.PROSE
        )

    def _block(self, form: SentenceForm, lines: Sequence[_Line]) -> str:
        start, end = lines[0].start, lines[-1].end
        if form is SentenceForm.CODE:
            return f'<pre dir="ltr" tabindex="0"><code>{self._plain(start, end)}</code></pre>'
        if form is SentenceForm.TABLE_ROW:
            return f'<div class="wide" tabindex="0"><table dir="auto">{"".join(map(self._row, lines))}</table></div>'
        if form is SentenceForm.HEADING:
            tag = self.heading_tag
            headings = (self._inline(line.start, line.end) for line in lines)
            return "".join(f'<{tag} class="heading" dir="auto">{heading}</{tag}>' for heading in headings)
        if form is SentenceForm.LIST_ITEM:  # an item keeps its own marker, since an answer may begin at step 3
            items = "".join(f'<li dir="auto">{self._inline(line.start, line.end)}</li>' for line in lines)
            return f'<ul class="items">{items}</ul>'
        return f'<p dir="auto">{self._inline(start, end)}</p>'

    def _row(self, line: _Line) -> str:
        tag, start, cells = "th" if line.form is SentenceForm.COLUMNS else "td", line.start, []
        if self.text.startswith(CELL_SEPARATOR.lstrip(), start):  # its first cell is empty
            start -= 1
        for cell in (" " * (line.start - start) + self.text[line.start : line.end]).split(CELL_SEPARATOR):
            cells.append(f"<{tag}>{self._inline(start, start + len(cell))}</{tag}>")
            start += len(cell) + len(CELL_SEPARATOR)
        return f"<tr>{''.join(cells)}</tr>"

    def _inline(self, start: int, end: int) -> str:
        parts = []
        for match in _INLINE.finditer(self.text, start, end):
            if shaped := self._shaped(match):
                parts += [self._plain(start, match.start()), shaped]
                start = match.end()
                if 'display="block"' in shaped and self.text.startswith("\n", start, end):
                    start += 1  # a displayed formula ends its line by itself
        return "".join([*parts, self._plain(start, end)])

    def _shaped(self, match: re.Match[str]) -> str | None:
        if match["code"]:
            return f'<code dir="ltr">{self._plain(match.start() + 1, match.end() - 1)}</code>'
        if match["number"]:
            address = self.links.get(int(match["number"]))
            return address and f'<a class="source" href="{escape(address)}" target="_blank">{match[0]}</a>'
        mathml = as_mathml(match["formula"])
        return mathml and self._marked(mathml, *match.span())

    def _plain(self, start: int, end: int) -> str:
        edges = sorted({start, end, *(edge for quote in self.quotes for edge in quote if start < edge < end)})
        return "".join(self._marked(escape(self.text[a:b]), a, b) for a, b in itertools.pairwise(edges))

    def _marked(self, html: str, start: int, end: int) -> str:
        """Marked only if a quote reaches into this span."""
        reaching = [quote for quote in self.quotes if quote[0] < end and start < quote[1]]
        if self.anchor in reaching and not self._anchored:
            self._anchored = True
            return f'<mark id="quote">{html}</mark>'
        return f"<mark>{html}</mark>" if reaching else html


def _nearest(forms: Iterable[SentenceForm | None]) -> SentenceForm | None:
    return next(filter(None, forms), None)
