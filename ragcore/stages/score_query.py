"""Query confidence, which is known before retrieval and picks the route."""

from ragcore.component import Kind
from ragcore.contracts import ScoreRequest
from ragcore.course_view import CourseView
from ragcore.query import Query, QueryConfidence
from ragcore.stages.run import Run, checked_features, checked_number
from ragcore.storage import CourseStore

UNSCORED = QueryConfidence(0.0)


def score_query(run: Run, query: Query, view: CourseView, store: CourseStore) -> QueryConfidence:
    with run.guarded("score", Kind.QUERY_SCORER) as details:
        history = () if query.vector is None else store.similar_questions(query.vector)
        result = run.components.get(Kind.QUERY_SCORER).score(ScoreRequest(query, view, history))
        score = checked_number(result.score, "the query confidence", 0, 100)
        confidence = QueryConfidence(score, tuple(map(str, result.reasons)), checked_features(result.features))
        details.update(score=round(score, 1), intent=query.intent, features=confidence.features)
        return confidence
    return UNSCORED
