"""Log lines that carry their request's id, and neither a credential nor a student's words."""

import json
import logging
import re
from collections.abc import Iterator
from contextvars import ContextVar
from datetime import UTC, datetime
from typing import NamedTuple

from courses.worker.log_privacy import handles_questions

_CREDENTIALS = re.compile(
    r"""(?<![\w.-])[\w.-]+(?::|%3A)\w{6}(?::|%3A)[\w-]{43}  # a signed token, as in a citation's link
    | \bgAAAA[\w-]{60,}  # a student's pass
    | (?<=/join/)[\w-]+  # a class link's secret
    | (?<=/lti/register/)[\w-]+  # an invitation's
    | \bac_[\w-]{43}  # an API key
    | (?<=[\w/]\?)[\w.-]+=[^\s'"]*  # the query of an address
    """,
    re.ASCII | re.VERBOSE,
)
# These speak of files, sockets, servers and settings.
_SAFE_ERRORS = {"AskcourseError", "OSError", "OperationalError", "InterfaceError", "ImportError"}


class Serving(NamedTuple):
    request_id: str
    from_a_student: bool


serving: ContextVar[Serving | None] = ContextVar("serving", default=None)


class OnlyTracebacks(logging.Filter):
    """Django's other lines about a request only repeat ours."""

    def filter(self, record: logging.LogRecord) -> bool:
        return bool(record.exc_info)


class Formatter(logging.Formatter):
    def __init__(self, as_json: bool, debugging: bool = False) -> None:
        super().__init__()
        self._as_json, self._debugging = as_json, debugging

    def format(self, record: logging.LogRecord) -> str:
        request, error = serving.get(), record.exc_info[1] if record.exc_info else None
        texts = {"message": record.getMessage()}
        if error and record.exc_info:
            texts["traceback"] = self.formatException(record.exc_info)
        may_quote = request.from_a_student if request else handles_questions.get()
        withheld = list(_unsafe_errors(error)) if may_quote and not self._debugging else []
        texts = {name: _cleaned(text, withheld) for name, text in texts.items()}
        if not self._as_json:
            return (f"[{request.request_id}] " if request else "") + "\n".join(texts.values())
        line = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname,
            "logger": record.name,
            "process": record.process,
            **({"request_id": request.request_id} if request else {}),
            **texts,
            **getattr(record, "fields", {}),
        }
        return json.dumps(line, default=str)


def _unsafe_errors(error: BaseException | None) -> Iterator[BaseException]:
    """Those in the chain whose message may quote their input, as a KeyError's or a failed INSERT's does."""
    seen = set()
    while error and id(error) not in seen:
        seen.add(id(error))
        if str(error) and _SAFE_ERRORS.isdisjoint(kind.__name__ for kind in type(error).__mro__):
            yield error
        error = error.__cause__ or error.__context__


def _cleaned(text: str, withheld: list[BaseException]) -> str:
    for error in sorted(withheld, key=lambda error: -len(str(error))):
        text = text.replace(f"{type(error).__name__}: {error}", f"{type(error).__name__}: [shown at level DEBUG]")
    return _CREDENTIALS.sub("[withheld]", text)
