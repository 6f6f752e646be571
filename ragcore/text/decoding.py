"""Turns bytes into text, whichever way they were saved."""

import codecs
import re

import webencodings

from ragcore.errors import ParseError

MARKS = {codecs.BOM_UTF32_LE: "utf-32", codecs.BOM_UTF32_BE: "utf-32"}
MARKS |= {codecs.BOM_UTF16_LE: "utf-16", codecs.BOM_UTF16_BE: "utf-16"}
# For each group of languages: the encodings of its text files, and those of the names in its ZIP files.
# The first group stands in for a language that is not known.
CODE_PAGES = {
    "en fr de es it pt nl": ("cp1252 mac_roman", "cp850 cp1252"),
    "cs hr hu pl ro sk sl": ("cp1250 iso8859_2", "cp852"),
    "tr": ("cp1254", "cp857"),
    "et lt lv": ("cp1257", "cp775"),
    "ja": ("cp932 euc_jp", "cp932"),
    "ko": ("cp949", "cp949"),
    "zh": ("gb18030 big5", "gb18030 big5"),
    "be bg ru uk": ("cp1251 koi8_u cp866", "cp866 cp1251"),
    "el": ("cp1253", "cp737"),
    "he": ("cp1255", "cp862"),
    "ar fa ur": ("cp1256", "cp720"),
    "th": ("cp874", "cp874"),
}
LANGUAGE_LEAD = 0.1  # in charset-normalizer's measure of chaos, from 0 to 1
EXCERPT = re.compile(rb"[^\r\n\x80-\xff]{0,40}(?:[\x80-\xff]+[^\r\n\x80-\xff]{0,40})+")
EXCERPT_BYTES = 8_000
COLOUR_CODE = re.compile(r"\x1b\[[\d;]*[mK]")  # comes along with text that is copied from a terminal
STRAY_BYTE = re.compile("[\udc80-\udcff]")


def decode_text(data: bytes, language: str = "", declared: str = "") -> tuple[str, tuple[str, ...]]:
    """The text, with "\\n" line ends, and warnings for staff. Binary data is a ParseError.

    Trusts a byte order mark, then valid UTF-8, then the encoding that the file declares; else guesses, and says so.
    """
    if _is_binary(data[:8192]):
        raise ParseError("This file holds binary data, not text. Save it again from the program that made it.")
    text, warnings = decode_verbatim(data, language, declared)
    text = re.sub("(?<!\r)\r+\n|[\r\x85\u2028\u2029]", "\n", COLOUR_CODE.sub("", text))
    return text.replace("\ufeff", "").replace("\0", "").rstrip("\x1a"), warnings


def decode_verbatim(data: bytes, language: str = "", declared: str = "") -> tuple[str, tuple[str, ...]]:
    """As `decode_text`, but every character stays as it is."""
    wide = _wide_encoding(data)
    try:
        return data.decode(wide or "utf-8-sig"), ()
    except UnicodeDecodeError:
        if wide:
            return _doubtful(data.decode(wide, "replace"), "Some characters are damaged.")
    text = data.decode("utf-8-sig", "surrogateescape")
    if data.startswith(codecs.BOM_UTF8) or len(re.findall("[\x80-\ud7ff]", text)) >= len(STRAY_BYTE.findall(text)):
        text = STRAY_BYTE.sub(lambda byte: bytes([ord(byte[0]) - 0xDC00]).decode("cp1252", "replace"), text)
        return _doubtful(text, "The encoding was guessed: UTF-8, with some characters in Windows-1252.")
    if (named := webencodings.lookup(declared)) and not named.name.startswith("utf"):
        text = named.codec_info.decode(data, "replace")[0]
        if "\ufffd" not in text:
            return text, ()
    encoding = guess_encoding(data, language)
    name = "Mac Roman" if encoding == "mac_roman" else encoding.replace("cp125", "Windows-125")
    return _doubtful(data.decode(encoding, "replace"), f"The encoding was guessed: {name}.")


def guess_encoding(data: bytes, language: str, *, of_file_names: bool = False) -> str:
    """The legacy encoding that gives the least odd text. The language's own are preferred."""
    from charset_normalizer import from_bytes  # most files are UTF-8 and do without

    groups = [(language in codes.split(), pages[of_file_names].split()) for codes, pages in CODE_PAGES.items()]
    own = next((pages for is_own, pages in groups if is_own), groups[0][1])
    old_mac = ["mac_roman"] if b"\r" in data and b"\n" not in data else []
    candidates = [*old_mac, *own, *(page for _, pages in groups for page in pages)]
    excerpt = _excerpt(data)
    matches = from_bytes(excerpt, steps=1, chunk_size=len(excerpt), threshold=1, cp_isolation=candidates)
    chaos = {page: round(match.chaos, 2) for match in matches for page in match.could_be_from_charset}
    return min(candidates, key=lambda page: chaos.get(page, 1) - LANGUAGE_LEAD * (page in own))


def _excerpt(data: bytes) -> bytes:
    """What stands around the bytes that are not ASCII. A few accents would be lost in pages of plain text."""
    excerpt = b""
    for piece in EXCERPT.finditer(data):
        excerpt += piece[0] + b" "
        if len(excerpt) > EXCERPT_BYTES:
            break
    return excerpt


def _doubtful(text: str, cause: str) -> tuple[str, tuple[str, ...]]:
    return text, (f"{cause} If letters look wrong, save the file as UTF-8.",)


def _is_binary(head: bytes) -> bool:
    head = head.rstrip(b"\0") + b"\0" if head.endswith(b"\0\0\0\0") else head
    text = head.decode(_wide_encoding(head) or "utf-8", "replace")
    # A stray NUL does not make a file binary.
    return len(re.findall("[\0-\x08\x0e-\x19\x1c-\x1f]", text)) > max(2, len(text) // 25)


def _wide_encoding(data: bytes) -> str:
    for mark, encoding in MARKS.items():
        if data.startswith(mark):
            return encoding
    head = data[:4096]
    even, odd = head[::2].count(0), head[1::2].count(0)
    if max(even, odd) > max(2, len(head) // 16) and min(even, odd) <= max(even, odd) // 10:
        return "utf-16-le" if odd > even else "utf-16-be"
    return ""
