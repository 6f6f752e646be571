"""Gathers the entries and the report of one upload, whatever kind of export they come from."""

import html
import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from datetime import datetime
from pathlib import Path

from ragcore.errors import ParseError
from ragcore.ingest.archives.access import OPEN, Access
from ragcore.ingest.archives.members import Members, read_chunks
from ragcore.ingest.archives.names import unique_name, week_in
from ragcore.ingest.archives.results import Entry, Export, Skipped, Unpacked
from ragcore.ingest.archives.skipping import skip_reason
from ragcore.ingest.archives.workspace import LimitExceeded, Workspace

QUIZ = "A quiz or question bank. Its questions are never imported, as they hold answers."
DISCUSSION = "A discussion. Its posts are never imported."
LINK = "A link to another site or tool. Nothing is fetched."
NO_TEXT = "It has no text of its own."
GUESSED_NAME = "The encoding of its name was guessed. If it looks wrong, set the course's language and upload again."

# The root elements of QTI 1 and 2, and of Moodle's question exports.
_QUIZ_XML = re.compile(rb"<(?:\w+:)?(?:questestinterop|assessmentItem|qti-assessment-item|quiz)[\s>]")


@dataclass(frozen=True)
class Place:
    """Where in the course something stands. Whatever is inside it inherits all of this."""

    folder: str = ""  # ends with a slash, or is empty
    access: Access = OPEN
    metadata: Mapping[str, str | int] = field(default_factory=dict)
    depth: int = 0  # how many archives are around it
    export: tuple[str, ...] = ()
    item: str = ""
    issued_at: datetime | None = None

    def in_export(self, lms_id: str, title: str) -> "Place":
        """Some programs make up a new id for each export, and teachers change titles, so either will do."""
        known = [f"{kind}:{value}" for kind, value in (("id", lms_id), ("title", title)) if value]
        return replace(self, export=tuple(known or ["unnamed"]))

    def in_item(self, item: str) -> "Place":
        return replace(self, item=item)

    def inside(self, folder: str = "", access: Access = OPEN, module: str = "", week: int | None = None) -> "Place":
        known: dict[str, str | int] = {"module": module} if module else {}
        if week is not None:
            known["week"] = week
        path = f"{self.folder}{folder.rstrip('/')}/" if folder else self.folder
        return replace(self, folder=path, access=self.access & access, metadata={**self.metadata, **known})


class Collector:
    def __init__(self, workspace: Workspace, unpack_nested: Callable[[Path, str, Place], bool]) -> None:
        self._workspace = workspace
        self._unpack_nested = unpack_nested
        self._entries: dict[str, Entry] = {}
        self._paths: set[Path] = set()
        self._skipped: list[Skipped] = []
        self._exports: list[Export] = []

    def result(self) -> Unpacked:
        return Unpacked(tuple(self._entries.values()), tuple(self._skipped), tuple(self._exports))

    def note_whole_course(self, place: Place) -> None:
        self._exports.append(Export(place.export))

    def skip(self, place: Place, name: str, reason: str, failed: bool = False) -> None:
        self._skipped.append(Skipped(place.folder + name, reason, failed))

    @contextmanager
    def attempt(self, place: Place, name: str) -> Iterator[None]:
        """Report a failure under this name, and go on with the rest."""
        try:
            yield
        except LimitExceeded:
            raise
        except ParseError as error:
            self.skip(place, name, str(error), failed=True)

    def add_member(self, place: Place, name: str, members: Members, member: str, title: str = "") -> None:
        if reason := skip_reason(name):
            self.skip(place, name, reason)
            return
        with self.attempt(place, name):
            path = members.extract(member)
            if path.stat().st_size == 0:
                self.skip(place, name, "An empty file.")
            elif _is_quiz(name, path):
                self.skip(place, name, QUIZ)
            elif not self._unpack_nested(path, name, place):
                self._add(place, name, path, title, GUESSED_NAME if member in members.guessed else "")

    def add_page(self, place: Place, name: str, title: str, body: str) -> None:
        """Write out HTML that the export keeps inside its XML."""
        head = f'<meta charset="utf-8"><title>{html.escape(title)}</title>'
        self.add_text(place, name, title, f"<!DOCTYPE html>\n<html><head>{head}</head><body>\n{body}\n</body></html>\n")

    def add_text(self, place: Place, name: str, title: str, text: str) -> None:
        with self.attempt(place, name):
            self._add(place, name, self._workspace.write([text.encode()]), title)

    def _add(self, place: Place, name: str, path: Path, title: str, warning: str = "") -> None:
        if path in self._paths:  # one stored file in two places: each entry gets its own, to move or delete
            with path.open("rb") as file:
                path = self._workspace.write(read_chunks(file))
        self._paths.add(path)
        if "week" not in place.metadata:
            place = place.inside(week=week_in(title, *reversed((place.folder + name).split("/"))))
        name, access = unique_name(place.folder + name, self._entries), place.access
        self._entries[name] = Entry(
            name=name,
            path=path,
            title=" ".join(title.split()),
            metadata=place.metadata,
            staff_only=bool(access.reasons),
            release_at=access.release_at,
            withdraw_at=access.withdraw_at,
            reason=" ".join(access.reasons),
            export=place.export,
            item=place.item,
            warning=warning,
            issued_at=place.issued_at,
        )


def _is_quiz(name: str, path: Path) -> bool:
    if name.lower().endswith(".xml"):
        with path.open("rb") as file:
            return bool(_QUIZ_XML.search(file.read(1024)))
    return name.lower().endswith((".qti", ".gift"))
