from ragcore import Level, Locator
from ragcore.calibration.routing import cheapest, compare_routing
from ragcore.config.stage_options import QueryOptions
from ragcore.evaluation.cases import Case
from ragcore.values.answer import Findings, Reference, Status
from ragcore.values.trace import Trace

WORK = {Level.HIGH: 100, Level.MEDIUM: 150, Level.LOW: 200}
CASES = [Case(str(score), True, "notes.md") for score in range(20, 100)]  # each is its own query confidence


def compared(needs_a_wide_search, cases=CASES, searches=None):
    def search(case, options):
        trace, level = Trace(), options.level(int(case.question))
        with trace.step("score") as details:
            details["score"] = int(case.question)
        trace.local_tokens["reranking"] = WORK[level]
        lost = level is Level.HIGH and int(case.question) in needs_a_wide_search
        if searches is not None:
            searches.append((case, level))
        return Findings(
            [Reference(1, "other.md" if lost else "notes.md", "", "", Locator())], Status.ANSWERED, 1, trace
        )

    return compare_routing(cases, QueryOptions(), search, lambda done, total: None)


def test_the_least_work_wins_unless_it_loses_evidence():
    chosen = [cheapest(compared(needy)) for needy in ([], [65], [72], [78])]
    assert [(one.high, one.low) for one in chosen] == [(60, 30), (70, 40), (75, 45), (80, 50)]


def test_a_question_is_searched_once_for_each_level():
    searches = []
    assert {(one.high, one.low) for one in compared([], searches=searches)} >= {(80, 50), (85, 55), (75, 45)}
    assert len(searches) == len(set(searches))


def test_a_few_questions_tune_nothing():
    assert compared([], CASES[:20]) == []
