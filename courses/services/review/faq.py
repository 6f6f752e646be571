"""Brings a course's FAQ in as approved answers, and gives those out as a table that comes back in unchanged."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from pathlib import Path

from django.core.files.uploadedfile import UploadedFile
from django.db import transaction

from courses.components import limits, reader_for
from courses.models import ApprovedAnswer, ApprovedSource, Course
from courses.services.course.typed_input import parse_recent_time
from courses.services.review import approved
from ragcore import InvalidInput
from ragcore.evaluation.records import MOST_BYTES, refuse_faults
from ragcore.ingest.faq.entries import ENDINGS, TIMES, Entry, read_faq
from ragcore.text.question_keys import normalised

MOST_ENTRIES = 2000  # of one import, which is one transaction


@dataclass
class Report:
    added: list[ApprovedAnswer] = field(default_factory=list)
    changed: list[ApprovedAnswer] = field(default_factory=list)
    unchanged: list[ApprovedAnswer] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    @property
    def summary(self) -> str:
        return f"{len(self.added)} added, {len(self.changed)} changed, {len(self.unchanged)} unchanged"


def files_at(path: Path) -> list[tuple[str, bytes]]:
    """A file, or a folder's tables and Markdown files."""
    try:
        if not path.is_dir():
            return [(path.name, _start_of(path))]
        below = (file.relative_to(path) for file in sorted(path.rglob("*")) if file.is_file())
        shown = (name for name in below if not any(part.startswith((".", "~$")) for part in name.parts))
        return [(name.as_posix(), _start_of(path / name)) for name in shown if name.suffix.lower() in ENDINGS]
    except OSError as error:
        raise InvalidInput(f"{error.filename} cannot be read: {error.strerror}.") from None


def uploaded(files: Iterable[UploadedFile]) -> list[tuple[str, bytes]]:
    return [(file.name or "", file.read(MOST_BYTES + 1)) for file in files]


def _start_of(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(MOST_BYTES + 1)


def import_faq(course: Course, files: Sequence[tuple[str, bytes]], by: str) -> Report:
    """All or nothing. An entry whose question has an answer corrects that answer, for all its wordings."""
    with reader_for(course) as reader:
        faq = read_faq(files, lambda source: reader.read(replace(source, limits=limits())), course.language)
    if len(faq.entries) > MOST_ENTRIES:
        raise InvalidInput(f"There are {len(faq.entries):,} entries. Import at most {MOST_ENTRIES:,} at a time.")
    report, faults = Report(notes=list(faq.notes)), []
    with transaction.atomic():
        approved.lock(course)
        drafts = _drafts(course, faq.entries)
        for draft in drafts:
            try:
                draft.fill()
            except InvalidInput as fault:
                faults.append(f"{draft.entry.place}: {fault}")
        refuse_faults(faults)
        # Checked on the end result, so that a file may move a wording from one answer to another.
        _refuse_second_answers(course, drafts)
        for draft in drafts:
            kind = report.added if not draft.answer.pk else report.changed if draft.differs else report.unchanged
            kind.append(draft.answer)
        approved.store(course, [(draft.answer, draft.sources) for draft in drafts if draft.differs], by)
    imported = {draft.answer.pk for draft in drafts}
    report.notes += [
        f"Students do not get the answer to “{answer}” now. {approved.standing(answer).reason}"
        for answer in approved.held_back(course)
        if answer.pk in imported
    ]
    return report


@dataclass
class _Draft:
    """An entry, and the answer that it becomes."""

    entry: Entry
    times: dict[str, datetime | None]
    answer: ApprovedAnswer
    sources: list[ApprovedSource] = field(default_factory=list)
    differs: bool = False

    def fill(self) -> None:
        entry, answer = self.entry, self.answer
        self.sources = list(answer.sources.all()) if answer.pk else []
        before = approved.content(answer, self.sources)
        answer.text = entry.answer
        if entry.other_wordings is not None or not answer.questions:
            answer.questions = entry.wordings
        for name, moment in self.times.items():
            setattr(answer, name, moment)
        if answer.is_withdrawn_before_release:
            raise InvalidInput("the withdrawal time must be after the release time.")
        if entry.cited is not None:
            self.sources = approved.sources_named(answer.course, entry.cited, self.sources)
        self.differs = approved.content(answer, self.sources) != before
        answer.copied &= not self.differs

    def has_dates_of(self, answer: ApprovedAnswer) -> bool:
        return all(self.times.get(name) == getattr(answer, name) for name in TIMES.values())


def _drafts(course: Course, entries: Iterable[Entry]) -> list[_Draft]:
    drafts, faults, seen = [], [], set()
    for entry in entries:
        try:
            times = {name: parse_recent_time(text, course.zone) if text else None for name, text in entry.times.items()}
        except InvalidInput as fault:
            faults.append(f"{entry.place}: {fault}")
            continue
        if (said := repr([list(map(normalised, entry.wordings)), entry.answer, times, entry.cited])) not in seen:
            seen.add(said)
            drafts.append(_Draft(entry, times, ApprovedAnswer(course=course)))
    refuse_faults(faults)
    _pair_with_stored(drafts, approved.by_wording(approved.with_sources(course)))
    return drafts


def _pair_with_stored(drafts: Sequence[_Draft], stored: dict[str, list[ApprovedAnswer]]) -> None:
    """Each stored answer goes to one entry. Those with the same dates choose first, and by their own question first."""
    taken = set()
    for same_dates, most_wordings in ((True, 1), (True, None), (False, None)):
        for draft in (draft for draft in drafts if not draft.answer.pk):
            wordings = draft.entry.wordings[:most_wordings]
            free = (one for text in wordings for one in stored.get(normalised(text), ()) if one.pk not in taken)
            if found := next((one for one in free if draft.has_dates_of(one) or not same_dates), None):
                draft.answer = found
                taken.add(found.pk)


def _refuse_second_answers(course: Course, drafts: Sequence[_Draft]) -> None:
    paired = {draft.answer.pk for draft in drafts}
    others = (answer for answer in course.approved_answers.all() if answer.pk not in paired)
    owners = {key: f"the approved answer to “{answer}”" for answer in others for key in approved.claims(answer)}
    faults = []
    for draft in drafts:
        claims = approved.claims(draft.answer)
        if taken := next((key for key in claims if key in owners), None):
            faults.append(f"{draft.entry.place}: “{claims[taken]}” would have two answers, this and {owners[taken]}.")
        owners |= dict.fromkeys(claims, f"another ({draft.entry.place})")
    refuse_faults(faults)


def export_table(course: Course) -> tuple[list[str], list[list[str]]]:
    """The header and the rows. An answer whose question was erased has nothing to be imported by, and is left out."""
    answers = [answer for answer in approved.with_sources(course).order_by("pk") if answer.questions]
    most_sources = max((len(answer.sources.all()) for answer in answers), default=0)
    header = ["question", "answer", "other wordings", "release at", "withdraw at"]
    header += [f"cited {part} {number + 1}" for number in range(most_sources) for part in ("material", "text")]
    rows = []
    for answer in answers:
        question, *others = approved.wordings(answer.questions)
        times = (answer.release_at, answer.withdraw_at)
        row = [question, answer.text, "\n".join(others)]
        row += [moment.astimezone(course.zone).isoformat() if moment else "" for moment in times]
        row += [cell for source in answer.sources.all() for cell in (source.material_name, source.quote)]
        rows.append(row + [""] * (len(header) - len(row)))
    return header, rows
