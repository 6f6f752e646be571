"""Turns bytes into text, whichever way they were saved."""

import codecs
import re
import unicodedata
from collections import Counter

from ragcore.errors import ParseError

MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
# In order of preference.
LATIN = {
    "cp1252": "Windows-1252",
    "mac_roman": "Mac Roman",
    "cp1250": "Windows-1250",
    "cp1254": "Windows-1254",
    "iso8859_2": "ISO 8859-2",
    "cp850": "DOS Latin 1",
    "cp1257": "Windows-1257",
}
OTHER_SCRIPTS = {
    "zh": ("gb18030", "big5"),
    "ja": ("cp932", "euc_jp"),
    "ko": ("cp949",),
    "ru": ("cp1251", "koi8_r", "cp866"),
    "uk": ("cp1251", "koi8_u"),
    "el": ("cp1253",),
    "he": ("cp1255",),
    "ar": ("cp1256",),
    "th": ("cp874",),
}
# A right guess spells the accented letters of one language; a wrong one mixes several.
ALPHABETS = {
    "fr": "àâçéèêëîïôœùûü",
    "es": "áéíñóúü",
    "pt": "áàâãçéêíóôõú",
    "de": "äöüßé",
    "it": "àèéìòù",
    "sv": "åäæöøé",
    "pl": "ąćęłńóśźż",
    "cs": "áčďéěíňóřšťúůýžľô",
    "hu": "áéíóöőúüű",
    "ro": "ăâîşţ",
    "hr": "čćđšž",
    "tr": "çğıİöşüâ",
    "lt": "ąčęėįšųūž",
    "lv": "āčēģīķļņšūž",
}
COMMON_SIGNS = "‘’“”„«»–—…•·°±×÷µ€£§©®™½¼¾²³¿¡ºª≤≥\xa0"
COLOUR_CODE = re.compile(r"\x1b\[[\d;]*[mK]")  # comes along with text that is copied from a terminal
SAMPLE_BYTES = 200_000


def decode_text(data: bytes, language: str = "", declared: str = "") -> tuple[str, tuple[str, ...]]:
    """The text, with "\\n" line ends, and warnings for staff. Binary data is a ParseError.

    Trusts a byte order mark, then valid UTF-8, then the encoding that the file declares; else guesses, and says so.
    """
    if _is_binary(data[:8192]):
        raise ParseError("This file holds binary data, not text. Save it again from the program that made it.")
    text, warning = _decode(data, language, declared)
    text = COLOUR_CODE.sub("", text)
    text = re.sub("\r*\n|[\r\x85\u2028\u2029]", "\n", text).replace("\ufeff", "").replace("\0", "").rstrip("\x1a")
    return text, (f"{warning} If letters look wrong, save the file as UTF-8.",) if warning else ()


def _is_binary(head: bytes) -> bool:
    head = head.rstrip(b"\0") + b"\0" if head.endswith(b"\0\0\0\0") else head
    text = head.decode(_wide_encoding(head) or "utf-8", "replace")
    # A stray NUL does not make a file binary.
    return len(re.findall("[\0-\x08\x0e-\x19\x1c-\x1f]", text)) > max(2, len(text) // 25)


def _wide_encoding(data: bytes) -> str:
    for mark, encoding in MARKS:
        if data.startswith(mark):
            return encoding
    head = data[:4096]
    even, odd = head[::2].count(0), head[1::2].count(0)
    if max(even, odd) > max(2, len(head) // 16) and min(even, odd) <= max(even, odd) // 10:
        return "utf-16-le" if odd > even else "utf-16-be"
    return ""


def _decode(data: bytes, language: str, declared: str) -> tuple[str, str]:
    wide = _wide_encoding(data)
    try:
        return data.decode(wide or "utf-8"), ""
    except UnicodeDecodeError:
        if wide:
            return data.decode(wide, "replace"), "Some characters are damaged."
    lenient = data.decode("utf-8", "surrogateescape")
    stray = re.compile("[\udc80-\udcff]")
    if data.startswith(codecs.BOM_UTF8) or len(re.findall("[\x80-\ud7ff]", lenient)) >= len(stray.findall(lenient)):
        text = stray.sub(lambda byte: bytes([ord(byte[0]) - 0xDC00]).decode("cp1252", "replace"), lenient)
        return text, "The encoding was guessed: UTF-8, with some characters in Windows-1252."
    if declared_text := _as_declared(data, declared):
        return declared_text, ""
    sample = data[:SAMPLE_BYTES] if not data[:SAMPLE_BYTES].isascii() else data
    encoding = _guess_other_script(sample, language) or _guess_latin(sample, language)
    return data.decode(encoding, "replace"), f"The encoding was guessed: {LATIN.get(encoding, encoding)}."


def _as_declared(data: bytes, declared: str) -> str:
    try:
        name = codecs.lookup(declared).name
        if name.startswith("utf") or "escape" in name:
            return ""
        # Files that say Latin-1 or GB2312 are written in the Windows supersets, as browsers know.
        return data.decode({"iso8859-1": "cp1252", "gb2312": "gb18030", "shift_jis": "cp932"}.get(name, name))
    except (LookupError, ValueError):
        return ""


def _guess_other_script(data: bytes, language: str) -> str:
    # Accents stand alone among ASCII letters; other scripts come in runs of varied high bytes.
    runs = re.findall(rb"[\x80-\xff]+", data)
    if sum(len(run) for run in runs if len(set(run)) > 2) < 0.4 * sum(map(len, runs)):
        return ""
    from charset_normalizer import from_bytes

    whole_lines = data[: data.rfind(b"\n") + 1] if len(data) == SAMPLE_BYTES and b"\n" in data else data
    everything = [encoding for encodings in OTHER_SCRIPTS.values() for encoding in encodings]
    for candidates in (list(OTHER_SCRIPTS.get(language, ())), everything):
        if candidates and (best := from_bytes(whole_lines, cp_isolation=candidates).best()):
            return best.encoding
    return ""


def _guess_latin(data: bytes, language: str) -> str:
    padded = b" " + data + b" "
    contexts = Counter(padded[high.start() - 1 : high.end() + 1] for high in re.finditer(rb"[\x80-\xff]", padded))
    old_mac = b"\r" in data and b"\n" not in data

    def plausibility(encoding: str) -> float:
        seen = [(context.decode(encoding, "replace"), count) for context, count in contexts.items()]
        fit = max(
            sum(count * _fit(*context, letters=letters) for context, count in seen) + 0.2 * (code == language)
            for code, letters in ALPHABETS.items()
        )
        return fit + {"cp1252": 0.3, "mac_roman": 0.6 * old_mac}.get(encoding, 0)

    return max(LATIN, key=plausibility)


def _fit(*context: str, letters: str) -> float:
    before, character, after = context
    if character in COMMON_SIGNS:
        inside_word = before.isalpha() and after.isalpha()
        return 1 if not inside_word or character in "’\xa0" else 0.5 if character in "–—…" else -1
    if not character.isalpha():
        return -5 if character == "\ufffd" or unicodedata.category(character) == "Cc" else -1
    if (character.isupper() and before.islower()) or (character.islower() and after.isupper()):
        return -2
    if character not in letters and character.lower() not in letters:
        return -0.5
    return 1 if before.isalpha() or after.isalpha() or character in "àèé" else 0
