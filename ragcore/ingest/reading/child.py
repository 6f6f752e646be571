"""The program that IsolatedReader runs. Its arguments are the descriptors of its request and reply pipes."""

import base64
import gc
import json
import os
import resource
import sys
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

import psutil
from pydantic import ValidationError

from ragcore.config.components import Components
from ragcore.config.configuration import Configuration
from ragcore.errors import ConfigurationError, ParseError
from ragcore.extension.component import Kind, Setup
from ragcore.extension.parser_contract import Parser
from ragcore.extension.registry import Registry
from ragcore.ingest.reading.messages import Message, encode, source_from_json
from ragcore.ingest.reading.read import describe_error, memory_limit_error, read_document
from ragcore.ingest.reading.stored import document_to_json

_OBJECTS_BETWEEN_COLLECTIONS = 50_000  # a page makes thousands that outlive Python's usual 700


def serve(request_pipe: int, reply_pipe: int) -> None:
    os.set_inheritable(request_pipe, False)
    os.set_inheritable(reply_pipe, False)
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    registry = Registry.discover(only_built_in="parsers")
    parsers: list[Parser] = []
    with os.fdopen(request_pipe, "rb") as requests, os.fdopen(reply_pipe, "wb") as replies:
        for request in map(json.loads, requests):
            if "source" in request:
                reply = _answer(request, parsers)
            else:  # the settings for the files that follow
                try:
                    parsers, problems = _build_parsers(registry, request["options"], Setup(**request["setup"]))
                    reply = encode({"problems": problems})
                except ConfigurationError as error:
                    reply = encode({"error": str(error)})
            replies.write(reply)
            replies.flush()


def _build_parsers(registry: Registry, options: Mapping[str, Any], setup: Setup) -> tuple[list[Parser], list[str]]:
    for name in options:
        registry.get(Kind.PARSER, name)
    chosen = {Kind.PARSER.value: [{"name": name, "options": given} for name, given in options.items()]}
    setup = Components(Configuration.of(chosen), registry, setup).setup  # through which a parser reaches another
    parsers, problems = [], []
    for entry in registry.components(Kind.PARSER):
        given = options.get(entry.name, {})
        try:
            parser = entry.component(entry.component.Options(**given), setup)
        except Exception as error:
            if given and isinstance(error, ValidationError):
                faults = "; ".join(f"{'.'.join(map(str, fault['loc']))}: {fault['msg']}" for fault in error.errors())
                raise ConfigurationError(f"The options of the parser '{entry.name}' are wrong. {faults}.") from error
            problems.append(f"The parser '{entry.name}' could not be built: {describe_error(error)}")
        else:
            assert isinstance(parser, Parser)
            parsers.append(parser)
    if not parsers:
        causes = [failure.error for failure in registry.failures] + problems
        raise ConfigurationError(
            f"No parser is installed ({'; '.join(causes) or 'no plugin offers one'}). Install askcourse again."
        )
    return parsers, problems


def _answer(request: Message, parsers: list[Parser]) -> bytes:
    source = source_from_json(request["source"])
    _cap_allocations(source.limits.memory_bytes)
    try:
        if "into" in request:
            from ragcore.ingest.archives.unpacking import unpack  # loads lxml, which most files do without

            return encode({"result": unpack(source, Path(request["into"]))})
        if "page" in request:
            from ragcore.ingest.reading.page_picture import draw_page

            return encode({"result": base64.b64encode(draw_page(source, request["page"])).decode()})
        return encode({"result": document_to_json(read_document(source, parsers))})
    except (ParseError, MemoryError) as error:
        if not _came_from_memory(error):
            return encode({"error": str(error)})
    return encode({"error": str(memory_limit_error(source.limits)), "spent": True})


def _cap_allocations(memory_bytes: int) -> None:
    """The reader watches the memory in use. This backstop is loose, as libraries reserve more than they use."""
    _, hard = resource.getrlimit(resource.RLIMIT_DATA)
    soft = psutil.Process().memory_info().vms + 2 * memory_bytes
    with suppress(ValueError, OSError):  # macOS refuses; the operator's own lower limit stands
        resource.setrlimit(resource.RLIMIT_DATA, (soft, hard))


def _came_from_memory(error: BaseException | None) -> bool:
    """A parser that catches everything reports a MemoryError as a damaged file."""
    while error is not None and not isinstance(error, MemoryError):
        error = error.__context__
    return error is not None


if __name__ == "__main__":
    serve(int(sys.argv[1]), int(sys.argv[2]))
