import json
from datetime import timedelta

import pytest
from django.utils import timezone
from django_q.models import Schedule

from api.server.logs import Formatter
from courses import tasks
from courses.models import CacheEntry, Calibration, CalibrationPolicy, RoutingOutcome
from courses.services.ask import ask
from courses.services.course import courses
from courses.services.quality import ab_tests, calibration_run, calibrations, question_sets
from courses.services.quality.trial_run import TrialRun
from courses.services.review import review
from courses.worker import jobs, runner
from ragcore import Unavailable
from ragcore.evaluation.cases import Case

QUESTION = "Which room is the botany exam in?"


def fresh(course):
    return courses.find_course(course.code)


@pytest.fixture
def labelled(course, labels):
    CalibrationPolicy.objects.create(course=course, error_percent=35)
    question_sets.store(course, question_sets.read_path(course, labels()).cases)
    return course


def test_calibrating_sets_the_thresholds_and_undoing_puts_them_back(course, labels, command):
    courses.configure(course, ["verdict.answer=0.9999"])
    before = dict(course.configuration)
    result = json.loads(command("calibrate", "cs101", "--labels", labels(), "--error", "35%", "--json").out)
    assert (result["finding"], result["applied"], result["labels"]) == ("met", True, 22)
    assert result["point"]["bound"] <= 0.35
    assert fresh(course).configuration["verdict"]["answer"] == result["point"]["threshold"]
    assert not RoutingOutcome.objects.exists()
    assert not CacheEntry.objects.exists()
    assert ask("CS101", QUESTION)["status"] == "answered"
    assert ask("CS101", "Why do cats purr?")["status"] == "refused"

    assert "Undone" in command("calibrate", "CS101", "--undo").out
    assert fresh(course).configuration == before
    assert ask("CS101", QUESTION)["status"] == "caveat"
    assert command("calibrate", "CS101", "--undo").err == "CS101 has no calibration to undo.\n"


def test_live_questions_get_the_features_that_were_fitted_on(course):
    fitted_on = TrialRun(course, calibration_run.PROBING).ask(Case(QUESTION)).reply.features
    courses.configure(course, ['verdict.refit={"intercept": 0.3, "unfitted": 0.9}'])
    ask("CS101", QUESTION)
    assert RoutingOutcome.objects.get().detail.evidence_features == fitted_on


def test_a_correction_stops_when_the_scorer_is_not_the_one_that_it_saw(labelled, worker):
    calibration = worker(lambda: calibrations.request(labelled))
    course = fresh(labelled)
    courses.configure(course, ['verdict.refit={"intercept": -9}'])
    assert ask("CS101", QUESTION)["status"] == "refused"

    courses.configure(course, ["evidence_scorer=signals"])

    assert ask("CS101", QUESTION)["status"] != "refused"
    assert calibrations.why_stale(calibration, course)


def test_a_dry_run_keeps_nothing_but_its_result(course, labels, command):
    ran = command("calibrate", "CS101", "--labels", labels(), "--error", "35", "--dry-run")
    assert "At most 35% of the answers" in ran.out
    assert "<- chosen" in ran.out
    assert fresh(course).configuration == course.configuration
    assert not course.labelled_questions.exists()
    assert calibrations.policy_of(course).error_percent == 10
    assert calibrations.in_force(course) is None


def test_too_few_labels_and_a_target_out_of_reach_change_nothing(course, labels, command):
    assert "with fewer than 59. Nothing was changed." in command("calibrate", "CS101", "--labels", labels()).out
    assert "out of reach" in command("calibrate", "CS101", "--labels", labels(shift=50), "--error", "35").out
    assert course.labelled_questions.count() == 22
    assert fresh(course).configuration == course.configuration


def test_bad_input_is_one_line_and_imports_nothing(course, labels, command, tmp_path):
    (path := labels()).write_text(path.read_text() + "When is it?,nothing.md,\n")
    for words, message in [
        (["--labels", path], "Line 24: the course has no material called 'nothing.md'"),
        (["--labels", tmp_path / "absent.csv"], "cannot be read"),
        (["--confidence", "0.9"], "--confidence is a percentage"),
        (["--error", "nan"], "--error is a percentage"),
        (["--undo", "--dry-run"], "no other option"),
    ]:
        ran = command("calibrate", "CS101", *words)
        assert (ran.status, ran.err.count("\n")) == (1, 1)
        assert message in ran.err
    assert not course.labelled_questions.exists()


