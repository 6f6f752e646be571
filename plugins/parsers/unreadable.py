"""Formats that teachers often have and that are not read, each with its remedy."""

from typing import NamedTuple

from plugins.parsers.sniffing import COMPOUND_FILE, sniff
from ragcore import Document, Match, ParseError, Parser, SourceFile

SAVE_AGAIN = "Save it as DOCX, PPTX, XLSX or PDF, and upload that."
ENCRYPTED_STREAM = "EncryptedPackage".encode("utf-16-le")


class Refusal(NamedTuple):
    suffixes: str
    message: str


REFUSALS = {
    "old-office": Refusal(
        ".doc .dot .ppt .pps .xls .xlsb",
        f"This file is in a binary Office format (such as .doc, .ppt or .xls), which is not read. {SAVE_AGAIN}",
    ),
    "office-xml": Refusal("", f"This is an office document saved as XML, which is not read. {SAVE_AGAIN}"),
    "iwork": Refusal(
        ".pages .key .numbers",
        "Pages, Keynote and Numbers files are not read. Export it as DOCX, PPTX, XLSX or PDF, and upload that.",
    ),
    "web-archive": Refusal(".mht .mhtml .webarchive", "Web archives are not read. Save the page as HTML or PDF."),
    "shortcut": Refusal(
        ".gdoc .gslides .gsheet",
        "This is only a link to a file on Google Drive. Download it as DOCX, PPTX, XLSX or PDF, and upload that.",
    ),
    "image": Refusal(
        ".png .jpg .jpeg .gif .tif .tiff .bmp .webp .heic .svg",
        "This is an image, and images are not read. If it shows text, save it as PDF, which is read with OCR.",
    ),
    "recording": Refusal(
        ".mp3 .m4a .wav .ogg .flac .aac .mp4 .m4v .mov .avi .mkv .webm .wmv",
        "Audio and video are not read. Upload the recording's captions (SRT or VTT) or its transcript instead.",
    ),
}


class UnreadableParser(Parser):
    """Says what to do with a file whose format is not read.

    Only ever a last resort, so that a plugin which does read one of these formats comes first.
    """

    name = "unreadable"

    def match(self, source: SourceFile) -> Match:
        return Match.LAST_RESORT if _refusal(source) else Match.NO

    def parse(self, source: SourceFile) -> Document:
        if source.head(len(COMPOUND_FILE)) == COMPOUND_FILE and ENCRYPTED_STREAM in source.path.read_bytes():
            raise ParseError("This file is protected by a password. Save a copy without one and upload that.")
        raise ParseError(_refusal(source) or f"This format is not read. {SAVE_AGAIN}")


def _refusal(source: SourceFile) -> str:
    content = sniff(source)
    if content in REFUSALS:
        return REFUSALS[content].message
    # Text under an old name, such as notes.doc, is read as the text that it is.
    named = REFUSALS if content == "other" else ("shortcut", "image", "web-archive")
    return next((REFUSALS[name].message for name in named if source.suffix in REFUSALS[name].suffixes.split()), "")
