"""A streamed answer is still being worked on after its view has returned."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack
from typing import Any

from django.http import FileResponse, HttpRequest, HttpResponseBase, StreamingHttpResponse

GetResponse = Callable[[HttpRequest], HttpResponseBase]


def hold_until_sent(response: HttpResponseBase, held: ExitStack) -> HttpResponseBase:
    """If the response is streamed, what `held` would release is released only when the stream is closed."""
    if isinstance(response, StreamingHttpResponse) and not isinstance(response, FileResponse):
        response.streaming_content = _Closing(response.streaming_content, held.pop_all().close)
    return response


class _Closing:
    """Not a generator, whose `close` would do nothing if the client left before the first byte."""

    def __init__(self, pieces: Any, close: Callable[[], None]) -> None:
        self._pieces, self.close = pieces, close

    def __iter__(self) -> Iterator[bytes]:
        return iter(self._pieces)
