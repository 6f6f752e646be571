"""The public API for plugin authors. Only the names listed here are kept from release to release."""

from ragcore.component import Component, Options, Setup
from ragcore.documents import Block, BlockKind, Document, Limits, Locator, SourceFile
from ragcore.errors import AskcourseError, ConfigurationError, InvalidInput, ParseError, Unavailable
from ragcore.hookspecs import API_VERSION, hookimpl
from ragcore.parser import Match, Parser

__all__ = [
    "API_VERSION",
    "AskcourseError",
    "Block",
    "BlockKind",
    "Component",
    "ConfigurationError",
    "Document",
    "InvalidInput",
    "Limits",
    "Locator",
    "Match",
    "Options",
    "ParseError",
    "Parser",
    "Setup",
    "SourceFile",
    "Unavailable",
    "hookimpl",
]
