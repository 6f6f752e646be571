"""Uploads in an S3 bucket. Its failures are reported as a local disk's would be."""

import errno
import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from boto3.exceptions import Boto3Error
from botocore.exceptions import BotoCoreError, ClientError
from storages.backends.s3 import S3Storage

SPOOL_BYTES = 8 * 1024 * 1024


@contextmanager
def _as_os_error() -> Iterator[None]:
    try:
        yield
    except (Boto3Error, BotoCoreError, ClientError) as error:
        raise OSError(errno.EIO, f"The bucket in ASKCOURSE_UPLOADS cannot be used ({error})") from error


class Bucket(S3Storage):
    def __init__(self, **options: Any) -> None:
        # Some S3-compatible stores refuse the checksums that boto3 would add to every upload.
        os.environ.setdefault("AWS_REQUEST_CHECKSUM_CALCULATION", "when_required")
        os.environ.setdefault("AWS_RESPONSE_CHECKSUM_VALIDATION", "when_required")
        super().__init__(max_memory_size=SPOOL_BYTES, **options)

    @_as_os_error()
    def _open(self, name: str, mode: str = "rb") -> Any:
        stored = super()._open(name, mode)
        stored.seek(0)  # downloads it now, and not at some later read
        return stored

    _save = _as_os_error()(S3Storage._save)
    delete = _as_os_error()(S3Storage.delete)
    exists = _as_os_error()(S3Storage.exists)
    listdir = _as_os_error()(S3Storage.listdir)
    size = _as_os_error()(S3Storage.size)
