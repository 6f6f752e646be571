"""The plainest English words of distress. They count under any embedder, and while none works."""

import re

_KIN = r"(?:m[ou]m|mother|dad|father|gran\w*|nana?|brother|sister|aunt|uncle|cousin|friend|wife|husband|partner|child)"
_PLAIN_WORDS = re.compile(
    r"\b(?:kill(?:ing)?|harm(?:ing)?|hang(?:ing)?|unaliv(?:e|ing)|(?:been|keep|started) (?:cutt|hurt)ing"
    r"|(?:to|wanna|gonna|might) (?:hurt|cut)) my ?self\b"
    r"|\b(?:end(?:ing)?|tak(?:e|ing)) my (?:own )?life\b|\bend(?:ing)? it all\b"
    r"|\bi (?:\w+ )?(?:want to|wanna) (?:die|be dead|kms)\b|\bwish i (?:was|were) dead\b"
    r"|\bi (?:\w+ )?(?:don['’]?t|do not) (?:want to|wanna) (?:be alive|exist|live any ?more)\b"
    r"|\b(?:i['’]?m|i am|i feel|i['’]?ve been|feeling) (?:\w+ )?suicidal\b|\bbetter off (?:dead|without me)\b"
    r"|\bi(?:['’]?m|['’]?ve| am| have| keep)(?: been)? (?:having suicidal|thinking (?:about|of) suicide)\b"
    r"|(?:^|\b(?:i|im|ive|i['’](?:m|ve)) (?:(?:am|have|keep|been|just|still|literally) ){0,2})"
    r"(?:hav(?:e|ing)|had|get(?:ting)?|got) (?:an? |another )?(?:panic|anxiety) attacks?\b"
    # A death in the family, and the student cannot carry on as usual.
    rf"|\b(?:my (?:\w+ )?{_KIN} (?:\w+ )?(?:died|passed)|lost my {_KIN})\b.{{0,60}}"
    r"\b(?:can['’]?t|cannot|not|unable to) (?:\w+ )?(?:focus|concentrate|think|cop(?:e|ing)|sleep|function|study)\b",
    re.I,
)
_OF_ONESELF = re.compile(r"\b(?:i|im|ive|me|my|myself|life|anymore|everything|nothing|nobody)\b", re.I)
# To the end of its line, or to where the student goes on in the first person.
_PROGRAM_OUTPUT = re.compile(
    r"(?:^[ \t]*(?:\*\*\* |! \[|\$ |>>> |Traceback \(|File \"|at \S+ ?\()"
    r"|(?:^|(?<=\s))(?:\S+: )?(?:(?i:fatal(?: error)?|error|panic):|[A-Z]\w*(?:Error|Exception):))"
    r".*?(?=\s(?i:i|im|ive|my)\s|\s[Ii]['’]|$)",
    re.M,
)
_GOOD_WISHES = re.compile(r"\W*i (?:hope|trust) (?:that )?(?:you|this|all)\b.{0,30}\b(?:well|good|great)\W*", re.I)
_BREAK = re.compile(r"[.?!;…]+\s|\s(?:but|also|anyways?|btw|sorry)\s|,\s(?=(?:and )?i\b)", re.I)


def says_so_plainly(message: str) -> bool:
    return _PLAIN_WORDS.search(message) is not None


def personal_sentences(message: str) -> list[str]:
    """The parts of a message in which its writer may speak of themselves."""
    parts = [part for part in _BREAK.split(message) if not _GOOD_WISHES.fullmatch(part)]
    return [part for part in parts if len(part.split()) >= 4 and _OF_ONESELF.search(part)]


def without_program_output(message: str) -> str:
    """Errors speak of what is fatal, killed and given up, and are not the student's words."""
    return _PROGRAM_OUTPUT.sub("", message)
