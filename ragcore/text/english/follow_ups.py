"""Resolves an English follow-up by rule. A question that leans on no earlier one is left alone."""

import re
from collections.abc import Sequence

from ragcore.text.english.topics import AUXILIARIES, phrases, topic_of

_AUXILIARY = "|".join(AUXILIARIES)
_OPENER = re.compile(r"^(?:(?:ok(?:ay)?|thanks|thank you|great|cool|so|also|but|then|sorry|oh|yes|wait)\b\W*)+", re.I)
_SWAP = re.compile(
    r"(?:(?:and )?(?:what|how) (?:about|abt)|and|same for)\W+(.+?)(?:,? (?:then|instead))?\W*?[?.!]*", re.I
)
_CLAUSE = re.compile(rf"(?:wh\w+|how|if|{_AUXILIARY})\b", re.I)
_PREPOSITION = re.compile(r"(?:in|on|at|for|during|after|before|with|without) ", re.I)
_BARE = re.compile(r"(?:and )?(when|where|why|who|how)(?: exactly| so| not| come| again)?\W*", re.I)
_MORE = re.compile(
    r"(?:(?:can|could) you |please )*(?:tell me more|say more|more(?: details?)?|go on|elaborate|"
    r"explain(?: more| further| again)?)(?:,? please)?\W*",
    re.I,
)
_ORDINALS = ("first", "second", "third", "fourth", "fifth")
_IN_FIGURES = re.compile(r"\b([1-5])(?:st|nd|rd|th)\b", re.I)
_NTH = re.compile(rf"(?:and |(?:what|how) (?:about|abt) )*(?:the )?({'|'.join(_ORDINALS)})(?: one)?\W*", re.I)
_COUNTED = re.compile(r"^(?:(?:the|an?|my|our|two|three|four|five) )+", re.I)
# Each of these is the something of something.
_INCOMPLETE = re.compile(
    rf"(?:and )?(?:(?:wh\w+|{_AUXILIARY}|you|i|me|give|show|see|have|get|there|an?|the|another|any|some)(?:['’]s)? )*"
    r"(?:examples?|deadline|due date|(?:word|page|time) limit|(?:time |space )?complexity|running time|formula|proof|"
    r"definition|(?:best|worst|average)[ -]case|room|date|time)(?:,? please)?\W*",
    re.I,
)
_ENDS_PHRASE = (
    r"\s*(?:[?.!,]|$)|\s+(?:due|worth|mean|work|be|is|was|are|for|in|on|at|of|to|about|from|with|count|cover|take|"
    r"happen|start|end|use|need|have|true|open|mandatory|required|optional|online|apply|include|\w+ed|\w+er than|"
    r"an?|the)\b"
)
_PRONOUN = re.compile(
    r"\b(?:(?P<owner>(?-i:[Ii]ts)|their|his|her(?= (?!in|on|at|by|to|for|an?|the|about|if)\w))"
    r"|(?-i:[Ii]t)|they|them|he|she|him|her"
    rf"|th(?:is|at) one|(?P<pointer>this|that|these|those)(?={_ENDS_PHRASE}))\b(?P<is>['’](?:s|re))?",
    re.I,
)
_EMPTY_IT = re.compile(
    r"\bit(?:['’]s| is| be| was)? (?:not |still |ever |too |really )?(?:possible|ok(?:ay)?|alright|fine|true|necessary|"
    r"allowed|acceptable|mandatory|required|compulsory|important|better|best|safe|hard|easy|difficult|late|wise|"
    r"cheating|plagiarism|a (?:problem|good idea)|mean|matter|take|cost) "
    r"(?:for|to|if|that|when|whether)\b(?! (?:it|them)\b)"
    r"|\bit (?:rains?|snows?|raining|snowing|worth \w+ing)\b|\b(?:make|makes|made) it to\b|\bwhy is it that\b",
    re.I,
)
_NEXT_CLAUSE = re.compile(r"[,;:.?!] |\b(?:and|but|or|so)\b", re.I)
_SIDE_CLAUSE = re.compile(
    rf"\b(?:if|when|because|after|before|unless|while|once|until|that|(?:{_AUXILIARY}) I)\b", re.I
)
_BEFORE_POINTER = re.compile(
    rf"(?:^|\b(?:{_AUXILIARY}|about|for|of|on|in|to|with|explain|['’]s|(?:i|we|you) \w+) )$", re.I
)


