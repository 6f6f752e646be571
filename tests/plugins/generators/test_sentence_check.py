import pytest

from plugins.generators.exact_check import unsupported
from plugins.generators.replies import sentences
from tests.benchmarks.answers.sentence_check import english_checker, judged


def test_the_check_drops_nine_in_ten_false_sentences_and_keeps_most_true_ones():
    results = judged("reporting", english_checker())
    kept, dropped = ([right for _, right in results[label]] for label in ("true", "false"))

    assert len(kept) == len(dropped) >= 50
    assert sum(dropped) >= 0.9 * len(dropped) and sum(kept) >= 0.85 * len(kept)


@pytest.mark.parametrize(
    ("claim", "source", "missing"),
    [
        ("It is at 2 p.m. on the 3rd of May.", "May 3, 2:00 pm", []),
        ("You lose twenty-five percent of 1,000 points.", "25% of 1000 points", []),
        ("It is on Monday, October 5.", "Mon., Oct. 5", []),
        ("परीक्षा १४ को है", "परीक्षा 14", []),
        ("It is at 2 am.", "2 pm", ["am"]),
        ("It is 0.5.", "0.05", ["0.5"]),
        ("It is -3.", "3", ["-3"]),
        ("You get an A.", "You get a B.", ["A"]),
        ("We use C#.", "We use C++.", ["C#"]),
        ("Go to room 14.", "October 14, room 210", ["room 14"]),
        ("Read https://example.com/b.", "https://example.com/a", ["https://example.com/b"]),
    ],
)
def test_particulars_must_match_in_any_spelling(claim, source, missing):
    assert unsupported(claim, source, "en") == missing


@pytest.mark.parametrize(
    ("reply", "expected"),
    [
        ("One is here [1]. Two is there. [2][3] Three.", [("One is here.", 1), ("Two is there.", 2, 3), ("Three.",)]),
        ("Ask Dr. Li on Oct. 14 at 2 p.m. sharp [1, 2].", [("Ask Dr. Li on Oct. 14 at 2 p.m. sharp.", 1, 2)]),
        ("The mean is 3.5 here[1].", [("The mean is 3.5 here.", 1)]),
        ("Then items[1] is [3, 1] [2].", [("Then items[1] is [3, 1].", 2)]),
        ("1. Bring a **pen** [1]\n- Be early [2]", [("Bring a pen", 1), ("Be early", 2)]),
        ("No, phones are banned [1].", [("Phones are banned.", 1)]),
        ("It takes 2**8 steps, like it [1]. So does this.", [("It takes 2**8 steps, like it.", 1), ("So does this.",)]),
        ("考试在周一[1]。地点是礼堂。[2]", [("考试在周一。", 1), ("地点是礼堂。", 2)]),
    ],
)
def test_a_reply_is_cut_the_same_however_it_arrives(reply, expected):
    for pieces in ([reply], list(reply)):
        found = sentences(pieces, "items[1] = [3, 1]", lambda: False)
        assert [(sentence.text, *sentence.cites) for sentence in found] == expected
