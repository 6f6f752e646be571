from plugins.scorers.query_parts import historical_part
from ragcore import PastQuestion


def past(success, count=1, same_student=False):
    return [PastQuestion(0.9, success, 0.8, same_student)] * count


def test_history_drops_out_when_there_is_none():
    assert historical_part([]) is None


def test_a_longer_record_counts_for_more_whichever_way_it_points():
    scores = [historical_part(history).score for history in (past(0, 4), past(0), past(1), past(1, 4))]
    assert scores == sorted(set(scores))
    assert "seldom" in historical_part(past(0)).reasons[0]


def test_a_student_who_asked_before_is_familiar():
    assert historical_part(past(1, same_student=True)).score > historical_part(past(1)).score
