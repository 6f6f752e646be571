"""Quotes an exercise by its number, names the chapter that covers a topic, and outlines a chapter."""

import functools
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from ragcore.index.corpus import Corpus
from ragcore.lookups.exercises import exercises_in
from ragcore.lookups.lines import Line, Quoting
from ragcore.lookups.parts import Stretch, stretches
from ragcore.lookups.texts import texts_of
from ragcore.ports import OpenCourse
from ragcore.stages.reply import MAY_BE_INCOMPLETE
from ragcore.text.english import structure as english
from ragcore.text.english.coherence import refers_back
from ragcore.text.english.structure import Locate, Part, QuoteExercise, Summarise
from ragcore.text.tokenizer import terms
from ragcore.values.answer import Reply
from ragcore.values.passages import SentenceForm

LONGEST_EXERCISE = 2000  # characters
MOST_SECTIONS = 12
KEY_SENTENCES = 6  # in all, if there are fewer sections
KEY_SENTENCE_LENGTHS = range(40, 300)
HEADING_WEIGHT = 5  # against one sentence that holds the topic's words
CLEAR_LEAD = 1.5
MOST_PARTS = 2
OPENING_BONUS = 0.1  # in cosine: a section tends to open with what it is about


def from_the_structure(
    asked: Summarise | QuoteExercise | Locate, course: OpenCourse, allowed: np.ndarray
) -> Reply | None:
    quoting = Quoting(course.view.materials)
    if isinstance(asked, Summarise):
        return _summary(asked.part, course, allowed, quoting)
    if isinstance(asked, QuoteExercise):
        return _exercise(asked, course, allowed, quoting)
    return _location(asked, course, allowed, quoting)


def _stretches_of(part: Part, course: OpenCourse) -> list[Stretch]:
    every = stretches(course)
    named = [one for one in every if one.part == part]
    if named or any(one.part.kind == part.kind for one in every):
        return named
    if "." in part.number:
        return [one for one in every if one.part == ("section", part.number)]
    return [one for one in every if part.kind == "lesson" and not one.is_named and one.part.number == part.number]


def _exercise(asked: QuoteExercise, course: OpenCourse, allowed: np.ndarray, quoting: Quoting) -> Reply | None:
    chapter, _, own = asked.number.rpartition(".")
    part = asked.part or (Part("chapter", chapter) if chapter else None)
    within = _stretches_of(part, course) if part else []
    within = [one for one in within if one.is_exercises] or within
    numbers = {asked.number, own, f"{part.number}.{own}"} if part and chapter in ("", part.number) else {asked.number}
    is_assigned = part is not None and part.kind in english.ASSIGNED
    found = [lines for one in within for number, lines in exercises_in(one.lines(), is_assigned) if number in numbers]
    if not found and (chapter or not part):
        texts = texts_of(course.snapshot.corpus)
        everywhere = (one for id in course.view.materials if id in texts for one in texts[id].exercises)
        found = [lines for number, lines in everywhere if number == asked.number]
    found = [lines for lines in found if all(allowed[line.position] for line in lines)]
    if len(found) != 1 or not (len(found[0]) > 1 or found[0][0].form is not SentenceForm.HEADING):
        return None
    sizes = np.cumsum([len(line.text) for line in found[0]])
    quoting.quote(found[0][: max(1, int((sizes <= LONGEST_EXERCISE).sum()))])
    return quoting.reply(MAY_BE_INCOMPLETE if sizes[-1] > LONGEST_EXERCISE else "")


def _location(asked: Locate, course: OpenCourse, allowed: np.ndarray, quoting: Quoting) -> Reply | None:
    """The part in which the topic's words stand together most, above all in a heading."""
    scores, best = Counter[Part](), dict[Part, tuple[int, Line, Stretch]]()
    for score, line, stretch in _mentions(asked, course, allowed):
        scores[stretch.part] += score
        if stretch.part not in best or score > best[stretch.part][0]:
            best[stretch.part] = score, line, stretch
    leaders = [part for part, score in scores.most_common() if score * CLEAR_LEAD > max(scores.values())]
    if not 0 < len(leaders) <= MOST_PARTS:
        return None
    for part in leaders:
        _, line, stretch = best[part]
        title = "" if stretch.title == line.text else stretch.title
        named = [] if english.part_opening(title) == part else [str(part).lower()]
        quoting.say(f"In {', '.join(filter(None, [*named, title]))}:")
        last = line.last + (line.passage.leads_in(line.last) and line.last + 1 < len(line.passage.sentences))
        quoting.quote([replace(line, last=last)])
    return quoting.reply(MAY_BE_INCOMPLETE if max(scores.values()) < 2 else "")


