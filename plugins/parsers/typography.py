"""Plain-text spellings of what a page shows by layout."""

import re

from roman_numerals import RomanNumeral

UNSPACED = "\u3000-\u30ff\u3400-\u9fff\uff00-\uffef"  # Chinese and Japanese put no space between words
STRUCK_OUT = "struck-out text"  # read as plain text, a crossed-out date would pass for the right one
MONOSPACED = re.compile(r"courier|consolas|menlo|monaco|\bmono\b|\bcode\b|lucida console|inconsolata", re.IGNORECASE)
TYPESETTING = {"\xad": "", "\u200b": "", "\ufeff": "", "ﬀ": "ff", "ﬁ": "fi", "ﬂ": "fl", "ﬃ": "ffi", "ﬄ": "ffl"}
# The Symbol font draws "m" as "μ": read as it is stored, 5 μg would become 5 mg.
SYMBOL_FONT = {
    **dict(zip(range(0x41, 0x5B), "ΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟΠΘΡΣΤΥςΩΞΨΖ", strict=True)),
    **dict(zip(range(0x61, 0x7B), "αβχδεφγηιϕκλμνοπθρστυϖωξψζ", strict=True)),
    **dict(zip(range(0xA2, 0xBD), "′≤⁄∞ƒ♣♦♥♠↔←↑→↓°±″≥×∝∂•÷≠≡≈…", strict=True)),
    **dict(zip(range(0xC4, 0xE0), "⊗⊕∅∩∪⊃⊇⊄⊂⊆∈∉∠∇®©™∏√⋅¬∧∨⇔⇐⇑⇒⇓", strict=True)),
    **dict(zip(b'"$@\\^\xe5\xf2', "∀∃≅∴⊥∑∫", strict=True)),
}
# By font and code. Any other picture in these fonts is read as a bullet.
DINGBATS = {
    "wingdings": dict(zip(b"opqr\xa8x\xfd\xfe\xfb\xfcm\xa1\xa4\xa5", "☐☐☐☐☐☒☒☑✗✓○○◉◉", strict=True))
    | dict(zip(b"\xdf\xe7\xe0\xe8J", "←←→→☺", strict=True)),
    "wingdings2": dict(zip(b")*05\xa3QSTROP\x99\x9a\x9c\x9d\x9e", "☐☐☐☐☐☒☒☒☑✗✓○○◉◉◉", strict=True)),
    "wingdings3": {},
    "webdings": dict(zip(b"car", "☐✓✗", strict=True)),
    "zapfdingbats": dict(zip(b"opqr345678m", "☐☐☐☐✓✓✗✗✗✗○", strict=True)),
}


def as_drawn(text: str, font: str) -> str:
    """The characters that a symbol font shows for the codes that are stored, plainly or from U+F000."""
    font = re.sub(r"[\W_]|regular", "", font.lower())
    if font != "symbol" and font not in DINGBATS:
        return text
    codes = [ord(character) - 0xF000 * ("\uf000" <= character <= "\uf0ff") for character in text]
    if font == "symbol":
        return "".join(SYMBOL_FONT.get(code, chr(code)) for code in codes)
    return "".join(chr(code) if code > 0xFF or chr(code).isspace() else DINGBATS[font].get(code, "•") for code in codes)


def bullet(sign: str, font: str) -> str:
    """A list's marker: a dash, unless it says yes or no. An empty box is left for `settle_boxes` to judge."""
    drawn = as_drawn(sign, font).translate(str.maketrans("☐□◻❏❒✔✘", "❑❑❑❑❑✓✗"))
    return drawn if drawn in ("❑", "☑", "☒", "✓", "✗", "◉", "○") else "-"


def tidy(text: str) -> str:
    """Single spaces and no blank lines. Line breaks stay."""
    for character, plain in TYPESETTING.items():  # many times faster than str.translate
        text = text.replace(character, plain)
    lines = (" ".join(line.split()) for line in text.split("\n"))
    return "\n".join(line for line in lines if line)


def one_line(text: str) -> str:
    return tidy(text).replace("\n", " ")


def joint(before: str, after: str) -> str:
    """What belongs between two wrapped lines."""
    glued = re.fullmatch(f"[{UNSPACED}]{{2}}", before[-1:] + after[:1]) or (
        re.fullmatch(r"[^\W\d]-", before[-2:]) and after[:1].islower()
    )
    return "" if glued or not before else " "


def superscript(text: str) -> str:
    """10^3 must not become 103, while 1st stays 1st."""
    core = text.strip()
    if not core or re.fullmatch(r"st|nd|rd|th|er|re|e|ème|[ºª°®™*†‡,.]+|\[.*\]", core):
        return text
    return text.replace(core, f"^{core}" if re.fullmatch(r"[-+−–]?\w*[-+−–]?", core) else f"^({core})")


def grouped(formula: str) -> str:
    """In brackets unless it is one term, so that (a+b)/c does not become a+b/c."""
    formula = formula.strip()
    return formula if re.fullmatch(r"[\d.]+|[^\W\d]+|.?|\([^()]*\)", formula) else f"({formula})"


def numeral(number: int, style: str) -> str:
    """A list number in the style of "1", "a", "A", "i" or "I"."""
    if style not in ("a", "A", "i", "I") or not 0 < number < 4000:
        return str(number)
    if style in "aA":
        return chr(ord(style) + (number - 1) % 26) * ((number - 1) // 26 + 1)
    return RomanNumeral(number).to_uppercase() if style == "I" else RomanNumeral(number).to_lowercase()
