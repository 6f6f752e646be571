"""Puts an answer together with its citations."""

from collections.abc import Sequence

from ragcore.extension.contracts import Generation
from ragcore.values.answer import FIXED_PASSAGES, Reference, Reply, Status
from ragcore.values.candidates import Candidate, Excerpt

MAY_BE_INCOMPLETE = "This may be incomplete. Check the source, or ask the course staff."


def answered(status: Status, generation: Generation, context: Sequence[Excerpt], ranked: Sequence[Candidate]) -> Reply:
    return Reply(
        status,
        generation.text,
        MAY_BE_INCOMPLETE if status is Status.CAVEAT else "",
        citations=[
            Reference.to(q.excerpt.candidate, q.text, q.locator or q.excerpt.locator) for q in generation.quotes
        ],
        context=[Reference.to(excerpt.candidate, excerpt.text, excerpt.locator) for excerpt in context],
        ranked=best_passages(ranked, len(context)),
    )


def best_passages(ranked: Sequence[Candidate], at_least: int = 0) -> list[Reference]:
    return [Reference.scored(candidate) for candidate in ranked[: max(FIXED_PASSAGES, at_least)]]
