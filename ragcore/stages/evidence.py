"""Evidence confidence, and the verdict that follows from it."""

from collections.abc import Sequence

from ragcore.calibration.refit import UNFITTED, refitted
from ragcore.extension.checks import checked_features, checked_number
from ragcore.extension.component import Kind
from ragcore.extension.contracts import EvidenceConfidence, EvidenceRequest
from ragcore.index.course_view import CourseView
from ragcore.run import Run
from ragcore.values.answer import Status
from ragcore.values.candidates import Candidate, Excerpt
from ragcore.values.probability import logit
from ragcore.values.query import Query

# With no scorer to ask, a passage is offered only if it is plainly on the question's subject.
PLAIN_COVERAGE = 0.5


def score_evidence(
    run: Run, query: Query, view: CourseView, ranked: Sequence[Candidate], context: Sequence[Excerpt]
) -> EvidenceConfidence:
    if not context:
        return EvidenceConfidence(0.0)
    if not run.failed(Kind.RERANKER):
        with run.guarded("evidence", Kind.EVIDENCE_SCORER) as details:
            options = run.options.verdict
            refit = options.refit if options.refit_for in ("", run.components.scoring) else {}
            # After a refit, the scorer cannot tell where the verdict changes.
            thresholds = () if refit else (options.caveat, options.answer)
            request = EvidenceRequest(query, view, ranked, context, thresholds, run.model("confidence"))
            result = run.components.get(Kind.EVIDENCE_SCORER).score(request)
            probability = checked_number(result.probability, "the evidence confidence", 0, 1)
            features = checked_features({**result.features, UNFITTED: logit(probability)})
            probability = refitted(refit, features) if refit else probability
            run.spend("confidence", result.usage)
            run.trace.local_tokens["confidence"] += int(checked_number(result.tokens_read, "a token count", 0))
            details.update(confidence=round(probability, 3), features=features)
            return EvidenceConfidence(probability, features)
    plain = ranked[0].similarity >= run.options.ranking.plain_similarity or ranked[0].coverage >= PLAIN_COVERAGE
    return EvidenceConfidence(run.options.verdict.caveat if plain else 0.0)


def verdict(run: Run, evidence: EvidenceConfidence) -> Status:
    with run.trace.step("verdict") as details:
        options, status = run.options.verdict, Status.ANSWERED
        if evidence.probability < options.caveat or not evidence.probability:
            status = Status.REFUSED
        elif evidence.probability < options.answer or run.failed(Kind.RERANKER) or run.failed(Kind.EVIDENCE_SCORER):
            status = Status.CAVEAT
        details["status"] = status
        return status
