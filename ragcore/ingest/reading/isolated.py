"""Reads files in a child process, so that a bad file costs only itself."""

import atexit
import base64
import logging
import os
import threading
from collections.abc import Mapping
from dataclasses import fields
from pathlib import Path
from types import MappingProxyType
from typing import Any, Self

from ragcore.errors import ConfigurationError, ParseError, Unavailable
from ragcore.extension.component import Setup
from ragcore.ingest.archives import Unpacked
from ragcore.ingest.reading.messages import Message, unpacked_from_json
from ragcore.ingest.reading.process import ChildProcess, Crashed, OutOfMemory, OutOfTime
from ragcore.ingest.reading.read import memory_limit_error
from ragcore.ingest.reading.stored import document_from_json
from ragcore.text.cleaning import clean_text
from ragcore.values.documents import MEGABYTE, Document, Limits, SourceFile

logger = logging.getLogger(__name__)

_START_SECONDS = 120
_MOST_IDLE_BYTES = 250 * MEGABYTE

_idle_children: dict[int, ChildProcess] = {}  # by the id of their parent, which a fork must not take them from


class IsolatedReader:
    """One child serves file after file, each within its `limits.seconds` and `limits.memory_bytes`.

    A fault of the file is a ParseError. Wrong parser options are a ConfigurationError, and a child that cannot
    start is Unavailable: neither says anything about the file.

    Starting a child takes longer than reading most files. With `keep_child`, the end of the `with` block leaves
    it running for this process's next such reader.
    """

    def __init__(
        self,
        parser_options: Mapping[str, Mapping[str, Any]] = MappingProxyType({}),
        setup: Setup | None = None,
        *,
        keep_child: bool = False,
    ) -> None:
        setup = setup or Setup()
        self._settings = {
            "options": parser_options,
            "setup": {f.name: getattr(setup, f.name) for f in fields(setup) if f.compare},
        }
        self._keep_child = keep_child
        self._child: ChildProcess | None = None
        self._lock = threading.Lock()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        child = self._child
        worth_keeping = self._keep_child and child and child.memory_in_use() < _MOST_IDLE_BYTES
        if child and worth_keeping and _idle_children.setdefault(os.getpid(), child) is child:
            self._child = None
        self.close()

    def read(self, source: SourceFile) -> Document:
        return document_from_json(self._run({"source": source}, source.limits))

    def unpack(self, source: SourceFile, into: Path) -> Unpacked | None:
        result = self._run({"source": source, "into": into}, source.limits)
        return None if result is None else unpacked_from_json(result)

    def draw_page(self, source: SourceFile, page: int) -> bytes:
        """A page of a PDF, as WebP."""
        return base64.b64decode(self._run({"source": source, "page": page}, source.limits))

    def close(self) -> None:
        child, self._child = self._child, None
        if child:
            child.close()

    def _run(self, request: Message, limits: Limits) -> Any:
        with self._lock:
            try:
                child = self._running_child()
                reply = _ask(child, request, limits)
            except BaseException:
                self.close()  # after Ctrl-C too: its late reply must not pass for the next file's
                raise
            # Memory that a large file left behind must not count against the next one.
            if reply.get("spent") or child.memory_in_use(with_programs=False) > limits.memory_bytes / 2:
                self.close()
        if "error" in reply:
            raise ParseError(clean_text(reply["error"]))
        return reply["result"]

    def _running_child(self) -> ChildProcess:
        if self._child and self._child.alive:
            return self._child
        self.close()
        self._child = child = (self._keep_child and _take_idle_child()) or _start_child()
        try:
            reply = child.ask(self._settings, _START_SECONDS)
        except (Crashed, OutOfTime) as error:
            cause = str(error) or f"no sign of life in {_START_SECONDS} seconds"
            last_line = child.output.rpartition("\n")[2]
            raise Unavailable(
                f"The process that reads files did not start ({cause}). Check the plugins. {last_line}".strip()
            ) from None
        if "error" in reply:
            raise ConfigurationError(reply["error"])
        for problem in reply["problems"]:
            logger.warning("%s", problem)
        return child


def _take_idle_child() -> ChildProcess | None:
    child = _idle_children.pop(os.getpid(), None)
    if child and not child.alive:
        child.close()
        return None
    return child


@atexit.register
def _end_idle_child() -> None:
    if child := _take_idle_child():
        child.close()


def _start_child() -> ChildProcess:
    try:
        return ChildProcess()
    except OSError as error:
        raise Unavailable(f"The process that reads files could not be started: {error}") from error


def _ask(child: ChildProcess, request: Message, limits: Limits) -> Message:
    try:
        return child.ask(request, limits.seconds, limits.memory_bytes)
    except OutOfTime:
        raise ParseError(
            f"Reading the file took longer than the time limit of {limits.seconds} s. "
            "Split it into smaller files, or ask the operator to raise the limit."
        ) from None
    except OutOfMemory:
        raise memory_limit_error(limits) from None
    except Crashed as crash:
        logger.warning("The parser crashed (%s). Its last output: %s", crash, child.output or "none")
        raise ParseError(
            f"The parser crashed on this file ({crash}). "
            "The file may be damaged: save it again, or in another format, and upload that."
        ) from None
