"""Bodies of a bounded size."""

import io
from collections.abc import Mapping
from typing import IO, Any

from django.core.files.uploadhandler import FileUploadHandler
from rest_framework.exceptions import APIException, ParseError
from rest_framework.parsers import JSONParser, MultiPartParser

from courses.components import limits
from ragcore.ingest.archives.detection import may_be_archive
from ragcore.ingest.archives.sizes import describe_size

LARGEST_BODY = 256 * 1024


class BodyTooLarge(APIException):
    status_code = 413
    default_detail = f"The body is over the limit of {LARGEST_BODY // 1024} KB."


class FileTooLarge(BodyTooLarge):
    def __init__(self) -> None:
        super().__init__(
            f"The file is over the size limit of {describe_size(limits().file_bytes)} a file. "
            "Split it into smaller files, or ask the operator to raise the limit."
        )


class _ArchivesOnly(FileUploadHandler):
    """For a body too large for any other file: refuses it at its first bytes."""

    def receive_data_chunk(self, raw_data: bytes, start: int) -> bytes:
        if start == 0 and not may_be_archive(self.file_name or "", raw_data):
            raise FileTooLarge
        return raw_data

    def file_complete(self, file_size: int) -> None:
        """The next handler holds the file."""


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
        request = (parser_context or {})["request"]
        if (least_file := int(request.META["CONTENT_LENGTH"]) - LARGEST_BODY) > largest:
            raise BodyTooLarge(f"The body is over the limit of {describe_size(largest)}.")
        if least_file > limits().file_bytes:
            request.upload_handlers.insert(0, _ArchivesOnly())
        return super().parse(stream, media_type, parser_context)
