"""Finds the questions in an English message: two in one, that of an email, or the error of a traceback."""

import re

from ragcore.text.english.coursework import HANDED_IN, plain
from ragcore.text.english.follow_ups import spelt_out
from ragcore.text.english.topics import AUXILIARIES
from ragcore.text.tokenizer import terms, words

MOST_QUESTIONS = 3
SHORTEST_EMAIL = 20  # words; the reranker reads past the greeting of a shorter message
LONGEST_DOUBLE = 45  # words; the questions of a longer message lean on its story
LONGEST_ERROR = 200

_AUXILIARY = "|".join(AUXILIARIES)
_QUESTION_WORD = r"(?:what|when|where|who|why|how)(?:['’]?s)?|which"
_OPENS_QUESTION = re.compile(rf"(?:{_QUESTION_WORD}|{_AUXILIARY})\b", re.I)
_ASKING = re.compile(rf"\?|\b(?:{_QUESTION_WORD})\b|\b(?:{_AUXILIARY}) (?:i|we|you|u|there|the|it)\b", re.I)
_HELLO = r"(?:dear|hi|hello|hey|good (?:morning|afternoon|evening)|greetings)\b"
_FILLERS = re.compile(rf"^(?:(?:{_HELLO}|and|also|oh|ok|so|plus|btw|(?:two|2|quick) questions?|\d[.)])\W+)+", re.I)
# After a bare "and", only a question word with its verb opens a question: not so in "and what to bring".
_BETWEEN_QUESTIONS = re.compile(
    rf"(?<=\?)\s+|[,.;]?\s+(?:and also|oh and|also)[, ]+(?=(?:{_QUESTION_WORD}|{_AUXILIARY}) )"
    rf"|,?\s+(?:and|&|\+)\s+(?=(?:{_QUESTION_WORD})(?: \w+){{0,2}}? (?:{_AUXILIARY}) |(?:what|when|where|who)['’]?s "
    rf"|who \w+s |(?:{_AUXILIARY}) (?:i|we|you|there|the|it) )",
    re.I,
)
_LEANS_BACK = re.compile(r"\b(?:it|its|that|this|they|them|their|these|those|one|so|either|otherwise)\b", re.I)

_STACK_FRAME = re.compile(
    r'Traceback \(most recent|File "[^"]+", line \d|\bat [^\n]{1,200}:\d+\)|:\d+: (?:fatal )?error'
)
_ERROR = re.compile(r"\b(?:[A-Z]\w*(?:Error|Exception)\b(?=:|\s*$|\s+at )|error(?=:))(?::[^\n]*)?", re.M)

_SALUTATION = re.compile(
    rf"^{_HELLO}(?:,? (?:(?:prof|dr|mrs?|ms)\b\.?|[\w'’-]+(?=[ ,!:.\n]))){{0,4}}? *[,!:.\n]\s*|^{_HELLO}", re.I
)
_SIGN_OFF = re.compile(
    r"(?:^|(?<=[.?!\n]))\s*(?:many thanks|thanks|thank you|(?:best|kind|warm) (?:regards|wishes)|regards|sincerely|"
    r"yours|best[,\n]|cheers|respectfully)[^?]*\Z",
    re.I,
)
_COURTESY = re.compile(r"\bhope (?:you|this|all|your)\b|\bmy name is\b|\b(?:sorry|apologi\w+) (?:to|for)\b", re.I)
_INDIRECT = re.compile(
    r"\b(?:(?:wondering|wonder|wanted to (?:ask|know|check)|like to (?:ask|know)|writing to ask)"
    r"(?: (?:if|whether) you could (?:please )?(?:tell me|let me know|clarify|confirm))?"
    r"|(?:could|can|would) you (?:please |kindly )?(?:tell me|let me know|clarify|confirm)|please let me know)\b[ ,:]*",
    re.I,
)
_SENTENCE_END = re.compile(r"(?<!\b[DM]r\.)(?<!\bProf\.)(?<=[.?!])\s+|\n\s*\n")
_TASK = re.compile(
    r"(?:^|[.:?!)] )(?:write|implement|prove|show that|compute|calculate|find|design|rewrite|modify|determine|derive|"
    r"trace|solve|create|draw|sketch|evaluate|convert)\b|\b(?:exercise|problem) \d",
    re.I,
)
_RULE_FOR_ALL = re.compile(
    r"\b(?:(?:re)?submit|upload|(?:hand|turn)\b.*\bin|late|extension|regrade|partners?|groups?|together)\b"
)
_NUMBERED_WORK = re.compile(rf"\b({'|'.join(sorted({*HANDED_IN, 'lab', 'quiz'}))}) \d+\b")
# What any course has, and the words that lead up to a question without asking it.
_NO_SUBJECT = """
a about abt an ask assignment assignments class course exam for from got had have help hey hi homework hw i im in lab
last lecture lesson me my need notes of on one please pls plz problem project pset q question questions quick quiz re
reading really so some something stuck stuff test that the thing things this time topic um with
"""
_NO_SUBJECT_WORDS = frozenset(_NO_SUBJECT.split())


