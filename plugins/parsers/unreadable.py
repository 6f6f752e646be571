"""Formats that teachers often have and that are not read, each with its remedy."""

from plugins.parsers.sniffing import COMPOUND_FILE, sniff
from ragcore import Document, Match, ParseError, Parser, SourceFile

SAVE_AGAIN = "Save it as DOCX, PPTX, XLSX or PDF, and upload that."
ENCRYPTED_STREAM = "EncryptedPackage".encode("utf-16-le")
# By content: the suffixes that name it too, and the message.
REFUSALS = {
    "old-office": (
        ".doc .dot .ppt .pps .xls .xlsb",
        f"This file is in a binary Office format (such as .doc, .ppt or .xls), which is not read. {SAVE_AGAIN}",
    ),
    "office-xml": ("", f"This is an office document saved as XML, which is not read. {SAVE_AGAIN}"),
    "iwork": (
        ".pages .key .numbers",
        "Pages, Keynote and Numbers files are not read. Export it as DOCX, PPTX, XLSX or PDF, and upload that.",
    ),
    "web-archive": (".mht .mhtml .webarchive", "Web archives are not read. Save the page as HTML or PDF."),
    "shortcut": (
        ".gdoc .gslides .gsheet",
        "This is only a link to a file on Google Drive. Download it as DOCX, PPTX, XLSX or PDF, and upload that.",
    ),
    "image": (
        ".png .jpg .jpeg .gif .tif .tiff .bmp .webp .heic .svg",
        "This is an image, and images are not read. If it shows text, save it as PDF, which is read with OCR.",
    ),
    "recording": (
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
    # Text under an old name, such as notes.doc, is read as the text that it is.
    named = REFUSALS if content == "other" else ("shortcut", "image", "web-archive")
    by_name = {suffix: kind for kind in named for suffix in REFUSALS[kind][0].split()}
    return next((REFUSALS[kind][1] for kind in (content, by_name.get(source.suffix, "")) if kind in REFUSALS), "")
