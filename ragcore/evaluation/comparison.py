"""The figures of a configuration on a list of questions, and what differs between two configurations."""

import statistics
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import Any

import numpy as np
from scipy.special import bdtr

from ragcore.evaluation.cases import Case
from ragcore.values.answer import Answer, Status


class Mark(StrEnum):
    RIGHT = "right"
    WRONG = "wrong"
    REFUSED = "refused"
    UNJUDGED = "unjudged"  # an answer of which the label says nothing


@dataclass(frozen=True)
class Attempt:
    case: Case
    answer: Answer

    @property
    def mark(self) -> Mark:
        if self.answer.reply.status is Status.REFUSED:
            return Mark.REFUSED
        return {True: Mark.RIGHT, False: Mark.WRONG, None: Mark.UNJUDGED}[self.case.is_right(self.answer.reply)]

    @property
    def correct(self) -> bool | None:
        """A right answer, or a refusal where there is no answer. None if the label cannot tell."""
        if self.case.answerable is None and self.mark is not Mark.WRONG:
            return None
        if self.mark is Mark.REFUSED:
            return not self.case.answerable
        return self.case.is_right(self.answer.reply)

    def shown(self) -> dict[str, Any]:
        return {"status": self.answer.reply.status, "mark": self.mark, "answer": self.answer.reply.text}


def figures(attempts: Sequence[Attempt]) -> dict[str, Any]:
    marks = Counter(attempt.mark for attempt in attempts)
    answers = [attempt.answer for attempt in attempts]
    sure = Counter(attempt.mark for attempt in attempts if attempt.answer.reply.status is Status.ANSWERED)
    times = [answer.trace.timing_ms()["total"] for answer in answers]
    paid = [usage for answer in answers for usage in answer.usage.values()]
    return {
        **{mark.value: marks[mark] for mark in Mark},
        "rightly_refused": sum(a.mark is Mark.REFUSED and a.case.answerable is False for a in attempts),
        "answered": sure.total(),
        "answered_wrong": sure[Mark.WRONG],
        "correct": _mean([attempt.correct for attempt in attempts if attempt.correct is not None]),
        "degraded": sum(bool(answer.trace.degraded) for answer in answers),
        "context_tokens": _mean([answer.reply.context_tokens for answer in answers if answer.reply.context]),
        "local_tokens": _mean([answer.trace.local_tokens.total() for answer in answers]),
        "paid_tokens": sum(usage.input_tokens + usage.output_tokens for usage in paid),
        "usd": round(sum(usage.usd or 0.0 for usage in paid), 6),
        "p50_ms": round(float(np.percentile(times, 50)), 1),
        "p95_ms": round(float(np.percentile(times, 95)), 1),
    }


def differences(current: Sequence[Attempt], proposed: Sequence[Attempt]) -> dict[str, Any]:
    pairs = list(zip(current, proposed, strict=True))
    better = sum(old.correct is False and new.correct is True for old, new in pairs)
    worse = sum(old.correct is True and new.correct is False for old, new in pairs)
    correlations = [rank_correlation(_order(old), _order(new)) for old, new in pairs]
    return {
        "better": better,
        "worse": worse,
        # McNemar's exact test: how often chance alone would split the changes so unevenly.
        "p_value": round(min(1.0, 2 * float(bdtr(min(better, worse), better + worse, 0.5))), 4),
        "spearman": _mean([value for value in correlations if value is not None]),
        "changed": [
            # A student's words stay in their one record, where erasing them is enough.
            ({"outcome": old.case.outcome} if old.case.outcome else {"question": old.case.question})
            | {"current": old.shown(), "proposed": new.shown()}
            for old, new in pairs
            if old.shown() != new.shown()
        ],
    }


def rank_correlation(first: Sequence[object], second: Sequence[object]) -> float | None:
    """Spearman's, over what either order holds. What one order lacks ties for its last place."""
    items = list(dict.fromkeys([*first, *second]))
    ranks = [
        [order.index(item) if item in order else (len(order) + len(items) - 1) / 2 for item in items]
        for order in (first, second)
    ]
    return statistics.correlation(*ranks) if all(len(set(column)) > 1 for column in ranks) else None


def _order(attempt: Attempt) -> list[tuple[int, str]]:
    return list(dict.fromkeys((passage.source, passage.text) for passage in attempt.answer.reply.ranked))


def _mean(values: Sequence[float]) -> float | None:
    return round(statistics.fmean(values), 3) if values else None
