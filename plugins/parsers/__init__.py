"""The built-in parsers."""

from plugins.parsers import formats
from plugins.parsers.pdf import PdfParser
from plugins.parsers.unreadable import UnreadableParser
from ragcore import Parser, hookimpl


@hookimpl
def register_parsers() -> list[type[Parser]]:
    return [
        PdfParser,
        formats.WordParser,
        formats.SlidesParser,
        formats.WorkbookParser,
        formats.OpenDocumentParser,
        formats.RtfParser,
        formats.DelimitedParser,
        formats.HtmlParser,
        formats.MarkdownParser,
        formats.NotebookParser,
        formats.LatexParser,
        formats.EpubParser,
        formats.CaptionsParser,
        formats.CalendarParser,
        formats.CodeParser,
        formats.TextParser,
        UnreadableParser,  # after the text parser, with which it ties over an SVG or a shortcut
    ]
