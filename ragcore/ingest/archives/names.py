"""Members' names: their encoding, their safe form and the week that they mention."""

import posixpath
import re
import struct
import unicodedata
import zlib
from collections.abc import Container, Sequence
from zipfile import ZipInfo

from ragcore.text.decoding import guess_encoding

_UTF8_FLAG = 0x800
_UNICODE_PATH_FIELD = 0x7075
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


def zip_names(members: Sequence[ZipInfo], language: str) -> list[tuple[str, bool]]:
    """Each name as its owner typed it, and whether that is a guess: older programs don't name their encoding."""
    names = [_unicode_name(member) for member in members]
    legacy = [name for name in names if isinstance(name, bytes)]
    encoding = guess_encoding(b"\n".join(legacy), language, of_file_names=True) if legacy else "utf-8"
    return [(name.decode(encoding, "replace"), True) if isinstance(name, bytes) else (name, False) for name in names]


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
