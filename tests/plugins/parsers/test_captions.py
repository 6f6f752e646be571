import docx
import pytest

from ragcore import ParseError
from tests.plugins.parsers.builders import saved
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


def cues(*texts, length=2, step=2):
    stamp = "00:00:{:06.3f}".format
    return "WEBVTT\n\n" + "".join(
        f"{stamp(at * step)} --> {stamp(at * step + length)}\n{text}\n\n" for at, text in enumerate(texts)
    )


def said(text):
    return " ".join(read("talk.vtt", text).text.split())


LINES = ["the quiz is", "very", "very", "very", "short and is", "on March 16", "in lab", "seven"]


@pytest.mark.parametrize("height", [1, 2, 3, 4])
@pytest.mark.parametrize("length", [2, 1.9, 3])
def test_lines_that_roll_up_are_read_once_and_repeated_words_stay(height, length):
    screens = ["\n".join(LINES[max(0, end - height) : end]) for end in range(1, len(LINES) + 1)]
    assert said(cues(*screens, length=length)) == " ".join(LINES)


@pytest.mark.parametrize(
    "screens",
    [
        ["bring", "bring one", "bring one page", "bring one page\nof", "bring one page\nof notes", "of notes\ntoday"],
        ["bring one page", "one page of", "page of notes", "of notes today"],
        ["bring one", "bring one\npage of", "bring one\npage of", "page of\nnotes today"],
    ],
    ids=["word by word", "sliding", "shown twice"],
)
def test_words_that_roll_are_read_once(screens):
    assert said(cues(*screens)) == "bring one page of notes today"


def test_rolling_chinese_and_lines_that_are_cues_of_their_own():
    assert said(cues("考试在", "考试在星期", "在星期一举行")) == "考试在星期一举行"
    rows = [(0, "the quiz"), (2, "the quiz"), (2, "is on"), (4, "is on"), (4, "Monday")]
    text = "".join(f"00:0{at}.000 --> 00:0{at + 2}.000\n{line}\n\n" for at, line in rows)
    assert said(text) == "the quiz is on Monday"


def test_youtube_word_timed_captions():
    text, above = "WEBVTT\nKind: captions\nLanguage: en\n\n", " "
    for at, line in enumerate(["it is due", "on Friday", "on Friday", "at noon"]):
        timed_line = line.replace(" ", f"<00:00:0{at}.500><c> ", 1) + "</c>"
        text += f"00:00:0{at}.000 --> 00:00:0{at}.990 align:start position:0%\n{above}\n{timed_line}\n\n"
        text += f"00:00:0{at}.990 --> 00:00:0{at + 1}.000 align:start position:0%\n{line}\n \n\n"
        above = line
    assert said(text) == "it is due on Friday on Friday at noon"


@pytest.mark.parametrize("length", [2, 4])
def test_what_a_speaker_repeats_is_kept(length):
    lines = ["Do not be late.", "Do not be late.", "I know that", "that is hard,", "so come early."]
    assert said(cues(*lines, length=length)) == " ".join(lines)


TURNS = [
    ("Dr. Lee (she/her)", 3, "The quiz is on"),
    ("Dr. Lee (she/her)", 7, "Monday. Be early."),
    ("Bo", 12, "Where?"),
]
MEETING = [(3, "Dr. Lee (she/her): The quiz is on Monday."), (7, "Be early."), (12, "Bo: Where?")]


@pytest.mark.parametrize(
    ("name", "top", "turn"),
    [
        ("zoom.vtt", "WEBVTT\n\n", "{at}\n00:00:{at:02}.000 --> 00:00:{end}.000\n{who}: {text}\n\n"),
        ("teams.vtt", "WEBVTT\n\n", "a1-b2/{at}-0\n00:00:{at:02}.000 --> 00:00:{end}.000\n<v {who}>{text}</v>\n\n"),
        ("zoom.txt", "", "00:00:{at:02} --> 00:00:{end}\n{who}: {text}\n\n"),
        ("zoom.txt", "", "00:00:{at:02} {who}: {text}\n"),
        ("zoom.txt", "", "[{who}] 00:00:{at:02}\n{text}\n\n"),
        ("teams.txt", "", "{who}   0:{at:02}\n{text}\n\n"),
        ("teams.docx", "Bo started transcription\f", "\n{who}   0:{at:02}\n{text}\f"),
        ("teams.docx", "", "0:0:{at}.0 --> 0:0:{end}.0\n{who}\n{text}\f"),
    ],
)
def test_meeting_transcripts_give_speakers_and_times(name, top, turn):
    content = top + "".join(turn.format(who=who, at=at, end=at + 4, text=text) for who, at, text in TURNS)
    if name.endswith(".docx"):
        document = docx.Document()
        for paragraph in content.split("\f"):
            document.add_paragraph(paragraph)
        content = saved(document)
    assert timed(name, content) == MEETING


def test_times_of_day_count_from_the_first_words():
    text = "Week 3\n\n14:02:11 The quiz is on\n14:02:19 Monday.\n14:03:11 Be early."
    assert timed("closed_caption.txt", text) == [(None, "Week 3"), (0, "The quiz is on Monday."), (60, "Be early.")]


@pytest.mark.parametrize(
    "text",
    [
        "Monday 9:00\nCells\n\nMonday 10:15\nGenes\n\nMonday 11:30\nLab",
        "10:02:11 server started\n10:02:13 disk full\n10:02:19 server stopped",
        "John 3:16\nRead it.\n\nMark 4:12\nCompare it.",
    ],
)
def test_a_timetable_or_a_log_is_no_transcript(text):
    assert {seconds for seconds, _ in timed("notes.txt", text)} == {None}


@pytest.mark.parametrize("height", [2, 3])
def test_a_rolling_line_that_is_corrected_is_read_once_as_corrected(height):
    lines = ["so remember", "the essay is due on", "Friday the ninth and", "you hand it in online", "not on paper"]
    screens = ["\n".join(lines[max(0, end - height) : end]) for end in range(1, len(lines) + 1)]
    screens[1] = screens[1].replace("due", "do")
    assert said(cues(*screens)) == " ".join(lines)


def test_similar_lines_that_do_not_roll_are_all_kept():
    screens = ["Listen.\nLab 2 is on Monday.", "Lab 3 is on Monday.\nBring a coat."]
    assert said(cues(*screens)) == " ".join(screens).replace("\n", " ")
