"""Bodies of a bounded size."""

import io
from collections.abc import Mapping
from typing import IO, Any

from rest_framework.exceptions import APIException, ParseError
from rest_framework.parsers import JSONParser, MultiPartParser

from courses.components import limits
from ragcore.ingest.archives.sizes import describe_size

LARGEST_BODY = 256 * 1024


class BodyTooLarge(APIException):
    status_code = 413
    default_detail = f"The body is over the limit of {LARGEST_BODY // 1024} KB."


class BoundedJSONParser(JSONParser):
    def parse(
        self, stream: IO[Any], media_type: str | None = None, parser_context: Mapping[str, Any] | None = None
    ) -> Any:
        if len(body := stream.read(LARGEST_BODY + 1)) > LARGEST_BODY:
            raise BodyTooLarge
        try:
            return super().parse(io.BytesIO(body), media_type, parser_context)
        except RecursionError:
            raise ParseError("The JSON is nested too deeply.") from None


class BoundedMultiPartParser(MultiPartParser):
    """Turns a body away by its declared length, before any of it is written to the disk."""

    def parse(
        self, stream: IO[Any], media_type: str | None = None, parser_context: Mapping[str, Any] | None = None
    ) -> Any:
        largest = max(limits().file_bytes, limits().unpacked_bytes)
        if parser_context and int(parser_context["request"].META["CONTENT_LENGTH"]) > largest + LARGEST_BODY:
            raise BodyTooLarge(f"The body is over the limit of {describe_size(largest)}.")
        return super().parse(stream, media_type, parser_context)