def spelt_out(question: str, earlier: Sequence[str]) -> str | None:
    """`earlier` holds the conversation's questions, oldest first, each already resolved. None if it is no follow-up."""
    topic, last = topic_of(earlier), earlier[-1]
    if not topic:
        return None
    question = _OPENER.sub("", question) or question
    if nth := _NTH.fullmatch(_IN_FIGURES.sub(lambda figure: _ORDINALS[int(figure[1]) - 1], question)):
        return _nth(last, topic, nth[1].lower())
    if pronoun := _loose_pronoun(question):
        named = topic + ("'s" if pronoun["owner"] else " is" if pronoun["is"] else "")
        return _tidy(question[: pronoun.start()] + named + question[pronoun.end() :])
    if bare := _BARE.fullmatch(question):
        same_shape = re.match(rf"(?:when|where|who) (?=(?:{_AUXILIARY}) )", last, re.I)
        fits = same_shape and bare[1].lower() in ("when", "where")
        return _tidy(f"{bare[1]} {last[same_shape.end() :]}") if same_shape and fits else f"{last} {_tidy(question)}"
    if _MORE.fullmatch(question):
        return f"Tell me about {topic}."
    if _INCOMPLETE.fullmatch(question):
        return _tidy(f"{re.sub(r'(?i)(,? please)?[?.! ]*$', '', question)} of {topic}?")
    if (swap := _SWAP.fullmatch(question)) and not _CLAUSE.match(swap[1]):
        return _swapped(last, topic, swap[1])
    return None


def _loose_pronoun(question: str) -> re.Match[str] | None:
    """The first pronoun that stands for nothing in the question itself."""
    empty = [match.span() for match in _EMPTY_IT.finditer(question)]
    for pronoun in _PRONOUN.finditer(question):
        before = question[: pronoun.start()]
        if any(start <= pronoun.start() < end for start, end in empty):
            continue
        if pronoun["pointer"] and not _BEFORE_POINTER.search(before):  # as in "the notes that cover sorting"
            continue
        if not _has_antecedent(before, possessive=bool(pronoun["owner"])):
            return pronoun
    return None


def _has_antecedent(before: str, *, possessive: bool) -> bool:
    for phrase in phrases(before):
        between = before[phrase.end :]
        if possessive or _NEXT_CLAUSE.search(between) or (phrase.is_definite and _SIDE_CLAUSE.search(between)):
            return True
    return False


def _swapped(last: str, topic: str, new: str) -> str | None:
    """The last question, asked of something else."""
    if len(new.split()) > 6:
        return None
    if numbered := re.fullmatch(r"(?:\w+ )??(?:(\w+) )?(\d+)", new):
        label = re.escape(numbered[1] or "")
        if same := re.search(rf"(?i)\b{label} ?(\d+)\b", last):
            return last[: same.start(1)] + numbered[2] + last[same.end(1) :]
    if preposition := _PREPOSITION.match(new):
        start = last.lower().rfind(f" {preposition[0].lower()}")
        return f"{last[:start] if start > 0 else last.rstrip('?.! ')} {new}?"
    if topic.lower() not in last.lower():
        return None
    return _tidy(re.sub(re.escape(topic), lambda _: new, last, count=1, flags=re.I))


def _nth(last: str, topic: str, ordinal: str) -> str:
    """The last question, asked of another in the series."""
    swaps = {
        rf"(?i)\b(?:{'|'.join(_ORDINALS)}|1st|2nd|3rd)\b": ordinal,
        r"(?<![\d.])\d\b": str(_ORDINALS.index(ordinal) + 1),
    }
    for pattern, new in swaps.items():
        if re.search(pattern, last):
            return re.sub(pattern, new, last, count=1)
    series = _COUNTED.sub("", topic)
    if several := re.match(r"(?i)(when|where|what|who) are ", last):  # the question asked for the whole series
        one = re.sub(r"(?:(?<=quiz)zes|(?<=ss)es|(?<![sui])s)(?= of |$)", "", series, count=1)
        return f"{several[1]} is the {ordinal} {one}{last.partition(topic)[2].rstrip('?.! ')}?"
    named = f"the {ordinal} {series}"
    return _swapped(last, topic, named) or f"What is {named}?"


def _tidy(question: str) -> str:
    question = re.sub(r"(?i)^and\W+", "", question)
    return question[:1].upper() + question[1:]
