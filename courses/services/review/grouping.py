"""Gathers questions that ask about the same thing."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

import numpy as np
from django.db.models import QuerySet

from courses.models import RoutingOutcome
from courses.storage import vectors
from ragcore.text.question_keys import normalised

LATEST = 2000  # questions that are grouped at a time
LEAST_SIMILARITY = 0.75


@dataclass(frozen=True)
class Asked:
    pk: int
    question: str
    status: str
    answer: str | None
    comment: str | None
    model: str | None
    vector: bytes | None


@dataclass
class Group:
    members: list[Asked] = field(default_factory=list)  # of the commonest wording first

    @property
    def question(self) -> str:
        return self.members[0].question

    @property
    def size(self) -> int:
        return len(self.members)

    @property
    def other_wordings(self) -> list[str]:
        wordings: dict[str, str] = {}
        for member in self.members:
            wordings.setdefault(normalised(member.question), member.question)
        return list(wordings.values())[1:]

    @property
    def by_reply(self) -> list[list[Asked]]:
        """Those who got the same reply, which one label can judge."""
        replies = defaultdict(list)
        for member in self.members:
            replies[member.status, member.answer].append(member)
        return sorted(replies.values(), key=len, reverse=True)

    @property
    def comments(self) -> list[str]:
        return list(Counter(member.comment for member in self.members if member.comment))


def grouped(outcomes: QuerySet[RoutingOutcome]) -> list[Group]:
    """The largest first. Questions with different numbers stay apart: lab 2 is not lab 3."""
    columns = ("pk", "question", "status", "detail__answer", "detail__comment", "detail__model", "detail__vector")
    latest = outcomes.exclude(question="").order_by("-created_at").values("pk")[:LATEST]
    wordings = defaultdict(list)
    for row in RoutingOutcome.objects.filter(pk__in=latest).order_by("-pk").values_list(*columns):
        wordings[normalised(row[1])].append(Asked(*row))
    comparable, groups = defaultdict(list), []
    for wording, askers in sorted(wordings.items(), key=lambda pair: -len(pair[1])):
        if embedded := next((asked for asked in askers if asked.vector), None):
            key = (embedded.model, *sorted(re.findall(r"\d+", wording)))
            comparable[key].append((vectors.from_bytes(embedded.vector or b""), askers))
        else:
            groups.append(Group(askers))
    for candidates in comparable.values():
        groups += _around_leaders(candidates)
    return sorted(groups, key=lambda group: (-group.size, -group.members[0].pk))


def _around_leaders(candidates: Sequence[tuple[np.ndarray, list[Asked]]]) -> Iterable[Group]:
    """Each wording joins the commonest one that is close to it, so that a group cannot drift from its heading."""
    matrix = np.stack([vector for vector, _ in candidates])
    close = matrix @ matrix.T >= LEAST_SIMILARITY
    np.fill_diagonal(close, True)
    free = np.ones(len(candidates), dtype=bool)
    for leader in range(len(candidates)):
        if free[leader]:
            taken = np.flatnonzero(close[leader] & free)
            free[taken] = False
            yield Group([asked for place in taken.tolist() for asked in candidates[place][1]])
