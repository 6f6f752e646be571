"""Finds what English questions are about, from the small words around their noun phrases."""

import itertools
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from ragcore.text.tokenizer import stem, stop_words

AUXILIARIES = (
    *("is", "are", "was", "were", "do", "does", "did", "can", "could", "will", "would", "should", "must", "may"),
    *("has", "have"),
)
_ARTICLES = {"the", "a", "an", "my", "our", "your", "this", "that", "these", "those", "each", "every", "any", "some"}
_BEFORE_VERB = {"i", "we", "you", "they", "he", "she", "it", "to", "who", "please"}
_BEFORE_MEASURE = {"how", "many", "much", "which", "what"}
_SMALL = """
not no after before during between without over under up out off again still now today tomorrow exactly really many most
more few each every both other same like because unless until once versus vs ok okay hi hello thanks
"""
# What is said of a subject. After an article, as in "the work", each is a noun.
_PREDICATES = """
due worth work mean cover start begin end take happen meet hold held need require allow use count cost run open close
explain describe define compare show give list include submit contain matter apply differ different mandatory optional
compulsory graded located scheduled released available important stable faster slower better long
"""
_PROPERTIES = """
deadline date time room place location weight length limit format complexity definition meaning purpose role function
example difference topic name email address penalty formula advantage kind type number rule
"""
_PREDICATE_STEMS = {stem(word, "en") for word in _PREDICATES.split()}
_PROPERTY_STEMS = {stem(word, "en") for word in _PROPERTIES.split()}
_SKIPPED = stop_words("en") | set(_SMALL.split())
_TOKEN = re.compile(r"\w+(?:[-.'’^/]\w+)*(?:\([^()]{0,20}\))?[+#]*|[^\w\s]")


@dataclass(frozen=True)
class Phrase:
    text: str  # with its article
    start: int
    end: int
    follows: str  # the word before it

    @property
    def is_definite(self) -> bool:
        return bool(re.match(r"(?i)(the|my|our) ", self.text) or re.search(r"\d", self.text))

    @property
    def is_property(self) -> bool:
        """Like "the deadline" or "how many pages", it tells of something else."""
        return self.follows in _BEFORE_MEASURE or stem(self.text.split()[-1].lower(), "en") in _PROPERTY_STEMS


def phrases(question: str) -> Iterator[Phrase]:
    tokens = list(_TOKEN.finditer(question))
    said = [re.sub(r"n?['’](?:s|t|m|re|ve|ll|d)$", "", token[0].lower()) for token in tokens]

    def is_content(place: int) -> bool:
        is_label = place > 0 and tokens[place][0] == "A"  # as in "group A"
        return is_label or (said[place][:1].isalnum() and said[place] not in _SKIPPED)

    def is_predicate(place: int) -> bool:
        return stem(said[place], "en") in _PREDICATE_STEMS and not said[place].startswith("list")

    for content, group in itertools.groupby(range(len(tokens)), is_content):
        places = list(group)
        before = said[places[0] - 1] if places[0] else ""
        if not content:
            continue
        if before in _ARTICLES:
            places.insert(0, places[0] - 1)
        elif before in _BEFORE_VERB or (is_predicate(places[0]) and (before == "" or len(places) == 1)):
            places = places[1:]
        while len(places) > 1 + (before in _ARTICLES) and is_predicate(places[-1]):
            places.pop()
        if places:
            start, end = tokens[places[0]].start(), tokens[places[-1]].end()
            yield Phrase(re.sub(r"['’]s\b.*", "", question[start:end]), start, end, before)


def topic_of(questions: Sequence[str]) -> str:
    """What the conversation is about by now: a subject stays the subject for as long as it is named."""
    topic = ""
    for question in questions:
        if not (topic and re.search(rf"(?i)(?<!\w){re.escape(topic)}(?![\w+#]| \d)", question)):
            topic = _subject(question) or topic
    return topic


def _subject(question: str) -> str:
    found = list(phrases(question))
    if not (subjects := [phrase for phrase in found if not phrase.is_property] or found):
        return ""
    best = subjects[0]
    if re.match(r"(?i)an? ", best.text):  # "a calculator in the midterm" is about the midterm
        best = next((phrase for phrase in subjects if phrase.is_definite), best)
    whole = next((phrase for phrase in found if question[best.end : phrase.start] == " of "), None)
    return question[best.start : whole.end] if whole else best.text


def subject_of(question: str, course_code: str) -> str:
    """The question without its mentions of the course itself and of "policy", which say nothing of where to look."""
    about_the_course = (
        rf"\b((in|for|of) {re.escape(course_code)}|(this|the|our) (course|class|syllabus)|polic(y|ies))\b"
    )
    return re.sub(about_the_course, "", question, flags=re.I)
