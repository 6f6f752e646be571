"""Members' names: their encoding, their safe form and the week that they mention."""

import posixpath
import re
import struct
import unicodedata
import zlib
from collections.abc import Container, Sequence
from contextlib import suppress
from zipfile import ZipInfo

from charset_normalizer import from_bytes

_UTF8_FLAG = 0x800
_UNICODE_PATH_FIELD = 0x7075
# Windows writes names in the DOS code page of its language.
_CODE_PAGES = {
    language: code_pages.split()
    for code_pages, languages in {
        "cp720": "ar fa ur",
        "cp737": "el",
        "cp775": "et lt lv",
        "cp852": "cs hr hu pl ro sk sl",
        "cp857": "tr",
        "cp862": "he",
        "cp866": "be bg ru uk",
        "cp874": "th",
        "cp932": "ja",
        "cp949": "ko",
        "gb2312 cp950 gb18030": "zh",
    }.items()
    for language in languages.split()
}
_OTHER_SCRIPTS = ["cp932", "cp949", "gb18030", "big5", "cp866", "cp1251"]
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\ud800-\udfff]")
_TITLE_LENGTH = 100
_WEEK = re.compile(
    r"(?<![^\W\d_])(?:week|wk|woche|semaine|semana|settimana|неделя)[\s_.#-]*(\d{1,2})(?!\d)"
    r"|第\s*(\d{1,2})\s*[周週]|(?<!\d)(\d{1,2})\s*주차",
    re.IGNORECASE,
)


def safe_path(name: str) -> str:
    """A relative path with forward slashes, and without "..", drive letters or control characters."""
    name = re.sub(r"^[A-Za-z]:/", "", _UNPRINTABLE.sub("", name).replace("\\", "/"))
    parts = (part.strip() for part in unicodedata.normalize("NFC", name).split("/"))
    return "/".join(part for part in parts if part not in ("", ".", ".."))


def name_from_title(title: str) -> str:
    """One part of a path. It never starts or ends like a temporary or hidden file's name."""
    part = safe_path(re.sub(r"[/\\]", "-", " ".join(title.split())))
    return part[:_TITLE_LENGTH].strip(". ~") or "Untitled"


def unique_name(name: str, taken: Container[str]) -> str:
    stem, suffix = posixpath.splitext(name)
    number = 1
    while name in taken:
        number += 1
        name = f"{stem} ({number}){suffix}"
    return name


def week_in(*titles: str) -> int | None:
    """The week that the first title to mention one gives."""
    for title in titles:
        if match := _WEEK.search(title):
            return int(match[match.lastindex or 0])
    return None


def zip_names(members: Sequence[ZipInfo], language: str) -> list[str]:
    """The names as their owner typed them. Older programs don't say which encoding they used."""
    names = [_unicode_name(member) for member in members]
    legacy = [name for name in names if isinstance(name, bytes)]
    encoding = _guess_encoding(b"\n".join(legacy), language) if legacy else "utf-8"
    return [name.decode(encoding, "replace") if isinstance(name, bytes) else name for name in names]


def _unicode_name(member: ZipInfo) -> str | bytes:
    if member.flag_bits & _UTF8_FLAG:
        return member.orig_filename
    raw, extra = member.orig_filename.encode("cp437"), member.extra
    while len(extra) >= 4:
        field, size = struct.unpack_from("<HH", extra)
        if field == _UNICODE_PATH_FIELD and extra[5:9] == struct.pack("<I", zlib.crc32(raw)):
            return extra[9 : 4 + size].decode(errors="replace")
        extra = extra[4 + size :]
    try:
        return raw.decode()  # macOS writes UTF-8 without the flag
    except UnicodeDecodeError:
        return raw


def _guess_encoding(names: bytes, language: str) -> str:
    for code_page in _CODE_PAGES.get(language, ()):
        with suppress(UnicodeDecodeError):
            names.decode(code_page)
            return code_page
    # Accented letters stand among plain ones; other scripts fill whole words with high bytes.
    if not re.search(rb"[\x80-\xff]{4}", names):
        for encoding in ("cp850", "cp1252"):
            text = names.decode(encoding, "replace")
            if all(char.isascii() or char.isalpha() for char in text) and not re.search("[a-z][À-Þ]", text):
                return encoding
    elif guess := from_bytes(names, cp_isolation=_OTHER_SCRIPTS).best():
        return guess.encoding
    return "cp850"
