"""Which languages a course is written in, and whether its models suit them."""

import math
import re
from collections import Counter
from collections.abc import Mapping

from courses.components import DEFAULT_LANGUAGE
from ragcore import BlockKind, Document
from ragcore.text.language_identification import identify

MIXED = "mul"
SAMPLES = 20
SAMPLE_CHARACTERS = 500
LEAST_PROBABILITY = 0.6
LEAST_ASCII_WORDS = 6  # in fewer, names and jargon outweigh the language
ENGLISH_SHARE = 0.85  # the English models are better and faster, so a few foreign quotations do not displace them
MAIN_SHARE = 0.6
NAMED_MATERIALS = 3

# Words that are common in English and in no other language. They spare most courses the loading of the model.
_ENGLISH = frozenset(
    ("the", "and", "that", "with", "you", "your", "are", "this", "from", "which", "what", "have", "should", "must")
)
_WORD = re.compile(r"[^\W\d_]+")


def languages_of(document: Document) -> dict[str, int]:
    """Characters by language, estimated from evenly spaced samples. Code and formulas have no say."""
    text = " ".join(block.text for block in document.blocks if block.kind not in (BlockKind.CODE, BlockKind.FORMULA))
    count = min(SAMPLES, math.ceil(len(text) / SAMPLE_CHARACTERS))
    found: Counter[str] = Counter()
    for number in range(count):
        start = number * len(text) // count
        if language := _language(text[start : start + SAMPLE_CHARACTERS]):
            found[language] += len(text) // count
    return dict(found)


def _language(sample: str) -> str:
    words = _WORD.findall(sample.lower())
    letters = "".join(words)
    ascii_share = sum(map(str.isascii, letters)) / len(letters) if letters else 1.0
    if ascii_share == 1 and len(words) < LEAST_ASCII_WORDS:
        return ""
    if ascii_share > 0.98 and sum(word in _ENGLISH for word in words) >= 0.04 * len(words):
        return "en"
    language, probability = identify(sample)
    return language if probability >= LEAST_PROBABILITY else ""


def course_language(materials: Mapping[str, Mapping[str, int]]) -> str:
    total = sum(map(Counter, materials.values()), Counter[str]())
    if not total:
        return DEFAULT_LANGUAGE
    language, characters = total.most_common(1)[0]
    return language if characters >= total.total() * (ENGLISH_SHARE if language == "en" else MAIN_SHARE) else MIXED


def language_warnings(materials: Mapping[str, Mapping[str, int]], language: str, model_label: str) -> list[str]:
    """`materials` holds each material's languages, by its name."""
    main = {name: max(found, key=found.__getitem__) for name, found in materials.items() if found}
    foreign = [f"{name} ({found})" for name, found in sorted(main.items()) if found != "en"]
    if foreign and (model_label == "english" or (language == "en" and model_label == "auto")):
        more = f" and {len(foreign) - NAMED_MATERIALS} more" if len(foreign) > NAMED_MATERIALS else ""
        remedy = (
            "Set embedder.model=auto" if model_label == "english" else "Set the course's language to theirs, or to mul"
        )
        return [
            f"This course uses English models, but some materials seem to be in another language: "
            f"{', '.join(foreign[:NAMED_MATERIALS])}{more}. Answers from them will be poor. {remedy}."
        ]
    detected = course_language(materials)
    if main and MIXED not in (language, detected) and detected != language:
        return [f"The course's language is set to {language}, but its materials seem to be in {detected}."]
    return []
