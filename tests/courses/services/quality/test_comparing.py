import json

import pytest

from courses.access import Caller
from courses.models import CacheEntry, RoutingOutcome
from courses.services.ask import ask
from courses.services.course import courses
from courses.services.quality import ab_tests
from ragcore import InvalidInput

QUESTION = "Which room is the botany exam in?"
REFUSE_ALL = {"verdict": {"answer": 1, "caveat": 1}}
PROPOSAL = ["--propose", "verdict.answer=1", "--propose", "verdict.caveat=1"]


def test_evaluate_counts_right_wrong_and_refused(course, command, tmp_path):
    (file := tmp_path / "set.csv").write_text(
        f"Question;Material\n{QUESTION};botany.md\nWhere is the drama exam held?;ethics.md\nWhy do cats purr?;\n"
    )
    figures = json.loads(command("evaluate", "CS101", file, "--json").out)["current"]
    assert [figures[key] for key in ("right", "wrong", "refused", "rightly_refused", "correct")] == [1, 1, 1, 1, 0.667]
    assert "66.7%" in command("evaluate", "CS101", file).out


def test_a_proposal_is_compared_without_touching_cache_metrics_or_settings(course, labels, command):
    result = json.loads(command("evaluate", "CS101", labels(), "--limit", 8, *PROPOSAL, "--json").out)
    assert (result["current"]["right"], result["proposed"]["refused"]) == (8, 8)
    assert (result["better"], result["worse"], result["p_value"], result["spearman"]) == (0, 8, 0.0078, 1)
    assert result["changed"][0]["question"] == "Which room is the algebra exam in?"
    assert not RoutingOutcome.objects.exists()
    assert not CacheEntry.objects.exists()
    assert not course.labelled_questions.exists()
    assert courses.find_course("CS101").configuration == course.configuration


def test_past_questions_are_asked_once_each_and_not_from_the_cache(course, command):
    for _ in range(3):
        ask("CS101", QUESTION)
    ask("CS101", "Where is the drama exam held?", Caller(staff=True))
    hits = list(CacheEntry.objects.values_list("hits", flat=True))
    ran = command("evaluate", "CS101", "--past", *PROPOSAL)
    assert "1 of 1 replies changed" in ran.out
    assert QUESTION in ran.out
    assert list(CacheEntry.objects.values_list("hits", flat=True)) == hits


def test_what_cannot_be_evaluated_is_said_in_one_line(course, labels, command):
    for words, message in [
        ([], "no labelled questions"),
        (["--past"], "No student"),
        ([labels(), "--propose", "chunking.target=300"], "needs an index of its own"),
        ([labels(), "--propose", "verdict.answer=7"], "verdict.answer"),
        ([labels(), "--propose", "cache.size=1000"], "the same as the present"),
    ]:
        ran = command("evaluate", "CS101", *words)
        assert (ran.status, ran.err.count("\n")) == (1, 1)
        assert message in ran.err


def test_a_live_test_splits_students_stably_and_reports_both_arms(course):
    test = ab_tests.start(course, REFUSE_ALL)
    with pytest.raises(InvalidInput, match="already"):
        ab_tests.start(course, REFUSE_ALL)
    for _ in range(2):
        for student in range(40):
            ask("CS101", QUESTION, Caller(user=f"student-{student}"))
    ask("CS101", QUESTION)
    ask("CS101", QUESTION, Caller(user="teacher", staff=True))
    assert set(course.outcomes.values_list("arm", "status")) == {("a", "answered"), ("b", "refused"), ("", "answered")}

    report = ab_tests.report(test)
    assert (sum(report.students), sum(report.questions)) == (40, 80)
    assert min(report.students) > 5
    refused = next(measure for measure in report.measures if measure.name == "Refused")
    assert (refused.a.value, refused.b.value, refused.is_clear) == (0, 1, True)
    assert 0 < refused.a.high < 0.5

    ab_tests.end(test, adopt=True)
    assert ask("CS101", QUESTION)["status"] == "refused"
    assert ab_tests.assign(course, Caller(user="student-1")) == (course, "")


def test_changes_that_no_longer_fit_pause_the_test_and_fail_no_question(course):
    test = ab_tests.start(course, {"verdict": {"caveat": 0.75}})
    courses.configure(course, ["verdict.answer=0.7"])
    assert ask("CS101", QUESTION, Caller(user="someone"))["status"] == "answered"
    assert course.outcomes.get().arm == ""
    assert "caveat may not be above answer" in ab_tests.why_paused(test)