def test_only_the_random_sample_supports_the_bound_and_each_question_once(course):
    def outcome(question, label="right", drawn=True, **fields):
        rows = RoutingOutcome.objects.filter(answer_id=ask("CS101", question)["id"])
        if label:
            review.label(rows, label, drawn=drawn)
        rows.update(**fields)

    for wording in (QUESTION, QUESTION.lower(), QUESTION):
        outcome(wording)
    outcome("Why do cats purr?")
    outcome("Where is the drama exam held?", drawn=False)
    outcome("Where is the ethics exam held?", label="", vote=True)
    outcome("Where is the algebra exam held?", degraded=True)
    outcome("Where is the anatomy exam held?", from_staff=True)
    outcome("Where is the geology exam held?", setup="another-generator")
    cases = {case.question: case for case in question_sets.for_calibration(course, calibrations.present_setup(course))}
    assert {question: case.answerable for question, case in cases.items()} == {
        QUESTION: True,
        "Why do cats purr?": False,
    }
    assert cases[QUESTION].is_right(TrialRun(course, calibration_run.PROBING).ask(cases[QUESTION]).reply)


def test_questions_on_unreleased_materials_are_asked_on_their_day_and_hidden_ones_never(course, add_files):
    add_files(course, {"later.md": "The zoology exam is held in room 900."}, release_at=timezone.now() + timedelta(9))
    add_files(course, {"key.md": "The secret exam is held in room 901."}, staff_only=True)
    cases = [
        Case("Where is the zoology exam held?", True, "later.md"),
        Case("Where is the secret exam?", True, "key.md"),
    ]
    (case,) = question_sets.askable(course, cases)
    assert "room 900" in TrialRun(fresh(course), calibration_run.PROBING).ask(case).reply.text


def test_the_schedule_runs_once_for_the_same_labels_and_again_when_stale(labelled, worker):
    calibrations.ensure_schedule()
    calibrations.ensure_schedule()
    assert Schedule.objects.get().func == "courses.tasks.calibrate_due"
    worker(tasks.calibrate_due)
    first = calibrations.in_force(labelled)
    worker(tasks.calibrate_due)
    assert labelled.calibrations.get() == first

    course = fresh(labelled)
    courses.configure(course, ["cache.size=5"])
    assert calibrations.why_stale(first, course) == ""
    courses.configure(course, ["retriever=bm25"])
    assert "components" in calibrations.why_stale(first, course)
    worker(tasks.calibrate_due)
    second, course = calibrations.in_force(course), fresh(course)
    assert second != first
    assert calibrations.why_stale(second, course) == ""
    courses.configure(course, ["verdict.answer=1"])
    assert "thresholds" in calibrations.why_stale(second, course)

    calibrations.undo(course)
    worker(tasks.calibrate_due)
    assert calibrations.in_force(course) == first
    assert fresh(course).configuration["verdict"]["answer"] == first.settings["verdict.answer"]


def test_a_failed_task_says_why_and_leaves_the_earlier_calibration(labelled, worker, monkeypatch):
    first = worker(lambda: calibrations.request(labelled))
    calibrated = fresh(labelled).configuration

    def broken(self, request):
        raise Unavailable("The model is gone.")

    monkeypatch.setattr("plugins.rerankers.cross_encoder.CrossEncoderReranker.rerank", broken)
    failed = worker(lambda: calibrations.request(labelled))
    failed.refresh_from_db()
    assert failed.state == "failed"
    assert "The model is gone." in failed.error
    assert calibrations.in_force(labelled) == first
    assert fresh(labelled).configuration == calibrated


def test_the_workers_log_holds_no_question(labelled, worker, monkeypatch, caplog):
    monkeypatch.setattr(caplog.handler, "formatter", Formatter(as_json=False))
    monkeypatch.setattr(
        "plugins.rerankers.cross_encoder.CrossEncoderReranker.rerank", lambda self, request: {}[request.question]
    )
    worker(lambda: calibrations.request(labelled))
    assert "KeyError: [shown at level DEBUG]" in caplog.text
    assert not any(f"KeyError: {case.question!r}" in caplog.text for case in question_sets.labelled(labelled, 1000))


def test_a_result_is_not_applied_to_settings_that_changed_meanwhile(labelled):
    job = Calibration(course=labelled)

    def meddle(step, done, total):
        if done == total - 1:
            courses.configure(fresh(labelled), ["retriever=bm25"])

    with pytest.raises(Unavailable, match="changed while"), runner.running(job, meddle) as progress:
        calibration_run.calibrate(job, progress)
    assert labelled.calibrations.get().state == "failed"
    assert "verdict" not in fresh(labelled).configuration


def test_a_lost_task_is_queued_again_and_a_dead_one_is_failed(course, worker):
    lost = Calibration.objects.create(course=course)
    dead = Calibration.objects.create(course=course, state="running", seen_at=timezone.now() - timedelta(hours=1))
    jobs.recover_stale()
    worker(jobs.nudge_waiting)
    assert dict(course.calibrations.values_list("pk", "state")) == {lost.pk: "done", dead.pk: "failed"}


def test_the_schedule_waits_for_an_ab_test_to_end(labelled, worker):
    ab_tests.start(labelled, {"verdict": {"answer": 0.95}})
    worker(tasks.calibrate_due)
    assert not labelled.calibrations.exists()
