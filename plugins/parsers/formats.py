"""The parsers: which files each one claims. A format's reader and its libraries are imported only to parse."""

from importlib import import_module
from typing import ClassVar

from plugins.parsers.findings import Damaged
from plugins.parsers.sniffing import sniff
from ragcore import Document, Match, ParseError, Parser, SourceFile

CODE_SUFFIXES = (
    *(".asm", ".bash", ".bat", ".c", ".cc", ".clj", ".cpp", ".cs", ".css", ".dart", ".do", ".f90", ".go", ".h"),
    *(".hpp", ".hs", ".ino", ".java", ".jl", ".js", ".json", ".jsx", ".kt", ".lisp", ".lua", ".m", ".ml", ".php"),
    *(".pl", ".ps1", ".py", ".r", ".rb", ".rkt", ".rs", ".s", ".sas", ".scala", ".scm", ".sh", ".sql", ".swift"),
    *(".toml", ".ts", ".tsx", ".v", ".vb", ".vhd", ".xml", ".yaml", ".yml"),
)
MARKDOWN_SUFFIXES = (".md", ".markdown", ".mdown", ".mkd", ".rmd", ".qmd")
TEXT_OPENINGS = ("html", "ics", "captions", "notebook", "latex")


class FormatParser(Parser):
    reader: ClassVar[str]  # "module.function" in this package
    label: ClassVar[str]

    def match(self, source: SourceFile) -> Match:
        content = sniff(source)
        # Source code and Markdown may well begin like a page or a paper.
        if content in TEXT_OPENINGS and source.suffix in (*CODE_SUFFIXES, *MARKDOWN_SUFFIXES):
            content = content if source.suffix in (".json", ".xml") else "text"
        if content == "csv" and source.suffix not in ("", ".txt", ".xls", ".xlsx", ".dat"):
            content = "text"
        if content == self.name != "text":
            return Match.BY_CONTENT
        return self._match_name(source, content)

    def _match_name(self, source: SourceFile, content: str) -> Match:
        return super().match(source) if content in ("text", "other") else Match.NO

    def parse(self, source: SourceFile) -> Document:
        module, _, function = self.reader.rpartition(".")
        read = getattr(import_module(f"{__package__}.{module}"), function)
        try:
            return read(source)
        except Damaged as error:
            raise ParseError(
                f"This {self.label} is damaged or cut off. Open it in the program that made it, save a new copy "
                "and upload that."
            ) from error


class TextParser(FormatParser):
    """Reads plain text, and any text file that no other parser claims."""

    name, reader, label = "text", "text.read", "text file"
    version = 2
    suffixes = (".txt", ".text")

    def _match_name(self, source: SourceFile, content: str) -> Match:
        return super()._match_name(source, content) or (Match.LAST_RESORT if content == "text" else Match.NO)


class CodeParser(FormatParser):
    """Reads source code as written."""

    name, reader, label = "code", "text.read_code", "source file"
    suffixes = CODE_SUFFIXES


class MarkdownParser(FormatParser):
    """Reads Markdown, also as written for Pandoc, Quarto, R Markdown, MyST and Jekyll."""

    name, reader, label = "markdown", "markup.markdown.read", "Markdown file"
    version = 4
    suffixes = MARKDOWN_SUFFIXES


class HtmlParser(FormatParser):
    """Reads web pages."""

    name, reader, label = "html", "markup.html.read", "web page"
    version = 3
    suffixes = (".html", ".htm", ".xhtml")


class PackageParser(FormatParser):
    def _match_name(self, source: SourceFile, content: str) -> Match:
        """Text under such a name is read as the text that it is."""
        return Match.NO if content == "text" else super()._match_name(source, content)


class WordParser(PackageParser):
    """Reads Word documents."""

    name, reader, label = "docx", "office.word.read", "Word document"
    version = 3
    suffixes = (".docx", ".docm", ".dotx")


class SlidesParser(PackageParser):
    """Reads PowerPoint decks."""

    name, reader, label = "pptx", "office.slides.read", "PowerPoint deck"
    version = 3
    suffixes = (".pptx", ".pptm", ".ppsx", ".potx")


class WorkbookParser(PackageParser):
    """Reads Excel workbooks."""

    name, reader, label = "xlsx", "office.workbook.read", "Excel workbook"
    version = 2
    suffixes = (".xlsx", ".xlsm", ".xltx")


class OpenDocumentParser(PackageParser):
    """Reads OpenDocument text, slides and sheets."""

    name, reader, label = "opendocument", "office.converted.opendocument.read", "OpenDocument file"
    suffixes = (".odt", ".odp", ".ods", ".ott", ".otp", ".ots")


class RtfParser(PackageParser):
    """Reads Rich Text Format."""

    name, reader, label = "rtf", "office.converted.rtf.read", "RTF file"
    suffixes = (".rtf",)


class DelimitedParser(FormatParser):
    """Reads CSV and TSV tables."""

    name, reader, label = "csv", "sheets.read_delimited", "table"
    version = 2
    suffixes = (".csv", ".tsv")


class NotebookParser(FormatParser):
    """Reads Jupyter notebooks, without their outputs and solutions."""

    name, reader, label = "notebook", "markup.notebook.read", "notebook"
    version = 4
    suffixes = (".ipynb",)


class LatexParser(FormatParser):
    """Reads LaTeX source."""

    name, reader, label = "latex", "markup.latex.read", "LaTeX file"
    version = 3
    suffixes = (".tex", ".latex", ".ltx")


class EpubParser(PackageParser):
    """Reads EPUB books."""

    name, reader, label = "epub", "markup.epub.read", "e-book"
    version = 3
    suffixes = (".epub",)


class CalendarParser(FormatParser):
    """Reads iCalendar files, as dated events."""

    name, reader, label = "ics", "icalendar.read", "calendar"
    version = 2
    suffixes = (".ics", ".ical")


class CaptionsParser(FormatParser):
    """Reads SRT and WebVTT captions."""

    name, reader, label = "captions", "captions.read", "caption file"
    version = 3
    suffixes = (".srt", ".vtt")
