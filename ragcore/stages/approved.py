"""Looks a question up among the answers that staff approved, which win over everything else."""

from collections.abc import Sequence
from dataclasses import dataclass

from ragcore.extension.matcher_contract import Answered
from ragcore.lookups.matching import match
from ragcore.ports import CourseStore
from ragcore.run import Run
from ragcore.stages.admit import Question
from ragcore.text.question_keys import normalised
from ragcore.values.answer import Answer, Reply, Status
from ragcore.values.approved import Approved
from ragcore.values.query import Action, QueryConfidence, Route

STAFF_ROUTE = Route(Action.USE_CACHE, "The course staff approved an answer to this question.")
RECOGNISED = QueryConfidence(100.0)
CHECK_THE_QUESTION = "The staff answered a similar question. Check that it is what you meant."
SURE = 0.8  # as for an answer from the materials, before calibration moves that line
MOST_SUGGESTED = 2


@dataclass(frozen=True)
class FromStaff:
    answer: Answer | None = None
    near_misses: Sequence[str] = ()  # the questions of other approved answers


def approved_word_for_word(run: Run, question: Question, store: CourseStore) -> Answer | None:
    return _word_for_word(run, question, [one for one in store.approved() if _passes(one, question, store)])


def approved_by_meaning(run: Run, question: Question, store: CourseStore) -> FromStaff:
    live = [one for one in store.approved() if _passes(one, question, store)]
    if (answer := _word_for_word(run, question, live)) or not live:
        return FromStaff(answer)
    options, ranked = run.options.matching, likeliest(run, question.text, live)
    if ranked and ranked[0][1] >= options.give:
        answer = _given(run, question, *ranked.pop(0))
    near = (one.questions[0] for one, chance in ranked if chance >= options.suggest)
    return FromStaff(answer, list(dict.fromkeys(near))[:MOST_SUGGESTED])


def likeliest(run: Run, question: str, answers: Sequence[Approved]) -> list[tuple[Approved, float]]:
    """Those that have any chance of serving, each by its best wording. Equals keep their order."""
    wordings = [(one, Answered(wording, one.text)) for one in answers for wording in one.questions]
    chances, best = match(run, question, [known for _, known in wordings]), dict[int, tuple[Approved, float]]()
    for (one, _), chance in sorted(zip(wordings, chances, strict=True), key=lambda row: -row[1]):
        if chance:
            best.setdefault(one.id, (one, chance))
    return list(best.values())


def _word_for_word(run: Run, question: Question, live: Sequence[Approved]) -> Answer | None:
    asked = normalised(question.text)
    found = next((one for one in live if asked in map(normalised, one.questions)), None)
    return _given(run, question, found, 1.0) if found else None


def _given(run: Run, question: Question, approved: Approved, chance: float) -> Answer:
    with run.trace.step("approved") as details:
        details["found"] = approved.id
    status, note = (Status.ANSWERED, "") if chance >= SURE else (Status.CAVEAT, CHECK_THE_QUESTION)
    reply = Reply(status, approved.text, note, chance, approved.citations)
    return Answer(
        question.text,
        reply,
        STAFF_ROUTE,
        RECOGNISED,
        run.trace,
        from_staff=True,
        usage=run.usage,
        matched_question=approved.questions[0],
    )


def _passes(approved: Approved, question: Question, store: CourseStore) -> bool:
    """Whether the question's filters let every citation through."""
    if question.passes is None or not approved.citations:
        return True
    if (course := store.open()) is None:
        return False
    allowed, corpus = course.view.matching(question.passes), course.snapshot.corpus
    for cited in approved.citations:
        own = (corpus.sources == cited.source).nonzero()[0]
        quoted = [position for position in own if cited.text and cited.text in corpus.passages[position].text]
        if not allowed[quoted or own].any():
            return False
    return True
