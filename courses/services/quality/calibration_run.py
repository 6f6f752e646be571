"""One run of calibration: asks the labelled questions, finds the thresholds, and puts them in force."""

import functools
from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from django.db import transaction

from courses.components import configuration_of, pipeline_for
from courses.models import Calibration, CalibrationPolicy, Course
from courses.services.quality import calibrations, question_sets
from courses.services.quality.trial_run import TrialRun
from courses.worker import jobs
from courses.worker.progress import Progress
from ragcore import Unavailable
from ragcore.calibration import routing
from ragcore.calibration.bound import Point, Target, upper_bound
from ragcore.calibration.fitting import UNCHANGED
from ragcore.calibration.refit import refitted
from ragcore.calibration.thresholds import LOWEST, Finding, Observation, Result, choose, is_for_fitting, labels_missing
from ragcore.config.stage_options import QueryOptions
from ragcore.evaluation.cases import Case

# Nothing is refused, so every answer can be judged; and with a refit set, the scorer works as it will afterwards.
PROBING = {"verdict": {"caveat": 0, "refit": UNCHANGED, "refit_for": ""}}
MOST_DEGRADED = 0.05


def calibrate(
    job: Calibration, progress: Progress, unstored: Sequence[Case] = (), policy: CalibrationPolicy | None = None
) -> None:
    """A dry run may be given labels and a policy that the course does not keep."""
    course = Course.objects.select_related("active_build").get(pk=job.course_id)
    target, setup = (policy or calibrations.policy_of(course)).target, calibrations.present_setup(course)
    cases = question_sets.for_calibration(course, setup, unstored)
    record: dict[str, Any] = {"setup": setup, "label_count": len(cases)}
    summary: dict[str, Any] = {"target": asdict(target), "labels": len(cases)}
    if missing := labels_missing(len(cases), target):
        jobs.finish(job, **record, result=summary | {"finding": Finding.TOO_FEW, "more_labels": missing})
        return

    compared = _compare_routing(course, [case for case in cases if is_for_fitting(case.key)], progress)
    routes = routing.cheapest(compared) if compared else configuration_of(course).stages.query
    observed = _observe(TrialRun(course, PROBING | _as_layer(routes)), cases, progress)
    fitting = [seen for case, seen in observed if is_for_fitting(case.key)]
    held_out = [seen for case, seen in observed if not is_for_fitting(case.key)]
    result = choose(fitting, held_out, target)
    summary |= _summary(result, fitting, held_out, target) | {
        "routing": [asdict(r) | {"chosen": r is routes} for r in compared],
        "own_caveat": calibrations.own_caveat(course),
        "missed": _missed(course, observed, result),
    }
    settings = {}
    if result.finding is Finding.MET and result.chosen:
        settings = {
            "verdict.refit": result.weights,
            "verdict.refit_for": pipeline_for(course).components.scoring,
            "verdict.answer": result.chosen.threshold,
            "verdict.caveat": min(summary["own_caveat"], result.chosen.threshold),
            "query.high": routes.high,
            "query.low": routes.low,
        }
    with transaction.atomic():
        jobs.finish(job, **record, result=summary, settings=settings)
        if settings and not job.dry_run:
            calibrations.apply(job)


def _as_layer(routes: routing.Routing | QueryOptions) -> dict[str, Any]:
    return {"query": {"high": routes.high, "low": routes.low}}


def _compare_routing(course: Course, cases: Sequence[Case], progress: Progress) -> list[routing.Routing]:
    @functools.cache
    def under(options: QueryOptions) -> TrialRun:
        # Only the order of the passages matters here, so the scorer that costs nothing will do.
        return TrialRun(course, _as_layer(options) | {"evidence_scorer": [{"name": "signals"}]})

    return routing.compare_routing(
        cases,
        configuration_of(course).stages.query,
        lambda case, options: under(options).search(case),
        functools.partial(progress, "Comparing routes"),
    )


def _observe(trial: TrialRun, cases: Sequence[Case], progress: Progress) -> list[tuple[Case, Observation]]:
    observed = []
    degraded = 0
    for done, case in enumerate(cases):
        progress("Asking the labelled questions", done, len(cases))
        answer = trial.ask(case)
        if not answer.trace.degraded:
            observed.append((case, Observation(answer.reply.features, case.is_right(answer.reply))))
        elif (degraded := degraded + 1) > MOST_DEGRADED * len(cases):
            causes = sorted({step["error"] for step in answer.trace.steps if "error" in step})
            raise Unavailable(f"A part keeps failing ({', '.join(answer.trace.degraded)}). {' '.join(causes)}".strip())
    return observed


def _missed(course: Course, observed: Sequence[tuple[Case, Observation]], result: Result) -> dict[str, list[int]]:
    """The labels whose answer was sure enough to be given, and counted as wrong. By id, since words get erased."""
    cases = [
        case
        for case, seen in observed
        if seen.features and not seen.right
        # Many wrong labels bring the corrected confidence down, which must not hide them.
        if max(refitted(weights, seen.features) for weights in (UNCHANGED, result.weights)) >= LOWEST
    ]
    stored = dict(course.labelled_questions.values_list("key", "pk"))
    return {
        "imported": [stored[case.key] for case in cases if not case.outcome and case.key in stored],
        "outcomes": [case.outcome for case in cases if case.outcome],
    }


def _summary(
    result: Result, fitting: Sequence[Observation], held_out: Sequence[Observation], target: Target
) -> dict[str, Any]:
    def described(point: Point) -> dict[str, float]:
        return asdict(point) | {
            "share": round(point.answered / len(held_out), 4),
            "error": round(point.wrong / point.answered, 4),
            "bound": round(upper_bound(point.wrong, point.answered, target.confidence), 4),
        }

    return {
        "finding": result.finding,
        "fitted_on": len(fitting),
        "held_out": len(held_out),
        "unjudged": sum(seen.right is None for seen in held_out),
        "more_labels": result.more_labels,
        "reachable": result.reachable,
        "point": result.chosen and described(result.chosen),
        "curve": [described(point) for point in result.curve if point.answered],
    }
