"""What is due, taught or examined in a period or next, from the materials' dated rows, headings and sentences."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import date, timedelta

import numpy as np

from ragcore.lookups.dating import Sources
from ragcore.lookups.later_news import latest_of, quote_in_order
from ragcore.lookups.lines import Quoting
from ragcore.lookups.statements import Days, Statement, overlap, schedule_of, statements_in
from ragcore.stages.reply import MAY_BE_INCOMPLETE
from ragcore.text.english.calendar_questions import CalendarQuestion
from ragcore.text.english.coursework import WORK, Work, is_a
from ragcore.text.english.dates import in_words
from ragcore.text.tokenizer import terms
from ragcore.values.answer import Conflict, Reply

MOST_ENTRIES = 12
HORIZON = timedelta(366)  # a date further off is history or fiction
FEWEST_SESSIONS = 3  # in one material, for it to be a schedule
ONLY_DATED = "Only what has a date in the course materials is listed. Check the source, or ask the course staff."


def from_the_calendar(asked: CalendarQuestion, sources: Sources, allowed: np.ndarray) -> Reply | None:
    today = sources.now.date()
    events = _events(sources, allowed)
    replaced = _replaced(events)
    wanted = [one for one in events if _is_wanted(asked, one)]
    standing = [one for one in wanted if one not in replaced and not one.calls_off]
    answer = _Answer(Quoting(sources.course.view.materials), replaced)
    if asked.period and (within := [one for one in wanted if _falls_in(one, asked.period)]):
        return answer.listing(f"For {in_words(*asked.period)}:", within)
    start = max(today, asked.period[1] + timedelta(1)) if asked.period else today
    if coming := [one for one in standing if _next_day(one, start)]:
        first = min(_next_day(one, start) or start for one in coming)
        soonest = [one for one in coming if _next_day(one, start) == first]
        if not asked.period:
            return answer.listing(f"The next as of {in_words(today)}:", soonest)
        return answer.listing(f"I found none for {in_words(*asked.period)}. The next after that:", soonest, ONLY_DATED)
    if standing and set(asked.nouns) <= WORK:
        last = max(standing, key=lambda one: one.days[-1])
        when = f"for {in_words(*asked.period)}" if asked.period else f"from {in_words(today)} on"
        return answer.listing(f"I found none {when}. The last one listed:", [last], ONLY_DATED)
    return None


def _events(sources: Sources, allowed: np.ndarray) -> list[Statement]:
    events = []
    for source in sources:
        own = [one for one in schedule_of(source) if abs(one.days[0][0] - sources.now.date()) <= HORIZON]
        is_schedule = sum(one.is_session for one in own) >= FEWEST_SESSIONS
        events += [one for one in own if is_schedule or not one.is_session]
        if source.is_news:  # "Quiz 3 is cancelled" needs no date
            said = (one for line in source.text.lines() for one in statements_in(source, line))
            events += [one for one in said if one.calls_off and not one.days]
    return [one for one in events if all(allowed[line.position] for line in one.lines)]


def _replaced(events: Sequence[Statement]) -> dict[Statement, Statement]:
    """For each date that later news has changed, that news."""
    by_work: dict[Work, list[Statement]] = {}
    for event in events:
        if not event.is_session and not event.is_handed_out and len(set(event.work)) == 1 and event.work[0].is_unique:
            by_work.setdefault(event.work[0], []).append(event)
    replaced = {}
    for said in by_work.values():
        latest = latest_of(said)
        for one in said:
            if latest.is_later_than(one) and (latest.is_on_other_days_than(one) or latest.calls_off > one.calls_off):
                replaced[one] = latest
    return replaced


def _is_wanted(asked: CalendarQuestion, event: Statement) -> bool:
    if not (asked.due or asked.nouns):
        return event.is_session
    if event.is_session:
        return False
    if not asked.nouns or "assignment" in asked.nouns:
        return event.is_due
    if not set(asked.nouns) <= WORK:
        return set(terms(asked.nouns[0], "en")) <= set(terms(event.text, "en"))
    is_named = any(is_a(work.noun, noun) for work in event.work for noun in asked.nouns)
    return is_named and not event.is_handed_out and (event.is_due or not asked.due or "lab" not in asked.nouns)


def _falls_in(event: Statement, period: Days) -> bool:
    return any(overlap(days, period) for days in event.days)


def _next_day(event: Statement, start: date) -> date | None:
    """A week that has begun is not the next session, but its exam may be still to come."""
    return min(
        (max(first, start) for first, last in event.days if (first if event.is_session else last) >= start),
        default=None,
    )


class _Answer:
    def __init__(self, quoting: Quoting, replaced: dict[Statement, Statement]) -> None:
        self._quoting, self._replaced = quoting, replaced

    def listing(self, opening: str, events: Sequence[Statement], note: str = "") -> Reply:
        """News of a change comes first, whether it moves something into the period or out of it."""
        quoting, conflicts = self._quoting, list[Conflict]()
        rest = list(dict.fromkeys(one.lines for one in sorted(events, key=lambda one: one.days[0])))
        shown = [line for lines in rest[:MOST_ENTRIES] for line in lines]
        quoting.say(opening)
        if events[0].is_session:  # the rows are asked for, and the news only bears on a cell
            quoting.quote(shown)
            for new in dict.fromkeys(new for old, new in self._replaced.items() if old.lines in rest):
                quoting.say(f"Since changed, in {new.origin}:")
                quoting.quote(new.lines)
        else:
            for new in dict.fromkeys(new for old, new in self._replaced.items() if old in events or new in events):
                conflicts += quote_in_order(quoting, new, [old for old, by in self._replaced.items() if by is new])
            quoting.also(shown)
        note = note or (MAY_BE_INCOMPLETE if len(rest) > MOST_ENTRIES else "")
        return replace(quoting.reply(note), conflicts=conflicts)
