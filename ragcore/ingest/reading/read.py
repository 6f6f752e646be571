"""Chooses a parser for a file and holds it to its contract."""

import logging
from collections.abc import Sequence
from dataclasses import replace

from ragcore.errors import ParseError, PluginFault
from ragcore.extension.parser_contract import Match, Parser
from ragcore.ingest.archives.sizes import describe_size
from ragcore.text.cleaning import clean_document, clean_text
from ragcore.values.documents import Document, Limits, SourceFile

logger = logging.getLogger(__name__)

_ERROR_LENGTH = 300
_PLACES_NAMED = 8


def read_document(source: SourceFile, parsers: Sequence[Parser]) -> Document:
    """The file's clean text, which is never empty. Every failure is a ParseError."""
    _check_size(source)
    document = _parse(source, _choose_parser(source, parsers))
    if not document.blocks:
        raise ParseError(_why_no_text(document))
    return _with_layout_warning(document) if document.unclear else document


def memory_limit_error(limits: Limits) -> ParseError:
    return ParseError(
        f"Reading the file needs more than the memory limit of {describe_size(limits.memory_bytes)}. "
        "Split it into smaller files, or ask the operator to raise the limit."
    )


def describe_error(error: BaseException) -> str:
    return " ".join(clean_text(f"{type(error).__name__}: {error}"[:_ERROR_LENGTH]).split()).removesuffix(":")


def _check_size(source: SourceFile) -> None:
    try:
        size = source.path.stat().st_size
        if size:
            source.head(1)
    except OSError as error:
        raise ParseError(
            f"The file cannot be opened ({error.strerror}). Check that it exists and may be read."
        ) from error
    if size == 0:
        raise ParseError("The file is empty. Save or download it again, then upload the new copy.")
    if size > source.limits.file_bytes:
        raise ParseError(
            f"The file is {describe_size(size)}, over the size limit of {describe_size(source.limits.file_bytes)} "
            "a file. Split it into smaller files, or ask the operator to raise the limit."
        )


def _choose_parser(source: SourceFile, parsers: Sequence[Parser]) -> Parser:
    # Outside plugins come last, and win a tie so that they can take a format over.
    matches = [(_match(source, parser), position) for position, parser in enumerate(parsers)]
    match, position = max(matches, default=(Match.NO, 0))
    if match is Match.NO:
        suffix = f" ({clean_text(source.suffix)})" if source.suffix else ""
        raise ParseError(
            f"The file's format{suffix} is not supported. Save it as PDF, DOCX or plain text and upload that."
        )
    return parsers[position]


def _match(source: SourceFile, parser: Parser) -> Match:
    try:
        return Match(parser.match(source))
    except (Exception, SystemExit):
        logger.warning("The parser '%s' failed to look at %r", parser.name, source.name, exc_info=True)
        return Match.NO


def _parse(source: SourceFile, parser: Parser) -> Document:
    try:
        parser.warm_up()  # only now, so that a parser which no file needs loads nothing
        result = parser.parse(source)
    except ParseError:
        raise
    except MemoryError as error:
        raise memory_limit_error(source.limits) from error
    except (Exception, SystemExit) as error:
        raise ParseError(
            f"The parser '{parser.name}' failed on this file ({describe_error(error)}). "
            "The file may be damaged: save it again, or in another format, and upload that."
        ) from error
    try:
        return clean_document(result)
    except PluginFault as fault:
        raise ParseError(
            f"The parser '{parser.name}' returned a malformed document: {fault}. Report this to the parser's author."
        ) from fault


def _with_layout_warning(document: Document) -> Document:
    places = [str(place) or "part of the file" for place in document.unclear]
    more = f" and {len(places) - _PLACES_NAMED:,} more" if len(places) > _PLACES_NAMED else ""
    warning = (
        f"The layout could not be made out for certain ({'; '.join(places[:_PLACES_NAMED])}{more}). "
        "Compare what was read there with the original."
    )
    return replace(document, warnings=tuple(dict.fromkeys([*document.warnings, warning])))


def _why_no_text(document: Document) -> str:
    causes = [warning if warning.endswith((".", "!", "?")) else f"{warning}." for warning in document.warnings]
    if document.withheld:
        causes.append(f"Withheld from students: {'; '.join(document.withheld)}.")
    return " ".join(["No text was found in the file.", *(causes or ["Upload a version that has text in it."])])
