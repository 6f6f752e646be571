"""Reads captions and meeting transcripts as sentences, each located at the cue in which it starts."""

import html
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import accumulate, pairwise

from rapidfuzz.fuzz import ratio

from plugins.parsers.findings import Findings
from plugins.parsers.typography import UNSPACED, joint, one_line
from ragcore import Block, BlockKind, Document, Locator, ParseError, SourceFile, decode_text

STAMP = r"(?:\d{1,3}:)?\d{1,2}:\d{1,2}(?:[.,]\d+)?"
TIMING = re.compile(rf"\s*(?P<start>{STAMP})\s*-->\s*(?P<end>{STAMP})")
NAME = r"[^\W\d][^\s:\]]*(?: [^\s:\]]+){0,5}"
# What opens a turn in a transcript: Teams's "NAME   0:03", and Zoom's "[NAME] 10:02:15" or "10:02:15 Hello".
TURN_OPENINGS = (
    re.compile(rf"\s*\[?(?P<voice>{NAME})\]?\s+(?P<start>\d+:\d\d(?::\d\d)?)\s*$"),
    re.compile(r"\s*\[?(?P<start>\d\d?:\d\d:\d\d)\]?(?:\s+(?!-->)(?P<said>.*)|$)"),
    TIMING,
)
VOICE = re.compile(r"<v(?:\.[^\s<>]*)?\s+([^<>]+)>")
SPEAKER = re.compile(rf"({NAME}):\s+(.*)")
STYLING = re.compile(r"</?(?:[biuc]|ruby|rt)(?:\.[^\s<>]*)?>|</?(?:v|lang|font)\b[^<>]*>|<[\d:.]+>|\{\\[^{}]*\}")
WORD = re.compile(rf"[{UNSPACED}]|[^\s{UNSPACED}]+")
SENTENCE_END = re.compile(r"""[.!?]["'”’)\]]*(?=\s|$)|[。！？।؟]""")
ABBREVIATION = re.compile(r"(?:\b(?:Mr|Mrs|Ms|Dr|Prof|St|vs|Fig|Ch|Eq|approx|pp?|e\.g|i\.e)|\.\.)\.$")
# Automatic captions have no full stops, so length and silence must end their sentences.
LONGEST_SENTENCE = 400
LONGEST_PAUSE = 5


@dataclass
class _Cue:
    start: float
    end: float
    lines: list[tuple[str, str]] = field(default_factory=list)  # each one's speaker, if it names one, and its text


def read(source: SourceFile) -> Document:
    text, warnings = decode_text(source.path.read_bytes(), source.language)
    findings = Findings(warnings)
    cues = _cues(text.split("\n"), TIMING, findings)
    if not cues:
        raise ParseError("This file has no timed captions. Export it again as SRT or VTT, or name it .txt.")
    _name_speakers(cues)
    return findings.document(_sentences(cues))


def transcript_blocks(text: str, name: str = "") -> list[Block]:
    """Nothing unless the text is a meeting's transcript. A timetable or a log can look much like one."""
    lines = text.split("\n")
    top = [line for line in lines if line.strip()][:8]
    for opening in TURN_OPENINGS:
        if (first := next((at for at, line in enumerate(top) if opening.match(line)), None)) is None:
            continue
        spoken = [line for line in lines if not re.fullmatch(rf"\s*{NAME} st(art|opp)ed transcription\s*", line)]
        cues = _cues(spoken, opening, Findings())
        _name_speakers(cues)
        voices = [cue.lines[0][0] for cue in cues if cue.lines and cue.lines[0][0]]
        announced = opening is TIMING or re.search("(?i)transcri|caption", " ".join([name, *top[:first]]))
        in_order = sum(cue.start >= before.start for before, cue in pairwise(cues)) > 0.9 * (len(cues) - 1)
        as_spoken = any(cue.start % 5 or 0 < cue.start < 60 for cue in cues) and all(cue.lines for cue in cues[:2])
        if in_order and as_spoken and (announced or len(set(voices)) <= 0.7 * len(voices) > 0):
            clock = cues[0].start if cues[0].start >= 3600 else 0  # Zoom gives the time of day
            for cue, following in zip(cues, [*cues[1:], cues[-1]], strict=True):
                cue.start, cue.end = max(cue.start - clock, 0), (cue.end or following.start) - clock
            heading = (Block(BlockKind.PARAGRAPH, one_line(line)) for line in top[:first] if line in spoken)
            return [*heading, *_sentences(cues)]
    return []


def _seconds(stamp: str) -> float:
    return sum(float(part) * 60**place for place, part in enumerate(reversed(stamp.replace(",", ".").split(":"))))


def _cues(lines: list[str], opening: re.Pattern[str], findings: Findings) -> list[_Cue]:
    cues: list[_Cue] = []
    in_cue, voice = False, ""
    for previous, line, following in zip(["", *lines], lines, [*lines[1:], ""], strict=False):
        if opened := opening.match(line):
            parts = {"end": "0", "voice": "", "said": ""} | opened.groupdict("")
            cue, in_cue, voice = _Cue(_seconds(parts["start"]), _seconds(parts["end"])), True, parts["voice"]
            if not (cue.end and cues and (cues[-1].start, cues[-1].end) == (cue.start, cue.end)):  # else one screen
                cues.append(cue)
            line = parts["said"]
        elif not previous.strip() and re.match(r"NOTE(\s|$)|(STYLE|REGION)\s*$", line):
            in_cue = False
            if line.startswith("NOTE"):
                findings.withhold("comments")
        elif TIMING.match(following) and (not previous.strip() or line.strip().isdigit()):
            continue  # the next cue's number or name
        voice = one_line(html.unescape(named[1])) if (named := VOICE.search(line)) else voice
        if in_cue and (said := re.sub(r"^(?:- |>> ?)", "", one_line(html.unescape(STYLING.sub("", line))))):
            cues[-1].lines.append((voice, said))
    return cues


