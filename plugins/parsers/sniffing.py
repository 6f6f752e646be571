"""Tells a file's format from its content."""

import functools
import re
import zipfile

from ragcore import ParseError, SourceFile, decode_text

COMPOUND_FILE = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"
MAIN_PARTS = {
    "docx": r"word/document\d*\.xml",
    "pptx": r"ppt/presentation\.xml",
    "xlsx": r"xl/workbook\.xml",
    "opendocument": r"META-INF/manifest\.xml",
    "epub": r"META-INF/container\.xml",
    "old-office": r"xl/workbook\.bin",
    "iwork": r"Index/Document\.iwa|index\.apxl",
}
SIGNATURES = {
    "old-office": re.escape(COMPOUND_FILE),
    "rtf": rb"\{\\rtf",
    "image": rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|II\*\0|MM\0\*|RIFF....WEBP|....ftyp(?:hei|avif|mif1)",
    "recording": rb"ID3[\2-\4]|OggS\0|fLaC[\0\x80]|RIFF....(?:WAVE|AVI )|\0...ftyp|\x1a\x45\xdf\xa3",
    "other": rb"%PDF-|%!PS|\x1f\x8b|7z\xbc\xaf|Rar!\x1a|\x7fELF",
}
TIME = r"[\d:]+[.,]\d+ *-->"
OPENINGS = {
    "html": r"(?i:(?:<\?xml[^>]*>\s*)?(?:<!--(?:(?!-->).)*-->\s*)*<(?:!doctype\s+html|html|head|body)[\s>])",
    "ics": r"(?i:BEGIN:VCALENDAR)\s",
    "captions": rf"WEBVTT\b|\d+ *[\r\n]+{TIME}",
    "notebook": r'\{\s*"(?:cells"\s*:\s*\[\s*\{.*"cell_type|nbformat|metadata".*"nbformat)"',
    "latex": r"(?:%[^\r\n]*[\r\n]\s*)*\\documentclass\b",
    "web-archive": r"(?:[\w-]+:[^\r\n]*[\r\n]\s*){1,8}Content-Type: multipart/related",
    "office-xml": r"<\?xml[^>]*>\s*<(?:\?mso-application|Workbook\b|office:document\b)",
}


def sniff(source: SourceFile) -> str:
    """A format's name; else "text" for any other text, or "other"."""
    head = source.head(8192)
    return _sniff_zip(source, head) if head.startswith(b"PK\3\4") else _sniff_head(head)


@functools.lru_cache(maxsize=1)  # each parser asks in turn
def _sniff_head(head: bytes) -> str:
    for name, signature in SIGNATURES.items():
        if re.match(signature, head, re.DOTALL):
            return name
    try:
        start = decode_text(head)[0].lstrip()
    except ParseError:
        return "other"
    formats = (name for name, opening in OPENINGS.items() if re.match(opening, start, re.DOTALL))
    return next(formats, "csv" if _is_delimited(start) else "text")


def _is_delimited(start: str) -> bool:
    """As many commas or semicolons on each line, and no space after them as there is in prose."""
    lines = [re.sub(r'"[^"]*"', "", line) for line in start.splitlines()[:20] if line.strip()]
    return len(lines) > 2 and any(
        len({line.count(mark) for line in lines[:-1]}) == 1 and re.search(rf"\D{mark}\S", lines[0]) for mark in ",;"
    )


def _sniff_zip(source: SourceFile, head: bytes) -> str:
    if b"mimetypeapplication/vnd.oasis.opendocument" in head[:100]:
        return "opendocument"
    try:
        with zipfile.ZipFile(source.path) as archive:
            names = archive.namelist()
    except (zipfile.BadZipFile, OSError, ValueError, NotImplementedError):
        return "other"
    parts = "\n".join(names).replace("\\", "/")
    return next((name for name, part in MAIN_PARTS.items() if re.search(f"^(?:{part})$", parts, re.MULTILINE)), "other")
