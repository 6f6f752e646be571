"""From the codes in a file to the characters that a reader sees."""

import re
import unicodedata

from plugins.parsers.typography import SYMBOL_FONT, as_drawn

SOFT_HYPHEN = "\u00ad"
UNKNOWN = "\ufffd"
CROSSED_OUT = "[crossed out]"  # stands for the words, without which the rest could say something else
TICKED, UNTICKED = "☑", "☐"
ARABIC = re.compile("[\u0621-\u064a\u066e-\u06d3\ufb50-\ufdff\ufe70-\ufefc]")
RIGHT_TO_LEFT = re.compile("[\u0590-\u065f\u066e-\u06ef\u06fa-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]")

_UNWANTED = re.compile("[\x00-\x1f\x7f-\x9f\u200b\u200e\u200f\u202a-\u202e\ud800-\udfff\ufeff\ufffe\uffff]")
_PRESENTATION = re.compile("[\u2f00-\u2fdf\ufb00-\ufdff\ufe70-\ufefc\U0001d400-\U0001d7ff\u210e]+")
_PRIVATE = re.compile("[\ue000-\uf8ff]")
_ACCENTS = dict(
    zip("´¨ˆ˜ˇ˘˙˚˝¯¸`", "\u0301\u0308\u0302\u0303\u030c\u0306\u0307\u030a\u030b\u0304\u0327\u0300", strict=True)
)
_LOOSE_ACCENT = re.compile("([¨ˆ˜ˇ˘˙˚˝¯¸]|´(?![st]\\b)|(?<=[a-z])`)([A-Za-zı])")
# Word puts the Symbol font's own codes at U+F000.
_SYMBOL_FONT = {0xF000 + code: SYMBOL_FONT.get(code, chr(code)) for code in (*range(0x20, 0x7F), *SYMBOL_FONT)}
_SYMBOL_FONT |= {0xF027: "∋", 0xF02A: "∗", 0xF02D: "−", 0xF060: "‾", 0xF07E: "∼"}
_BOXES = str.maketrans("\uf052\uf0fe\uf053\uf054\uf078\uf0fd\uf0a3\uf0a8\uf06f", "☑☑☒☒☒☒☐☐☐")
# TeX's bitmap fonts name no characters, but keep ligatures, quotes and dashes at fixed codes.
_TEX_CODES = dict(enumerate(("ff", "fi", "fl", "ffi", "ffl", "“", "”"), 0x0B)) | {0x15: "–", 0x16: "—", 0x88: "•"}
_TEX_CODES |= enumerate(("ff", "fi", "fl", "ffi", "ffl"), 0x1B)
_NUMBER = re.compile(r"[%°]?[A-Za-z\d]+(?:[.,:/+-][A-Za-z\d]+)*[$€£₪]?")
_ARABIC_NUMBER = re.compile(r"[A-Za-z\d]+(?:[.,:/٫٬][A-Za-z\d]+|-[A-Za-z\d]*[A-Za-z])*")
_TURNED = str.maketrans("()[]", ")(][")
_SPELT_LIKE_A_WORD = re.compile(r"\W*(?:(?=[A-Za-z]*[aeiouyAI])[A-Za-z][a-z]*(?:[-'’][A-Za-z]+)*|\d[\d.,:/-]*)\W*")


def clean(text: str, symbols: str = "") -> str:
    """Whole letters for ligatures and loose accents, and no control characters."""
    if text.isascii() and text.isprintable() and not symbols:
        return text
    text = text.encode("utf-16", "surrogatepass").decode("utf-16", "ignore")
    if symbols:
        text = text.translate(_SYMBOL_FONT) if symbols == "symbol" else as_drawn(text, symbols)
    elif len(text) == 1:  # LibreOffice keeps the codes of a symbol font that it had to replace
        text = text.translate(_BOXES)
    text = _PRIVATE.sub("•" if len(text) == 1 else UNKNOWN, _UNWANTED.sub("", text))
    text = _PRESENTATION.sub(lambda found: unicodedata.normalize("NFKC", found[0]), text)
    text = _LOOSE_ACCENT.sub(lambda found: found[2].replace("ı", "i") + _ACCENTS[found[1]], text)
    return unicodedata.normalize("NFC", text[:-1].replace(SOFT_HYPHEN, "-") + text[-1:]).strip()


def guess_unmapped(texts: list[str]) -> list[str] | None:
    """The words of fonts that have no Unicode map, if their codes happen to spell text."""
    guesses = [text.translate(_TEX_CODES) for text in texts]
    plausible = sum(len(text) for text in guesses if text.isprintable() and _SPELT_LIKE_A_WORD.fullmatch(text))
    letters = sum(character.islower() for text in guesses for character in text)
    total = sum(map(len, guesses))
    return guesses if plausible >= 0.7 * total and letters >= 0.4 * total else None


def is_right_to_left(text: str) -> bool:
    return not text.isascii() and 2 * len(RIGHT_TO_LEFT.findall(text)) > sum(map(str.isalpha, text))


def logical_order(glyphs: list[str], after_arabic: bool = False) -> str:
    """A word of right-to-left text from its glyphs as they stand from left to right. Numbers keep their direction.

    After an Arabic letter, the two ends of a range run from right to left as well.
    """
    number = _ARABIC_NUMBER if after_arabic else _NUMBER
    text = number.sub(lambda found: found[0][::-1], "".join(reversed(glyphs)))
    return re.sub(r"(?<!\d)([%٪])(\d+(?:[.,٫]\d+)?)", r"\2\1", text)  # programs put the sign on either side


def with_brackets_facing_in(text: str) -> str:
    """Files code a right-to-left text's brackets by meaning or by shape, so only their neighbours can tell."""
    text = re.sub(r"(?<!\S)[)\]](?=\w)", lambda found: found[0].translate(_TURNED), text)
    return re.sub(r"(?<=[\w%٪])[(\[](?=[\s.,:;!?،؟]|$)", lambda found: found[0].translate(_TURNED), text)