def _mentions(asked: Locate, course: OpenCourse, allowed: np.ndarray) -> Iterator[tuple[int, Line, Stretch]]:
    """Each sentence with all of the topic's words. The very phrase counts double."""
    view, topic = course.view, set(terms(asked.topic, "en"))
    every = [one for one in stretches(course) if not one.is_exercises]
    # A course that has weeks and speaks of chapters means those of a book that is not here.
    is_own_word = asked.kind == "week" or any(
        len(view.positions_with(term)) for term in terms(f"{asked.kind} ch", "en")
    )
    kinds = [asked.kind] if is_own_word else [asked.kind, *english.READING]
    kind = next((kind for kind in kinds if any(one.part.kind == kind for one in every)), None)
    if not kind or not topic:
        return
    positions = functools.reduce(np.intersect1d, map(view.positions_with, topic))
    phrase = re.compile(rf"\b{re.escape(asked.topic.removeprefix('the ').removesuffix('s'))}", re.I)
    for position in positions[allowed[positions]].tolist():
        passage = view.passage(position)
        own = [one for one in every if one.material.id == passage.source and one.part.kind == kind]
        for line in Line(position, 0, len(passage.sentences) - 1, passage).sentences if own else ():
            if topic <= set(terms(line.text, "en")):
                score = (HEADING_WEIGHT if line.form is SentenceForm.HEADING else 1) * (
                    1 + bool(phrase.search(line.text))
                )
                yield from ((score, line, stretch) for stretch in own if stretch.holds(line))


def _summary(part: Part, course: OpenCourse, allowed: np.ndarray, quoting: Quoting) -> Reply | None:
    """The part's headings, the deepest left out if they are many, and under each the sentences that say most of it."""
    if part.kind in english.ASSIGNED:
        return None
    taught = [one for one in _stretches_of(part, course) if not one.is_exercises]
    lines = [line for one in taught for line in one.lines() if allowed[line.position]]
    lines = [
        line for line in lines if not (english.EXERCISES.search(line.heading) or english.APPARATUS.match(line.heading))
    ]
    for depth in (3, 2, 1, 0):
        if len(sections := _sections(lines, depth)) <= MOST_SECTIONS:
            break
    count = max(1, KEY_SENTENCES // max(1, len(sections)))
    keys = [_key_sentences(section, count, course.snapshot.corpus) for section in sections[:MOST_SECTIONS]]
    if not any(keys):
        return None
    quoting.say(f"{part} in outline, with key sentences:")
    for section, own in zip(sections, keys, strict=False):
        quoting.quote([*(section[:1] if section[0].form is SentenceForm.HEADING else ()), *own])
    return quoting.reply(MAY_BE_INCOMPLETE if len(sections) > MOST_SECTIONS else "")


def _sections(lines: Sequence[Line], depth: int) -> list[list[Line]]:
    sections: list[list[Line]] = []
    for line in lines:
        trail = line.passage.trail
        own_depth = (len(trail.split(" > ")) if trail else 0) + (line.first > 0)
        is_new_material = not sections or sections[-1][0].passage.source != line.passage.source
        opens = line.form is SentenceForm.HEADING and own_depth <= depth and not english.SUMMARY.search(line.text)
        if is_new_material or (opens and line.text != sections[-1][0].text):
            sections.append([])
        sections[-1].append(line)
    return sections


def _key_sentences(section: Sequence[Line], count: int, corpus: Corpus) -> list[Line]:
    """Those closest in meaning to the whole section, from its own summary if it has one."""
    said = (
        one for line in section if line.form in (SentenceForm.PROSE, SentenceForm.LIST_ITEM) for one in line.sentences
    )
    whole = [
        one
        for one in said
        if len(one.text) in KEY_SENTENCE_LENGTHS and one.text[-1] not in "?:" and not refers_back(one.text)
    ]
    whole = [one for one in whole if english.SUMMARY.search(one.heading)] or whole
    middle = corpus.vectors[sorted({line.position for line in section})].mean(axis=0)

    def closeness(sentence: Line) -> float:
        similarities = corpus.sentence_similarities(sentence.position, middle)
        return (similarities[sentence.first] if similarities else 0.0) + OPENING_BONUS * (sentence is whole[0])

    return sorted(sorted(whole, key=lambda one: -closeness(one))[:count])
