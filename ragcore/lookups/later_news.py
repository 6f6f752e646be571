"""When two sources differ on what is asked, gives the later first, and each with its date."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from datetime import datetime

import numpy as np

from ragcore.lookups.dating import Sources
from ragcore.lookups.lines import Line, Quoting, lines_of
from ragcore.lookups.statements import Statement, statements_in
from ragcore.lookups.subject import Subject
from ragcore.ports import OpenCourse
from ragcore.run import Run
from ragcore.stages.find import Found
from ragcore.stages.reply import MAY_BE_INCOMPLETE
from ragcore.text.english.coursework import Work, details_asked
from ragcore.values.answer import FIXED_PASSAGES, Conflict, Reference, Reply, Status
from ragcore.values.query import Query

LIKELIEST = 3  # sentences of the context, one of which has to be about what is asked
MOST_PASSAGES = 30  # beyond those that the search found
MOST_EARLIER = 2


def later_news(
    run: Run, query: Query, found: Found, course: OpenCourse, allowed: np.ndarray, now: datetime
) -> Reply | None:
    """None unless sources differ, and it can be told which is the later."""
    if course.view.language != "en" or not found.context or not (details := details_asked(query.text)):
        return None
    with run.guarded("later-news", "lookup", "core") as step:
        sources, subject = Sources(course, now), Subject(query.text, details)
        answers: dict[frozenset[Work], Statement] = {}  # several for "when are the exams"
        for statement in filter(subject.is_answered_by, _likeliest(found, subject, sources)):
            if found.status is not Status.REFUSED or subject.is_wholly_in(statement):
                answers.setdefault(frozenset(statement.work), statement)
        nearby = list(_nearby(found, subject, sources, allowed)) if answers else []
        quoting, conflicts, unchanged = Quoting(course.view.materials), list[Conflict](), list[Line]()
        for answer in list(answers.values())[: None if subject.is_work else 1]:
            said = [answer, *(one for one in nearby if subject.is_shared(answer, one))]
            overruled = {new: old for new in said if (old := [one for one in said if subject.overrules(new, one)])}
            if overruled:
                latest = latest_of(list(overruled))
                conflicts += quote_in_order(quoting, latest, overruled[latest])
            else:
                unchanged += answer.lines
        step["conflicts"] = len(conflicts)
        if not conflicts:
            return None
        quoting.also(unchanged)
        reply = quoting.reply("" if found.status is Status.ANSWERED else MAY_BE_INCOMPLETE)
        return replace(reply, conflicts=conflicts, ranked=[*map(Reference.scored, found.ranked[:FIXED_PASSAGES])])
    return None


def latest_of(statements: Sequence[Statement]) -> Statement:
    return max(statements, key=lambda one: sum(one.is_later_than(o) - o.is_later_than(one) for o in statements))


def quote_in_order(quoting: Quoting, latest: Statement, earlier: Iterable[Statement]) -> list[Conflict]:
    cited: list[Reference] = []
    distinct = list({one.lines: one for one in earlier}.values())[:MOST_EARLIER]
    for statement in (latest, *distinct):
        quoting.say(f"{'Earlier' if cited else 'Latest'}, from {statement.origin}:")
        quoting.quote(statement.lines)
        cited.append(quoting.citations[-1])
    return [
        Conflict(cited[0], latest.said_on, quote, one.said_on) for quote, one in zip(cited[1:], distinct, strict=True)
    ]


def _likeliest(found: Found, subject: Subject, sources: Sources) -> Iterator[Statement]:
    weighed = [(weight, one.candidate, index) for one in found.context for index, weight in one.weights.items()]
    for _, candidate, index in sorted(weighed, key=lambda entry: -entry[0])[:LIKELIEST]:
        for line in lines_of(candidate.position, sources.course.view.passage(candidate.position)):
            if line.first <= index <= line.last and subject.may_be_in(line):
                own = statements_in(sources[candidate.material.id], line)
                yield from (one for one in own if one.lines[-1].first <= index <= one.lines[-1].last)


def _nearby(found: Found, subject: Subject, sources: Sources, allowed: np.ndarray) -> Iterator[Statement]:
    """A short announcement may rank low, so the passages with the subject's rarest word are read too."""
    view = sources.course.view
    holding = (view.positions_with(term) for term in subject.terms if not term.isdigit())
    rarest = min(filter(len, holding), key=len, default=np.array([], dtype=int))
    for position in dict.fromkeys(
        [*(one.position for one in found.ranked), *rarest[allowed[rarest]][-MOST_PASSAGES:].tolist()]
    ):
        passage = view.passage(position)
        for line in lines_of(position, passage):
            if subject.may_be_in(line):
                yield from statements_in(sources[passage.source], line)
