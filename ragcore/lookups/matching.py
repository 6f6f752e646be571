"""Asks the matcher whether answers that are known serve a question, and holds it to its contract."""

from collections.abc import Sequence

from ragcore.extension.checks import checked_scores
from ragcore.extension.component import Kind
from ragcore.extension.matcher_contract import Answered, MatchRequest
from ragcore.run import Run
from ragcore.text.question_keys import same_meaning


def match(run: Run, question: str, known: Sequence[Answered]) -> list[float]:
    """A chance for each. The same words need no matcher, so they still match when it fails."""
    same = [float(same_meaning(question, one.question, run.components.setup.language)) for one in known]
    if known and not any(same) and not run.failed(Kind.MATCHER):
        with run.guarded("match", Kind.MATCHER) as details:
            chances = run.components.get(Kind.MATCHER).match(MatchRequest(question, known))
            chances = checked_scores(chances, len(known), 0, 1)
            details["best"] = round(max(chances), 3)
            return chances
    return same
