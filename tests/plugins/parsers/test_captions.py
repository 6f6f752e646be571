import pytest

from ragcore import ParseError
from tests.plugins.parsers.parsing import read

SRT = """1
00:00:01,000 --> 00:00:04,000
The exam is
<i>on Monday</i> with Dr.

2
00:00:04,000 --> 00:00:06,000
Okafor. Bring a pen.

3
01:01:05,500 --> 01:01:07,000
Q&amp;A follows.
"""


def timed(name, text):
    return [(block.locator.seconds, block.text) for block in read(name, text).blocks]


@pytest.mark.parametrize(
    ("name", "text"), [("talk.srt", SRT), ("talk.txt", SRT), ("talk.vtt", "WEBVTT\n\n" + SRT.replace(",", "."))]
)
def test_cues_are_joined_into_sentences_cited_by_time(name, text):
    assert timed(name, text) == [
        (1, "The exam is on Monday with Dr. Okafor."),
        (4, "Bring a pen."),
        (3665, "Q&A follows."),
    ]


def test_speakers_are_named_and_notes_withheld():
    text = "WEBVTT\n\nNOTE cut this\n\n00:01.000 --> 00:02.000\n<v Ann>Ready\n\n00:02.000 --> 00:03.000\n<v Bo>Yes."
    assert timed("talk.vtt", text) == [(1, "Ann: Ready"), (2, "Bo: Yes.")]
    assert read("talk.vtt", text).withheld == ("comments",)


def test_rolling_captions_are_not_repeated_and_end_at_a_pause():
    text = (
        "WEBVTT\n\n00:01.000 --> 00:03.000\nso the mean\n\n00:03.000 --> 00:05.000\nso the mean\nis a sum\n\n"
        "00:30.000 --> 00:32.000\nnext topic\n"
    )
    assert timed("auto.vtt", text) == [(1, "so the mean is a sum"), (30, "next topic")]


def test_a_file_with_no_cues_says_so():
    with pytest.raises(ParseError, match="no timed captions"):
        read("talk.srt", "Just a transcript.")