def _name_speakers(cues: list[_Cue]) -> None:
    """Zoom begins each cue with "NAME: ", and older Teams gives the name a line of its own."""
    unnamed = [cue.lines for cue in cues if cue.lines and not cue.lines[0][0]]
    labelled = [(lines, label) for lines in unnamed if (label := SPEAKER.match(lines[0][1]))]
    names = [lines[0][1] for lines in unnamed if len(lines) > 1 and re.fullmatch(rf"{NAME}(?<![.?!,])", lines[0][1])]
    if len(labelled) > max(1, 0.6 * len(unnamed)):
        for lines, label in labelled:
            lines[0] = (label[1], label[2])
    elif len(set(names)) < len(names) > 0.9 * len(unnamed) and not any(map(str.islower, names)):
        for lines in unnamed:
            lines[:2] = [(lines[0][1], text) for _, text in lines[1:2]] or lines


def _overlap(before: _Cue, cue: _Cue) -> tuple[int, bool]:
    """How many words at the cue's start end the cue before, and whether they are whole lines above new ones."""
    old, new = (
        [[word.strip(".,;:!?…").casefold() for word in WORD.findall(text)] for _, text in each.lines]
        for each in (before, cue)
    )
    shown, words = [word for line in old for word in line], [word for line in new for word in line]
    if not words or not shown or cue.lines[0][0] not in ("", *(voice for voice, _ in before.lines)):
        return 0, False
    line_ends = list(accumulate(map(len, new)))
    counts = [count for count in range(1, min(len(words), LONGEST_SENTENCE) + 1) if words[:count] == shown[-count:]]
    rolled = [count for count in counts if count in line_ends[:-1] and count in accumulate(map(len, reversed(old)))]
    return max(rolled or [count for count in counts if count > 1 or count == len(old[-1])], default=0), bool(rolled)


def _repeated_words(cues: list[_Cue]) -> Iterator[int]:
    """For each cue, how many words are only still on the screen. Speakers repeat too, but not cue after cue."""
    pairs = [(cue.start - before.end, *_overlap(before, cue)) for before, cue in pairwise(cues)]
    file_rolls = sum(count > 0 for _, count, _ in pairs) > max(1, 0.6 * len(pairs))
    together = [count > 0 for gap, count, _ in pairs if gap < 0]
    share_a_screen = 2 * sum(together) > len(together)  # else the times overlap as a matter of course
    yield 0
    for cue, (gap, count, rolled) in zip(cues[1:], pairs, strict=True):
        doubled = 0 < cue.end - cue.start < 0.1 or (gap < 0 and share_a_screen)
        yield count if (gap < 1 and (rolled or doubled or file_rolls)) or (rolled and file_rolls) else 0


def _new_lines(cues: list[_Cue]) -> Iterator[tuple[_Cue, str, str]]:
    cues = [cue for cue in cues if cue.lines]
    if 2 * sum(_overlap(before, cue)[1] for before, cue in pairwise(cues)) >= len(cues) - 1:
        for cue, before in pairwise(reversed(cues)):  # live captions correct the lines that are still on the screen
            old, new = ([text for _, text in part] for part in (before.lines[1 - len(cue.lines) :], cue.lines[:-1]))
            if ratio(" ".join(old), " ".join(new)) > 80 and not _overlap(before, cue)[0]:
                before.lines[1 - len(cue.lines) :] = cue.lines[:-1]
    for cue, repeated in zip(cues, _repeated_words(cues), strict=False):
        for voice, text in cue.lines:
            starts = [word.start() for word in WORD.finditer(text)]
            yield cue, voice, text[starts[max(repeated, 0)] :] if repeated < len(starts) else ""
            repeated -= len(starts)


def _sentences(cues: list[_Cue]) -> Iterator[Block]:
    sentence, start, last_end, speaker = "", 0.0, 0.0, ""
    for cue, voice, text in _new_lines(cues):
        for piece in _split_after_sentences(text):
            new_speaker, paused = voice not in ("", speaker), cue.start - last_end > LONGEST_PAUSE
            if sentence and (new_speaker or paused or len(sentence) > LONGEST_SENTENCE or _ends_sentence(sentence)):
                yield Block(BlockKind.PARAGRAPH, sentence, Locator(seconds=int(start)))
                sentence = ""
            start, last_end, speaker = start if sentence else cue.start, cue.end, voice or speaker
            sentence += f"{voice}: {piece}" if new_speaker else joint(sentence, piece) + piece
        last_end = cue.end
    yield Block(BlockKind.PARAGRAPH, sentence, Locator(seconds=int(start)))


def _ends_sentence(text: str) -> bool:
    return any(end.end() == len(text) for end in SENTENCE_END.finditer(text)) and not ABBREVIATION.search(text)


def _split_after_sentences(text: str) -> list[str]:
    ends = [end.end() for end in SENTENCE_END.finditer(text) if not text[end.end() :].lstrip()[:1].islower()]
    pieces = (text[start:end].strip() for start, end in zip([0, *ends], [*ends, len(text)], strict=True))
    return [piece for piece in pieces if piece]
