import numpy as np
import pytest
from scipy import stats

from ragcore.calibration.bound import Point, Target, last_to_pass, passes, upper_bound
from ragcore.calibration.fitting import fit_weights
from ragcore.calibration.thresholds import FIT_SHARE, Finding, Observation, choose, is_for_fitting, labels_missing
from ragcore.evaluation.cases import question_key
from tests.ragcore.calibration.simulation import COURSES, calibrated, observations, simulate


@pytest.mark.parametrize(("wrong", "answered"), [(0, 22), (3, 80), (41, 500), (9, 9)])
def test_the_bound_is_the_exact_binomial_one(wrong, answered):
    exact = stats.binomtest(wrong, answered, alternative="less").proportion_ci(0.9, "exact").high
    assert upper_bound(wrong, answered, 0.9) == pytest.approx(exact)


def test_it_takes_22_right_answers_to_show_the_usual_target():
    assert Target().fewest_answers == 22
    assert passes(Point(0.5, 22, 0), Target())
    assert not passes(Point(0.5, 21, 0), Target())
    assert not passes(Point(0.5, 0, 0), Target())


def test_a_pass_after_a_failure_does_not_count():
    good, bad, lucky = Point(0.9, 40, 0), Point(0.8, 50, 4), Point(0.7, 200, 4)
    assert last_to_pass([good, bad, lucky], Target()) == good
    assert last_to_pass([bad, lucky], Target()) is None


@pytest.mark.parametrize("course", COURSES)
def test_the_promise_is_broken_no_more_often_than_stated(course):
    runs, target = 100, Target()
    _, broken, _ = simulate(course, 400, target, runs)
    assert broken * runs <= stats.binom.ppf(0.99, runs, 1 - target.confidence)


def test_other_targets_hold_too():
    target = Target(0.2, 0.99)
    met, broken, _ = simulate("the scorer is right", 400, target, 100)
    assert met > 0.7
    assert broken <= 0.03


def test_with_enough_labels_it_answers_nearly_as_many_as_could_be():
    met, _, answered = simulate("the scorer is right", 3000, Target(), 20)
    assert met >= 0.95
    assert answered > 0.42  # 0.49 could be


def test_held_out_labels_shape_neither_the_fit_nor_the_thresholds_tried():
    seen = observations(np.random.default_rng(1), "the scorer misses a signal", 600)
    flipped = [Observation(one.features, not one.right) for one in seen[200:]]
    first, second = choose(seen[:200], seen[200:], Target()), choose(seen[:200], flipped, Target())
    assert first.weights == second.weights
    assert [point.threshold for point in first.curve] == [point.threshold for point in second.curve]
    assert second.finding is Finding.OUT_OF_REACH


def test_an_answer_that_no_label_judges_counts_as_wrong():
    right, unknown = Observation({"unfitted": 3.0}, True), Observation({"unfitted": 3.0}, None)
    assert choose([right] * 30, [right] * 70, Target()).finding is Finding.MET
    result = choose([right] * 30, [right] * 50 + [unknown] * 20, Target())
    assert result.finding is not Finding.MET
    assert result.curve[-1].wrong == 20


def test_a_good_course_with_few_labels_is_told_how_many_more():
    def labels(count):
        return [Observation({"unfitted": 3.0}, bool(number % 16)) for number in range(count)]

    result = choose(labels(32), labels(64), Target())
    assert result.finding is Finding.TOO_FEW
    fitting = round((96 + result.more_labels) * FIT_SHARE)
    assert choose(labels(fitting), labels(96 + result.more_labels - fitting), Target()).finding is Finding.MET
    assert labels_missing(10, Target()) == labels_missing(0, Target()) - 10


def test_a_target_out_of_reach_names_one_that_these_labels_do_meet():
    def run(error):
        return calibrated(np.random.default_rng(3), "the scorer is overconfident", 600, Target(error))

    result = run(0.02)
    assert result.finding is Finding.OUT_OF_REACH
    assert run(result.reachable).chosen == result.chosen
    assert run(result.reachable).finding is Finding.MET
    assert run(result.reachable - 0.01).finding is not Finding.MET


def test_no_labels_and_no_passages_are_no_error():
    assert choose([], [], Target()).chosen is None
    assert choose([Observation({}, False)] * 30, [Observation({}, False)] * 70, Target()).chosen is None


def test_the_fit_takes_up_a_signal_that_matters_and_leaves_noise_alone():
    def weights(course):
        seen = observations(np.random.default_rng(0), course, 200)
        return fit_weights([one.features for one in seen], [one.right for one in seen])

    assert weights("the scorer misses a signal")["useful"] > 1
    kept = weights("the scorer is right")
    assert kept == {"intercept": pytest.approx(0, abs=0.4), "unfitted": pytest.approx(1, abs=0.25)}


def test_the_fit_survives_a_scorer_that_is_certain_and_wrong():
    weights = fit_weights([{"unfitted": 13.8, "same": 1.0}] * 50, [False] * 50)
    assert weights["intercept"] + 13.8 * weights["unfitted"] < -2


def test_a_question_stays_on_its_side_of_the_split_however_it_is_typed():
    sides = [is_for_fitting(question_key(f"What is {number}?")) for number in range(2000)]
    assert sides == [is_for_fitting(question_key(f"what  IS {number}")) for number in range(2000)]
    assert np.mean(sides) == pytest.approx(FIT_SHARE, abs=0.03)
