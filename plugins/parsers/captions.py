"""Reads SRT and WebVTT captions as sentences, each located at the cue in which it starts."""

import html
import re
from collections.abc import Iterator
from typing import NamedTuple

from plugins.parsers.findings import Findings
from plugins.parsers.typography import joint, one_line
from ragcore import Block, BlockKind, Document, Locator, ParseError, SourceFile, decode_text

STAMP = r"(?:(\d{1,3}):)?(\d{1,2}):(\d{1,2})(?:[.,]\d+)?"
TIMING = re.compile(rf"\s*{STAMP}\s*-->\s*{STAMP}")
VOICE = re.compile(r"<v(?:\.[^\s<>]*)?\s+([^<>]+)>")
STYLING = re.compile(r"</?(?:[biuc]|ruby|rt)(?:\.[^\s<>]*)?>|</?(?:v|lang|font)\b[^<>]*>|<[\d:.]+>|\{\\[^{}]*\}")
SENTENCE_END = re.compile(r"""[.!?]["'”’)\]]*(?=\s|$)|[。！？।؟]""")
ABBREVIATION = re.compile(r"(?:\b(?:Mr|Mrs|Ms|Dr|Prof|St|vs|Fig|Ch|Eq|approx|pp?|e\.g|i\.e)|\.\.)\.$")
# Automatic captions have no full stops, so length and silence must end their sentences.
LONGEST_SENTENCE = 400
LONGEST_PAUSE = 5


class _Cue(NamedTuple):
    start: int
    end: int
    lines: list[str]


def read(source: SourceFile) -> Document:
    text, warnings = decode_text(source.path.read_bytes(), source.language)
    findings = Findings(warnings)
    cues = _cues(text, findings)
    if not cues:
        raise ParseError("This file has no timed captions. Export it again as SRT or VTT, or name it .txt.")
    return findings.document(Block(BlockKind.PARAGRAPH, text, Locator(seconds=at)) for at, text in _sentences(cues))


def _cues(text: str, findings: Findings) -> list[_Cue]:
    cues: list[_Cue] = []
    lines = text.split("\n")
    in_cue = False
    for previous, line, following in zip(["", *lines], lines, [*lines[1:], ""], strict=False):
        if timing := TIMING.match(line):
            hours, minutes, seconds, *end = (int(part or 0) for part in timing.groups())
            cues.append(_Cue(hours * 3600 + minutes * 60 + seconds, end[0] * 3600 + end[1] * 60 + end[2], []))
            in_cue = True
        elif not previous.strip() and re.match(r"NOTE(\s|$)|(STYLE|REGION)\s*$", line):
            in_cue = False
            if line.startswith("NOTE"):
                findings.withhold("comments")
        elif TIMING.match(following) and (not previous.strip() or line.strip().isdigit()):
            continue  # the next cue's number or name
        elif in_cue and line.strip():
            cues[-1].lines.append(line)
    return cues


def _sentences(cues: list[_Cue]) -> Iterator[tuple[int, str]]:
    sentence, start, last_end, speaker = "", 0, 0, ""
    on_screen: list[str] = []
    for cue in cues:
        texts = [one_line(html.unescape(STYLING.sub("", line))) for line in cue.lines]
        # Rolling captions show the last line again above the new one.
        repeated = texts[:1] == on_screen[-1:] and cue.start <= last_end and (len(texts) > 1 or cue.end - cue.start < 1)
        for line, text in list(zip(cue.lines, texts, strict=True))[repeated:]:
            voice = one_line(html.unescape(named[1])) if (named := VOICE.search(line)) else speaker
            if sentence and (
                voice != speaker or cue.start - last_end > LONGEST_PAUSE or len(sentence) > LONGEST_SENTENCE
            ):
                yield start, sentence
                sentence = ""
            text = re.sub(r"^(?:- |>> ?)", "", text)
            text, speaker, last_end = (f"{voice}: {text}" if voice != speaker else text), voice, cue.end
            for piece in _split_after_sentences(text):
                start = start if sentence else cue.start
                sentence += joint(sentence, piece) + piece
                if _ends_sentence(piece):
                    yield start, sentence
                    sentence = ""
        on_screen = texts or on_screen
    yield start, sentence


def _ends_sentence(text: str) -> bool:
    return any(end.end() == len(text) for end in SENTENCE_END.finditer(text)) and not ABBREVIATION.search(text)


def _split_after_sentences(text: str) -> list[str]:
    ends = [end.end() for end in SENTENCE_END.finditer(text) if not text[end.end() :].lstrip()[:1].islower()]
    pieces = (text[start:end].strip() for start, end in zip([0, *ends], [*ends, len(text)], strict=True))
    return [piece for piece in pieces if piece]
