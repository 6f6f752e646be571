import numpy as np
import pytest
from scipy import stats

from ragcore import Locator
from ragcore.evaluation import intervals
from ragcore.evaluation.cases import Case, JudgedAnswer
from ragcore.evaluation.comparison import rank_correlation
from ragcore.values.answer import Reference, Reply, Status


def reply(text, *materials, quote=None):
    citations = [Reference(1, name, name, quote or text, Locator()) for name in materials or ["a.md"]]
    return Reply(Status.ANSWERED, text, citations=citations)


@pytest.mark.parametrize(
    ("evidence", "text", "right"),
    [
        ("on the 14th of October", "It is ON the 14th\nof October.", True),
        ("on the 14th of October", "It is on the 15th of October.", False),
        ("14", "It is on 14 October.", True),
        ("14", "It was in 2014.", False),
        ("C++", "We use C#.", False),
        ("월요일", "시험은 월요일입니다", True),
    ],
)
def test_an_answer_is_right_if_it_holds_the_evidence(evidence, text, right):
    assert Case("Q?", True, "a.md", ("something else entirely", evidence)).is_right(reply(text)) is right


def test_without_evidence_the_first_citation_decides():
    assert Case("Q?", True, "a.md").is_right(reply("x", "a.md", "b.md"))
    assert Case("Q?", True, "b.md").is_right(reply("x", "a.md", "b.md")) is False
    assert Case("Q?", False).is_right(reply("x")) is False
    assert Case("Q?").is_right(reply("x")) is None


@pytest.mark.parametrize("right", [True, False])
def test_a_staff_label_carries_over_only_to_the_same_answer(right):
    case = Case("Q?", judged=JudgedAnswer("On Monday.", ("It is on Monday.",), right))
    assert case.is_right(reply("On Monday.")) is right
    assert case.is_right(reply("Monday is the day.", quote="It is on Monday.")) is right
    assert case.is_right(reply("On Friday.")) is None


def test_rank_correlation_is_spearmans():
    assert rank_correlation("abcd", "abcd") == pytest.approx(1)
    assert rank_correlation("abcd", "dcba") == pytest.approx(-1)
    assert rank_correlation("abc", "bde") == pytest.approx(stats.spearmanr([1, 2, 3, 9, 9], [9, 1, 9, 2, 3]).statistic)
    assert rank_correlation("a", "a") is None
    assert rank_correlation("", "") is None


def test_intervals_hold_although_a_students_questions_are_alike():
    rng = np.random.default_rng(0)

    def arm():
        counts = rng.geometric(0.1, size=40)
        return list(zip(rng.binomial(counts, rng.beta(1.4, 0.6, size=40)), counts, strict=True))

    pairs = [(intervals.share(arm()), intervals.share(arm())) for _ in range(400)]
    differences = [intervals.difference(*pair) for pair in pairs]
    assert np.mean([a.low <= 0.7 <= a.high for a, _ in pairs]) > 0.92
    assert 0.92 < np.mean([one.low <= 0 <= one.high for one in differences]) < 0.99


def test_one_student_gives_no_interval_and_three_that_agree_a_wide_one():
    assert intervals.share([(500, 500), (0, 0)]) is None
    assert intervals.share([(100, 100)] * 3).low < 0.3
    assert intervals.mean([(10, 1), (20, 1), (30, 1)]).high == pytest.approx(20 + 4.303 * 10 / 3**0.5, rel=1e-3)
