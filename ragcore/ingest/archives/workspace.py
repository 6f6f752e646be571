"""The folder that members are written to, and the limits that an archive shares with those inside it."""

from collections.abc import Iterable
from itertools import count
from pathlib import Path
from typing import NoReturn

from ragcore.errors import ParseError
from ragcore.ingest.archives.sizes import describe_size
from ragcore.values.documents import Limits

_REMEDY = "Upload the course in parts, or ask the operator to raise the limit."


class LimitExceeded(ParseError):
    """Ends the whole upload, where any other ParseError costs only one member."""


def too_many_entries(limits: Limits) -> LimitExceeded:
    return LimitExceeded(f"The archive has more than the limit of {limits.archive_entries:,} entries. {_REMEDY}")


class Workspace:
    def __init__(self, folder: Path, limits: Limits) -> None:
        self.folder = folder
        self.limits = limits
        self._numbers = count(1)
        self._bytes = 0
        self._entries = 0

    def count_entries(self, number: int) -> None:
        self._entries += number
        if self._entries > self.limits.archive_entries:
            raise too_many_entries(self.limits)

    def expect_bytes(self, size: int) -> None:
        """Refuse before the work is done, where the size is known beforehand."""
        if self._bytes + size > self.limits.unpacked_bytes:
            raise LimitExceeded(
                f"The archive unpacks to more than the limit of {describe_size(self.limits.unpacked_bytes)}. {_REMEDY}"
            )

    def count_bytes(self, size: int) -> None:
        self.expect_bytes(size)
        self._bytes += size

    def refuse_large_member(self) -> NoReturn:
        raise ParseError(
            f"The file is over the size limit of {describe_size(self.limits.file_bytes)} a file. "
            "Split it into smaller files, or ask the operator to raise the limit."
        )

    def write(self, chunks: Iterable[bytes]) -> Path:
        """The file's name is generated, so that nothing in the archive decides where it goes."""
        path = self.folder / f"{next(self._numbers):05}"
        with path.open("xb") as file:
            for chunk in chunks:
                self.count_bytes(len(chunk))
                if file.tell() + len(chunk) > self.limits.file_bytes:
                    self.refuse_large_member()
                file.write(chunk)
        return path