def questions_in(message: str) -> list[str]:
    """What to search for, from the message with its line breaks. Empty if it is best searched as it is."""
    if error := _error_in(message):
        return [f"What does {error} mean?"]
    if asked := _asked_in_email(message.strip()):
        return _several(asked) or [asked]
    return _several(" ".join(message.split()))


def asks_something(message: str) -> bool:
    return any(cue.search(message) for cue in (_ASKING, _INDIRECT))


def subject_words(message: str) -> list[str]:
    """None are left of "hw?" or "question about the thing"."""
    return [word for word in words(message) if word not in _NO_SUBJECT_WORDS]


def in_general(question: str) -> str | None:
    """A course says how to submit homework, and seldom how to submit homework 5."""
    general, count = _NUMBERED_WORK.subn(r"\1", plain(question))
    asks_for_a_rule = _RULE_FOR_ALL.search(general) and not re.search(r"\bwhen|@", general)
    return general if count and asks_for_a_rule else None


def sets_a_task(message: str) -> bool:
    return _TASK.search(message) is not None


def _error_in(message: str) -> str:
    if not _STACK_FRAME.search(message) or not (errors := _ERROR.findall(message)):
        return ""
    # Python names the error last, and compilers and Java first.
    error = errors[-1] if 'File "' in message or "Traceback" in message else errors[0]
    return " ".join(re.split(r"\s+at [\w.$<>]+ ?\(", error)[0][:LONGEST_ERROR].split())


def _asked_in_email(message: str) -> str:
    if len(message.split()) < SHORTEST_EMAIL or not _SALUTATION.match(message):
        return ""
    body, signed = _SIGN_OFF.subn("", _SALUTATION.sub("", message))
    if not signed and not _COURTESY.search(body):
        return ""
    sentences = [" ".join(sentence.split()) for sentence in _SENTENCE_END.split(body) if sentence.strip()]
    sentences = [one for one in sentences if _asks(one) or not _COURTESY.search(one)]
    if not (places := [place for place, sentence in enumerate(sentences) if _asks(sentence)]):
        return " ".join(sentences)
    asked = [_direct(sentences[place]) for place in places]
    needs_story = _LEANS_BACK.search(asked[0]) or len(terms(asked[0], "en")) < 3
    return " ".join([*sentences[: places[0]][-1:], *asked] if needs_story else asked)


def _asks(sentence: str) -> bool:
    return sentence.endswith("?") or _INDIRECT.search(sentence) is not None


def _direct(sentence: str) -> str:
    return re.sub(r"^(?:if|whether|about) ", "", _INDIRECT.split(sentence)[-1]).rstrip(".?") + "?"


def _several(message: str) -> list[str]:
    """Empty unless every part is a question that can stand alone."""
    parts = [_FILLERS.sub("", part) for part in _BETWEEN_QUESTIONS.split(message)]
    parts = [part for part in parts if not _SIGN_OFF.match(part)]
    if not 2 <= len(parts) <= MOST_QUESTIONS or len(message.split()) > LONGEST_DOUBLE or sets_a_task(message):
        return []
    if not all(_OPENS_QUESTION.match(part) and len(part.split()) >= 3 and terms(part, "en") for part in parts):
        return []
    questions = parts[:1]
    for part in parts[1:]:
        questions.append(spelt_out(part, questions) or part)
    return [f"{question.rstrip('?.! ')}?" for question in questions]
