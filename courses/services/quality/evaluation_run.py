"""Runs a course's questions under its configuration and a proposed one. Cache and metrics are not touched."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from courses.models import Course, Evaluation
from courses.services.quality import proposals, question_sets, tested_settings
from courses.services.quality.trial_run import TrialRun
from courses.worker import jobs
from courses.worker.progress import Progress
from ragcore import InvalidInput
from ragcore.config.configuration import Layer
from ragcore.evaluation.cases import Case
from ragcore.evaluation.comparison import Attempt, differences, figures

SIDES = ("current", "proposed")
LEADING = 4  # the first figures, which add up to all the questions
_FIGURES = {
    "right": ("Right answers", "{:,}"),
    "wrong": ("Wrong answers", "{:,}"),
    "refused": ("Refused", "{:,}"),
    "unjudged": ("Answers that no label judges", "{:,}"),
    "rightly_refused": ("Refused, and known to have no answer", "{:,}"),
    "correct": ("Right answers and right refusals, of those judged", "{:.1%}"),
    "answered": ("Answered without a warning", "{:,}"),
    "answered_wrong": ("Answered without a warning, and wrong", "{:,}"),
    "degraded": ("Questions on which a part failed", "{:,}"),
    "context_tokens": ("Tokens of context an answer", "{:,.0f}"),
    "local_tokens": ("Tokens read by local models a question", "{:,.0f}"),
    "paid_tokens": ("Paid tokens", "{:,}"),
    "usd": ("Cost (USD)", "{:,.4f}"),
    "p50_ms": ("Usual time (median, ms)", "{:,.0f}"),
    "p95_ms": ("Slow time (95th percentile, ms)", "{:,.0f}"),
}


def request(course: Course, questions: str, most: int, changes: Layer) -> Evaluation:
    proposals.validate(course, changes)
    stored_cases(course, questions, most)  # if there are none, say so now
    before = tested_settings.values_under(course.configuration, changes)
    job = Evaluation.objects.create(course=course, questions=questions, most=most, changes=changes, before=before)
    jobs.enqueue(job)
    return job


def run(job: Evaluation, progress: Progress) -> None:
    course = Course.objects.select_related("active_build").get(pk=job.course_id)
    jobs.finish(job, result=evaluate(course, stored_cases(course, job.questions, job.most), job.changes, progress))


def stored_cases(course: Course, questions: str, most: int) -> list[Case]:
    if questions == Evaluation.Questions.PAST:
        cases, lack = question_sets.past(course, most), "No student has asked a question yet."
    else:
        cases, lack = question_sets.labelled(course, most), "The course has no labelled questions yet."
    if not cases:
        raise InvalidInput(lack)
    return cases


def evaluate(course: Course, cases: Sequence[Case], changes: Layer, progress: Progress) -> dict[str, Any]:
    proposals.validate(course, changes)
    trials = [TrialRun(course, {}), *([TrialRun(course, changes)] if changes else [])]
    sides: list[tuple[TrialRun, list[Attempt]]] = [(trial, []) for trial in trials]
    for done, case in enumerate(cases):
        progress("Asking", done, len(cases))
        # They take turns to go first, so that neither is always timed on a warm machine.
        for trial, attempts in reversed(sides) if done % 2 else sides:
            attempts.append(Attempt(case, trial.ask(case)))
    runs = [attempts for _, attempts in sides]
    result = {"questions": len(cases), **dict(zip(SIDES, map(figures, runs), strict=False))}
    return result | differences(*runs) if changes else result


def table(result: Mapping[str, Any]) -> Iterator[list[str]]:
    """For each figure, its name and its value under each configuration."""
    sides = [result[side] for side in SIDES if side in result]
    for key, (name, form) in _FIGURES.items():
        yield [name, *("–" if side[key] is None else form.format(side[key]) for side in sides)]


def in_words(result: Mapping[str, Any]) -> str:
    """What the proposal does to students' replies."""
    old, new = (result[side] for side in SIDES)
    names = {"wrong": "Wrong answers", "right": "Right answers", "refused": "Refusals"}
    if all(side["right"] + side["wrong"] == 0 for side in (old, new)):
        names = {"unjudged": "Answers", "refused": "Refusals"}
    moves = [f"{name} {_move(old[key], new[key])}." for key, name in names.items()]
    return " ".join([*moves, f"In all, {len(result['changed']):,} of {result['questions']:,} replies changed."])


def _move(old: int, new: int) -> str:
    return f"stayed at {old:,}" if old == new else f"went {'up' if new > old else 'down'} from {old:,} to {new:,}"


def statistics_in_words(result: Mapping[str, Any]) -> str:
    sentences = []
    if result["better"] or result["worse"]:
        chance = "more than chance explains" if result["p_value"] < 0.05 else "one that chance could explain"
        sentences.append(
            f"Replies that became a right answer or a right refusal: {result['better']:,}. Replies that stopped being "
            f"one: {result['worse']:,}. That difference is {chance} (p = {max(result['p_value'], 0.001):.3f}). "
            "A needless refusal that became a wrong answer is in neither count, nor is the reverse."
        )
    if result["spearman"] is not None:
        likeness = f"{result['spearman']:.2f}, where 1 is the same order"
        sentences.append(f"The two orders of passages have a rank correlation (Spearman) of {likeness}.")
    return " ".join(sentences)


def changed_questions(course: Course, result: Mapping[str, Any]) -> list[dict[str, Any]]:
    """With the students' words, as far as those are still kept."""
    changed = result.get("changed", [])
    asked = course.outcomes.filter(pk__in=[row["outcome"] for row in changed if "outcome" in row])
    words = dict(asked.values_list("pk", "question"))
    return [{"question": words.get(row.get("outcome")) or "(erased)"} | row for row in changed]
