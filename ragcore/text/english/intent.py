"""What a question is after, and what kind of thing a passage is. The cues are English."""

import re
from enum import StrEnum

from ragcore.values.passages import PassageKind


class Intent(StrEnum):
    DEFINITION = "definition"
    EXAMPLE = "example"
    PROBLEM_SOLVING = "problem-solving"
    LOGISTICS = "logistics"
    OTHER = "other"


_INTENT_CUES = {
    Intent.EXAMPLE: r"\b(examples?|illustrat\w+|demonstrat\w+|walk me through|syntax)\b|"
    r"\b(with|in|the|some|sample|me) code\b(?! of)",
    Intent.LOGISTICS: r"\b(due|deadlines?|exams?|midterms?|quiz\w*|grad(e|es|ed|ing)|polic(y|ies)|office hours|"
    r"attendance|textbooks?|syllabus|credits?|prerequisites?|instructor|professor|submit|assignments?|homework)\b",
    Intent.PROBLEM_SOLVING: r"\b(how (do|can|would|should) (i|we|you)|how to|solve|calculate|compute|prove|derive)\b",
    Intent.DEFINITION: r"\b(defin\w+|meaning of|meant by)\b|^what does .+ mean|^what(['’]?s| is| are) (\S+ ?){1,4}$",
}
_KIND_LABELS = {
    PassageKind.DEFINITION: r"definitions?|glossary|key terms",
    PassageKind.EXAMPLE: r"(?:worked |an |another )?examples?",
    PassageKind.EXERCISE: r"exercises?|practice(?: problems?)?|review questions|problem(?= \d)",
    PassageKind.THEOREM: r"theorem|lemma|corollary|proposition|proof",
}
_DEFINING = re.compile(r"\b(is|are) (defined as|called|known as)\b|\brefers to\b|^\W*an? [\w -]{3,40} is an? ", re.I)
_SUITS = {
    Intent.DEFINITION: {PassageKind.DEFINITION: 1, PassageKind.EXERCISE: -1},
    Intent.EXAMPLE: {PassageKind.EXAMPLE: 1, PassageKind.DEFINITION: -1, PassageKind.THEOREM: -1},
    Intent.PROBLEM_SOLVING: {PassageKind.EXAMPLE: 1, PassageKind.EXERCISE: -1},
    Intent.LOGISTICS: {PassageKind.EXAMPLE: -1, PassageKind.THEOREM: -1},
}


def intent_of(question: str) -> Intent:
    return next((intent for intent, cue in _INTENT_CUES.items() if re.search(cue, question, re.I)), Intent.OTHER)


def labelled_kind(text: str, *, is_heading: bool) -> PassageKind | None:
    """The kind that a heading, or a lead-in such as "Example 2.", announces."""
    ending = r"\b" if is_heading else r"\s*[\d.]*\s*[:.(]"
    for kind, label in _KIND_LABELS.items():
        if re.match(rf"[\W\d]*(?:{label}){ending}", text[:80], re.I):
            return kind
    return None


def unlabelled_kind(text: str) -> PassageKind:
    return PassageKind.DEFINITION if _DEFINING.search(text) else PassageKind.EXPLANATION


def intent_match(intent: Intent, kind: PassageKind) -> int:
    """1 if this kind of passage is what the question asks for, -1 if it is plainly not, else 0."""
    return _SUITS.get(intent, {}).get(kind, 0)
