"""Answers as server-sent events."""

import json
from collections.abc import Generator, Iterator

from django.http import StreamingHttpResponse

from api.v1.problems import handle_exception
from courses.services.ask import Event


def event_stream(events: Generator[Event, None, None]) -> StreamingHttpResponse:
    """Waits for the first event, so that bad input raises here, while an error status can still be sent."""
    headers = {"Cache-Control": "no-store, no-transform", "X-Accel-Buffering": "no"}
    return StreamingHttpResponse(_Body(events), content_type="text/event-stream; charset=utf-8", headers=headers)


class _Body:
    """Not a generator, whose `close` would do nothing if the client left before the first byte."""

    def __init__(self, events: Generator[Event, None, None]) -> None:
        self._events, self._first = events, next(events)

    def __iter__(self) -> Iterator[str]:
        yield _framed(self._first[0], json.dumps(self._first[1]))
        try:
            for name, data in self._events:
                yield _framed(name, json.dumps(data))
        except Exception as error:
            yield _framed("error", handle_exception(error, {}).content.decode())

    def close(self) -> None:
        self._events.close()


def _framed(name: str, data: str) -> str:
    return f"event: {name}\ndata: {data}\n\n"
