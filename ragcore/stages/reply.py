"""Puts the reply together: an answer with its citations, or a refusal with the closest pages."""

from collections.abc import Sequence
from dataclasses import replace

from ragcore.extension.contracts import Generation
from ragcore.values.answer import FIXED_PASSAGES, Reference, Reply, Status
from ragcore.values.candidates import Candidate, Excerpt

NOT_COVERED = "The course materials don't seem to cover this."
NO_MATERIALS = "This course has no materials yet."
ASK_STAFF = "Please ask the course staff."
MAY_BE_INCOMPLETE = "This may be incomplete. Check the source, or ask the course staff."

RELATED_SHOWN = 3
EMPTY_COURSE = Reply(Status.REFUSED, NO_MATERIALS, ASK_STAFF)


def answered(status: Status, generation: Generation, context: Sequence[Excerpt], ranked: Sequence[Candidate]) -> Reply:
    return Reply(
        status,
        generation.text,
        MAY_BE_INCOMPLETE if status is Status.CAVEAT else "",
        citations=[
            Reference.to(q.excerpt.candidate, q.text, q.locator or q.excerpt.locator) for q in generation.quotes
        ],
        context=[Reference.to(excerpt.candidate, excerpt.text, excerpt.locator) for excerpt in context],
        ranked=_shown(ranked, len(context)),
    )


def refused(ranked: Sequence[Candidate], least_similarity: float) -> Reply:
    close = [found for found in ranked[:RELATED_SHOWN] if found.similarity >= least_similarity and found.coverage]
    pages = {(found.material.id, found.passage.locator): replace(Reference.scored(found), scores={}) for found in close}
    return Reply(Status.REFUSED, NOT_COVERED, ASK_STAFF, related=list(pages.values()), ranked=_shown(ranked, 0))


def _shown(ranked: Sequence[Candidate], at_least: int) -> list[Reference]:
    return [Reference.scored(candidate) for candidate in ranked[: max(FIXED_PASSAGES, at_least)]]
