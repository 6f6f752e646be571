"""Where each numbered part of a course lies: a chapter, a week, a homework."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import takewhile
from pathlib import PurePosixPath

from ragcore.lookups.lines import Line
from ragcore.lookups.texts import Text, texts_of
from ragcore.ports import OpenCourse
from ragcore.text.english.structure import ASSIGNED, EXERCISE_LABEL, EXERCISES, READING, Part, part_opening, parts_in
from ragcore.values.passages import Material

_NUMBERED_FILE = re.compile(r"(\d\d?)(?:[-_.](\d\d?))?[-_ .]+[^\W\d]")  # 03-loops.md, 03-01-cells.md
_NUMBERED_HEADING = re.compile(r"(\d\d?)(\.\d\d?)?\.?\s+[^\W\d]")


@dataclass(frozen=True)
class Stretch:
    """One material's share of a part."""

    part: Part
    material: Material
    text: Text
    start: Line | None = None
    end: Line | None = None  # the first line after it
    is_named: bool = True  # False if it has a bare number, which is taken for a chapter's or a section's

    @property
    def title(self) -> str:
        return self.start.text if self.start else self.material.title or self.text.first_heading or self.material.name

    @property
    def is_exercises(self) -> bool:
        """An exercise sheet's heading "Chapter 5" is over the exercises for that chapter, which lies elsewhere."""
        if not self.start or self.part.kind not in READING:
            return False
        first = next(self.text.lines(after=self.start), None)
        names = (PurePosixPath(self.material.name).stem, self.text.first_heading)
        return any(map(EXERCISES.match, names)) or bool(first and EXERCISE_LABEL.match(first.text))

    def holds(self, line: Line) -> bool:
        return (
            line.passage.source == self.material.id
            and not (self.start and line < self.start)
            and not (self.end and line >= self.end)
        )

    def lines(self) -> Iterator[Line]:
        if self.start:
            yield self.start
        yield from takewhile(self.holds, self.text.lines(after=self.start))


def stretches(course: OpenCourse) -> list[Stretch]:
    """Bare numbers count only in a course that names no chapter."""
    texts = texts_of(course.snapshot.corpus)
    materials = sorted(course.view.materials.values(), key=lambda material: _in_reading_order(material.name))
    found = [one for material in materials if material.id in texts for one in _of(material, texts[material.id])]
    has_chapters = any(one.is_named and one.part.kind == "chapter" and not one.is_exercises for one in found)
    return [one for one in found if one.is_named or not has_chapters or one.part.kind != "chapter"]


def _in_reading_order(name: str) -> str:
    return re.sub(r"\d+", lambda number: number[0].zfill(6), name)


def _of(material: Material, text: Text) -> Iterator[Stretch]:
    headed = [(line, part) for line in text.headings if (part := part_opening(line.text))]
    yield from _under_headings(material, text, headed, is_named=True)
    given = [
        Part(kind, str(material.metadata[kind]))
        for kind in (*READING, *ASSIGNED)
        if str(material.metadata.get(kind)).isdigit()
    ]
    path, kinds = PurePosixPath(material.name), {part.kind for _, part in headed}
    for part in (
        *given,
        *parts_in(path.stem),
        *parts_in(str(path.parent)),
        *filter(None, [part_opening(material.title)]),
    ):
        if part.kind not in kinds:
            kinds.add(part.kind)
            yield Stretch(part, material, text)
    numbered = [(line, match) for line in text.headings if (match := _NUMBERED_HEADING.match(line.text))]
    sections = [(line, Part("section", match[1] + match[2])) for line, match in numbered if match[2]]
    yield from _under_headings(material, text, sections, is_named=False)
    if named := _NUMBERED_FILE.match(path.stem):
        yield Stretch(Part("chapter", str(int(named[1]))), material, text, is_named=False)
        if named[2] and not sections:
            yield Stretch(Part("section", f"{int(named[1])}.{int(named[2])}"), material, text, is_named=False)
    else:
        tops = [(line, Part("chapter", match[1])) for line, match in numbered if not match[2] and _is_at_the_top(line)]
        yield from _under_headings(material, text, tops, is_named=False)


def _is_at_the_top(heading: Line) -> bool:
    return heading.first == 0 and not heading.passage.trail


def _under_headings(
    material: Material, text: Text, headed: list[tuple[Line, Part]], is_named: bool
) -> Iterator[Stretch]:
    own, end = dict(headed), None
    for index, (line, part) in enumerate(headed):
        if index and headed[index - 1][1] == part and (end is None or line < end):
            continue  # as on every slide of a deck
        following = text.headings[bisect_right(text.headings, line) :]
        end = next((other for other in following if _ends(line, part, other, own.get(other))), None)
        yield Stretch(part, material, text, line, end, is_named)


def _ends(heading: Line, part: Part, other: Line, its_part: Part | None) -> bool:
    """A part runs to the next of its kind, or to a heading that is not under it."""
    if its_part and its_part.kind == part.kind:
        return its_part != part
    if _is_at_the_top(heading):  # as every heading is, in a file that gives them no levels
        return False
    return _is_at_the_top(other) or (heading.first == other.first == 0 and heading.passage.trail == other.passage.trail)
