"""Grows the context a few passages at a time, until it is sufficient."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from ragcore.config.stage_options import ContextOptions
from ragcore.index.course_view import CourseView, coverage
from ragcore.run import Run
from ragcore.stages.rank import sentence_weights
from ragcore.text.english.coherence import carried_over, standing_alone
from ragcore.text.tokenizer import estimate_tokens, terms
from ragcore.values.candidates import Candidate, Excerpt
from ragcore.values.query import Query

LEAST_WEIGHT = 0.014  # for 150 characters: a longer sentence has to be likelier to earn its place
BEST_DISCOUNT = 0.2  # the best passage keeps more, since its other sentences are the answer's setting
SHARE_POWER = 12  # so that 0.7 is reached when 3% of the relevance is left; likely sentences are cheap to add


def grow_context(run: Run, query: Query, ranked: Sequence[Candidate], view: CourseView) -> tuple[list[Excerpt], int]:
    """The excerpts, best first, and the number of rounds that it took."""
    options = run.options.context
    candidates = ranked[: options.most_passages]
    step = options.step if options.adaptive else options.most_passages
    with run.trace.step("context") as details:
        context = _Context(run, query, view, options)
        rounds = details["rounds"] = []
        for start in range(0, len(candidates), step):
            for candidate in candidates[start : start + step]:
                context.take(candidate)
            sufficiency = context.sufficiency(candidates[: start + step], candidates)
            rounds.append({"k": len(context.excerpts), "tokens": context.tokens, "sufficiency": round(sufficiency, 3)})
            if sufficiency >= options.sufficient or context.full:
                break
        return context.excerpts, len(rounds)


@dataclass
class _Context:
    run: Run
    query: Query
    view: CourseView
    options: ContextOptions
    excerpts: list[Excerpt] = field(default_factory=list)
    tokens: int = 0
    full: bool = False
    said: set[str] = field(default_factory=set)

    def take(self, candidate: Candidate) -> None:
        if self.options.adaptive and not self._is_worth("", candidate.share) and self.excerpts:
            return  # none of its sentences can be, and weighing them takes time
        passage = candidate.passage
        weights = [candidate.share * weight for weight in sentence_weights(self.run, self.query, candidate)]
        wanted = sorted(range(len(weights)), key=lambda index: -weights[index])
        if self.options.adaptive:
            worthy = [index for index in wanted if self._is_worth(passage.sentence_text(index), weights[index])]
            wanted = worthy or wanted[: 0 if self.excerpts else 1]
        if self.options.adaptive and len(weights) - 1 in standing_alone(passage, wanted):
            candidate = self._with_its_end(candidate)
            passage = candidate.passage
            weights += [0.0] * (len(passage.sentences) - len(weights))
        while wanted:
            excerpt = Excerpt(candidate, {index: weights[index] for index in sorted(standing_alone(passage, wanted))})
            tokens = estimate_tokens(excerpt.text)
            # The best sentence goes in even if it alone is over the budget.
            if self.tokens + tokens <= self.options.most_tokens or (len(wanted) == 1 and not self.excerpts):
                self.excerpts.append(excerpt)
                self.tokens += tokens
                self.said.update(map(passage.sentence_text, excerpt.weights))
                return
            self.full = True
            wanted.pop()

    def _with_its_end(self, candidate: Candidate) -> Candidate:
        """A passage may stop in the middle of a list, or after the words that introduce some code."""
        position = candidate.position + 1
        if position == len(self.view.visible) or not self.view.visible[position]:
            return candidate
        passage, following = candidate.passage, self.view.passage(position)
        if following.source != passage.source or not (count := carried_over(passage, following)):
            return candidate
        # The other scores by sentence would no longer fit.
        whole = passage.followed_by(following, count)
        return replace(candidate, passage=whole, sentence_similarities=(), focus=(), chances=())

    def _is_worth(self, text: str, weight: float) -> bool:
        return (
            weight >= LEAST_WEIGHT * (1 if self.excerpts else BEST_DISCOUNT) * max(len(text), 50) / 150
            and text not in self.said
        )

    def sufficiency(self, taken: Sequence[Candidate], candidates: Sequence[Candidate]) -> float:
        """Rises with the share of relevance taken, and with how much of the question the context covers."""
        share = sum(found.share for found in taken) / sum(found.share for found in candidates)
        text = " ".join(f"{excerpt.candidate.passage.trail} {excerpt.text}" for excerpt in self.excerpts)
        covered = coverage(self.query.weights, set(terms(text, self.view.language)))
        within_reach = max(covered, *(found.coverage for found in candidates))
        return share**SHARE_POWER * (0.8 + 0.2 * covered / within_reach if within_reach else 1.0)
