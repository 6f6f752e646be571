"""Refuses a body that was cut off. Django would take what arrived for the whole, without the fields at its end."""

from typing import IO

from django.core.exceptions import BadRequest
from django.http import HttpRequest, HttpResponseBase

from api.middleware.sending import GetResponse
from ragcore import InvalidInput

_ENDING_BYTES = 1024  # in which a form's closing boundary is looked for


class CutOff(BadRequest, InvalidInput):
    def __init__(self) -> None:
        super().__init__("The request was cut off before its end, so nothing was stored. Send it again.")


class WholeBodies:
    def __init__(self, get_response: GetResponse) -> None:
        self._get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponseBase:
        if (length := str(request.META.get("CONTENT_LENGTH", ""))).isdecimal():
            boundary = (
                (request.content_params or {}).get("boundary") if "multipart" in str(request.content_type) else ""
            )
            ending = f"--{boundary}--".encode() if boundary else b""
            request._stream = _Whole(request._stream, int(length), ending)  # type: ignore[assignment]
        return self._get_response(request)


class _Whole:
    def __init__(self, stream: IO[bytes], length: int, ending: bytes) -> None:
        self._stream, self._left, self._ending, self._last = stream, length, ending, b""
        self.close = stream.close

    def read(self, size: int | None = -1) -> bytes:
        wanted = self._left if size is None or size < 0 else min(size, self._left)
        return self._checked(self._stream.read(wanted), wanted)

    def readline(self, size: int = -1) -> bytes:
        return self._checked(self._stream.readline(size), min(1, self._left) if size else 0)

    def _checked(self, data: bytes, at_least: int) -> bytes:
        self._left, self._last = self._left - len(data), (self._last + data[-_ENDING_BYTES:])[-_ENDING_BYTES:]
        if len(data) < at_least or (data and not self._left and self._ending not in self._last):
            raise CutOff
        return data
