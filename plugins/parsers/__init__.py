"""The built-in parsers."""

from plugins.parsers import formats
from ragcore import Parser, hookimpl


@hookimpl
def register_parsers() -> list[type[Parser]]:
    return [formats.MarkdownParser, formats.HtmlParser, formats.CodeParser, formats.TextParser]
