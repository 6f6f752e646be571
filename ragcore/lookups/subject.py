"""Whether two statements are about what a question asks, and differ on it."""

import re

from ragcore.lookups.lines import Line
from ragcore.lookups.statements import Statement
from ragcore.text.english.coursework import (
    ASKING_WORDS,
    WORK,
    Detail,
    Work,
    in_the_singular,
    is_a,
    plain,
    values_of,
    work_in,
)
from ragcore.text.tokenizer import terms

_ASKING = frozenset(terms(ASKING_WORDS, "en"))
_OCCASION = {Detail.WEEKDAY, Detail.TIME, Detail.PLACE}
_STATES_A_VALUE = re.compile(r"\d|day|noon|midnight|Hall|Building|cancel|called off")


class Subject:
    """What a question asks about. Most of the care here is to leave out what merely has the same words."""

    def __init__(self, question: str, details: set[Detail]) -> None:
        text = plain(question)
        self.terms, self._details = set(terms(text, "en")) - _ASKING, details
        self._work = work_in(in_the_singular(text))
        self.is_work = bool(self._work)
        # An exam's room is quoted along with its day, and neither may be out of date.
        self._compared = details | _OCCASION if self._work and details & _OCCASION else details
        self._cues = {term[:4] for term in self.terms if not term.isdigit()} if not self._work else set()

    def may_be_in(self, line: Line) -> bool:
        """Much quicker than reading it."""
        if not _STATES_A_VALUE.search(line.text):
            return False
        text = f"{line.heading} {line.text}".lower()
        if not self._work:
            return sum(cue in text for cue in self._cues) > len(self._cues) / 2
        return any(is_a(noun, one.noun) and noun in plain(text) for one in self._work for noun in WORK)

    def is_answered_by(self, statement: Statement) -> bool:
        if statement.is_session or not self._has_a_value(statement):
            return False
        if self._work:
            return bool(self._work_of(statement))
        return len(self._terms_in(statement)) > len(self.terms) / 2

    def is_wholly_in(self, statement: Statement) -> bool:
        return self.terms - {"exam"} <= self._terms_in(statement)

    def is_shared(self, answer: Statement, other: Statement) -> bool:
        if other.is_session or other.is_handed_out != answer.is_handed_out:
            return False
        if shared := self._work_of(answer) & set(other.work):
            return any(work.is_unique for work in shared) or self._terms_in(answer) <= self._terms_in(other)
        if self._work or set(answer.work) != set(other.work) or not self._terms_in(answer) <= self._terms_in(other):
            return False
        both = (answer, other)
        if any(one.announces_a_change and (one.said_on or one.source.is_news) for one in both):
            return True
        return all(one.said_on and self._opens(one) for one in both)

    def overrules(self, later: Statement, earlier: Statement) -> bool:
        if not later.is_later_than(earlier):
            return False
        if later.calls_off != earlier.calls_off:
            return any(work.is_unique for work in later.work)
        details = self._compared
        if Detail.WEEKDAY in details and later.days and earlier.days:
            if later.is_on_other_days_than(earlier):
                return True
            details = details - {Detail.WEEKDAY}
        values = ((values_of(detail, later.text), values_of(detail, earlier.text)) for detail in details)
        return any(new and old and not (new <= old or old <= new) for new, old in values)

    def _work_of(self, statement: Statement) -> set[Work]:
        def is_asked(work: Work) -> bool:
            return any(is_a(work.noun, one.noun) and one.number in ("", work.number) for one in self._work)

        return set(filter(is_asked, statement.work))

    def _terms_in(self, statement: Statement) -> set[str]:
        return self.terms.intersection(terms(f"{plain(statement.lines[-1].heading)} {statement.plain}", "en"))

    def _opens(self, statement: Statement) -> bool:
        return not self.terms.isdisjoint(terms(statement.plain, "en")[:1])

    def _has_a_value(self, statement: Statement) -> bool:
        has_date = Detail.WEEKDAY in self._details and bool(statement.days)
        return has_date or statement.calls_off or any(values_of(detail, statement.text) for detail in self._details)
