"""Puts a doubtful question to the course's language model before it is refused."""

from itertools import accumulate

from ragcore.extension.component import Kind
from ragcore.extension.contracts import GenerateRequest
from ragcore.run import Run
from ragcore.stages.find import Found
from ragcore.stages.generate import checked_generation
from ragcore.stages.reply import answered
from ragcore.text.tokenizer import estimate_tokens
from ragcore.values.answer import Reply, Status
from ragcore.values.candidates import Excerpt
from ragcore.values.query import Query


def second_opinion(run: Run, query: Query, found: Found) -> Reply | None:
    """An answer with a caveat. None if the model declines or fails, or the question is plainly not covered."""
    model, has_judged = run.model("generation"), "confidence" in run.usage
    if not model or has_judged or not found.context or found.evidence.probability < run.options.llm.doubtful:
        return None
    with run.guarded("generate", Kind.GENERATOR) as details:
        context = _whole_passages(run, found)
        generation = run.components.get(Kind.GENERATOR).answer_or_decline(GenerateRequest(query, context, model))
        details["declined"] = generation is None
        if generation:
            return answered(Status.CAVEAT, checked_generation(run, generation, context), context, found.ranked)
    return None


def _whole_passages(run: Run, found: Found) -> list[Excerpt]:
    """The usual context was trimmed by the very models that are in doubt."""
    options = run.options.context
    best = found.ranked[: options.most_passages]
    whole = [Excerpt(one, dict.fromkeys(range(len(one.passage.sentences)), one.share)) for one in best]
    sizes = accumulate(estimate_tokens(excerpt.text) for excerpt in whole)
    return whole[: sum(size <= options.most_tokens for size in sizes)] or list(found.context)
