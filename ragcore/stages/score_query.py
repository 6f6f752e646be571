"""Query confidence, which is known before retrieval and picks the route."""

from ragcore.extension.checks import checked_features, checked_number
from ragcore.extension.component import Kind
from ragcore.extension.contracts import ScoreRequest
from ragcore.index.course_view import CourseView
from ragcore.ports import CourseStore
from ragcore.run import Run
from ragcore.values.query import Query, QueryConfidence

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
