"""Gathers questions that ask about the same thing."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field

import numpy as np
from django.db.models import QuerySet

from courses.components import pipeline_for
from courses.models import Course, RoutingOutcome
from courses.services.review.matching import would_share_an_answer
from courses.storage import vectors
from ragcore import AskcourseError
from ragcore.config.components import Components
from ragcore.text.question_keys import normalised
from ragcore.values.answer import Status

LATEST = 2000  # questions that are grouped at a time
LEAST_SIMILARITY = 0.55
COMPARED = 2  # groups that a wording is tried in
MOST_JUDGED = 400  # pairs, which take about two seconds the first time; the rarest and oldest wordings stay apart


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
        """Those who got the same reply, which one label can judge. Refusals are alike, whatever their wording."""
        replies = defaultdict(list)
        for member in self.members:
            replies[member.status, "" if member.status == Status.REFUSED else member.answer].append(member)
        return sorted(replies.values(), key=len, reverse=True)

    @property
    def comments(self) -> list[str]:
        return list(Counter(member.comment for member in self.members if member.comment))


def grouped(course: Course, outcomes: QuerySet[RoutingOutcome]) -> list[Group]:
    """The largest first. Without a working matcher, only the same wordings are together."""
    columns = ("pk", "question", "status", "detail__answer", "detail__comment", "detail__model", "detail__vector")
    latest = outcomes.exclude(question="").order_by("-created_at").values("pk")[:LATEST]
    wordings = defaultdict(list)
    for row in RoutingOutcome.objects.filter(pk__in=latest).order_by("-pk").values_list(*columns):
        wordings[normalised(row[1])].append(Asked(*row))
    groups = sorted(map(Group, wordings.values()), key=lambda group: -group.size)
    with suppress(AskcourseError):
        _merge(groups, pipeline_for(course).components)
    return sorted((group for group in groups if group.members), key=lambda group: (-group.size, -group.members[0].pk))


def _merge(groups: Sequence[Group], components: Components) -> None:
    """Each wording joins a commoner one whose answer would serve it, so that a group cannot drift from its heading."""
    judged = 0
    for group, closest in _with_closest(groups):
        for leader in [other for other in closest if other.members][:COMPARED]:
            if (judged := judged + 1) > MOST_JUDGED:
                return
            if would_share_an_answer(components, group.question, leader.question):
                leader.members, group.members = leader.members + group.members, []
                break


def _with_closest(groups: Sequence[Group]) -> Iterator[tuple[Group, list[Group]]]:
    """Each with those before it that are close, by the vectors that were made when they were asked."""
    comparable = defaultdict(list)
    for group in groups:
        if embedded := next((asked for asked in group.members if asked.vector), None):
            comparable[embedded.model].append((group, vectors.from_bytes(embedded.vector or b"")))
    for rows in comparable.values():
        matrix = np.stack([vector for _, vector in rows])
        for place, similarities in enumerate(matrix @ matrix.T):
            close = np.flatnonzero(similarities[:place] >= LEAST_SIMILARITY)
            yield rows[place][0], [rows[other][0] for other in close[np.argsort(-similarities[close])]]
