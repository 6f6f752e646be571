"""Calls a source's component with all that it needs, and keeps its secrets out of whatever it says."""

import logging
import re
import tempfile
import time
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import cast
from urllib.parse import quote_plus

from django.conf import settings
from django.db import Error as DatabaseError

from courses import components
from courses.models import CourseSource
from courses.services.sources.credentials import decrypted, encrypted
from ragcore import AskcourseError, DeveloperKey, OAuthSource, Source, SourceError, SourceRequest
from ragcore.config.configuration import validated
from ragcore.extension.component import Kind
from ragcore.sources.hosts import HostGuard
from ragcore.sources.web import GuardedClient
from ragcore.text.cleaning import clean_text

logger = logging.getLogger(__name__)

MESSAGE_LENGTH = 1000
SHORTEST_SECRET = 6  # a shorter one would be blanked out of ordinary words


def installed() -> dict[str, type[Source]]:
    return {entry.name: cast(type[Source], entry.component) for entry in components.registry().components(Kind.SOURCE)}


def class_of(kind: str) -> type[Source]:
    return cast(type[Source], components.registry().get(Kind.SOURCE, kind))


def label_of(kind: str) -> str:
    return getattr(installed().get(kind), "label", "") or kind


def developer_key(address: str) -> DeveloperKey | None:
    host, keys = address.lower().partition("://")[2].partition("/")[0], settings.ASKCOURSE_OAUTH_KEYS
    key = keys.get(host) or keys.get(re.sub(r":\d+\Z", "", host))
    return DeveloperKey(*key) if key else None


class Call:
    """The component of a source, which need not be stored yet, and the request to give it."""

    def __init__(self, source: CourseSource, scratch: Path, is_patient: bool) -> None:
        self._source, self._credentials = source, decrypted(source.credentials)
        component, limits = class_of(source.kind), components.limits()
        address = self._credentials.address or source.address
        key = developer_key(address) if issubclass(component, OAuthSource) else None
        self.secrets = {self._credentials.secret, self._credentials.address, key.client_secret if key else ""}
        self.warnings: list[str] = []
        self.component = component(validated(component.Options, source.options, source.kind))
        self.web = GuardedClient(
            address,
            HostGuard(settings.ASKCOURSE_SOURCE_HOSTS),
            file_bytes=limits.file_bytes,
            wait=time.sleep if is_patient else lambda seconds: None,
        )
        self.request = SourceRequest(
            address,
            self.web,
            self._credentials.secret,
            self._save_secret,
            lambda text: self.warnings.append(self.safe(text)),
            source.memory,
            key,
            source.course.zone,
            (Path(source.granted_folder),) if source.granted_folder else tuple(settings.ASKCOURSE_SOURCE_FOLDERS),
            limits,
            scratch,
        )

    def _save_secret(self, secret: str) -> None:
        """Unless staff have given another meanwhile."""
        self.secrets.add(secret)
        stored = encrypted(replace(self._credentials, secret=secret))
        CourseSource.objects.filter(pk=self._source.pk, credentials=self._source.credentials).update(credentials=stored)
        self._source.credentials = stored

    def without_secrets(self, text: str) -> str:
        # A secret can be several tokens, or a token behind a label.
        for secret in (word.rpartition(":")[2] for whole in self.secrets for word in whole.split()):
            if len(secret) >= SHORTEST_SECRET:
                text = text.replace(secret, "[withheld]").replace(quote_plus(secret), "[withheld]")
        return text

    def safe(self, text: object) -> str:
        return clean_text(self.without_secrets(str(text)))[:MESSAGE_LENGTH]

    @contextmanager
    def guarded(self) -> Iterator[None]:
        """Whatever the component raises leaves as a SourceError that is safe to store and to show."""
        try:
            yield
        except DatabaseError:
            raise
        except SourceError as error:
            raise SourceError(self.safe(error), permanent=error.permanent, withholds=error.withholds) from None
        except AskcourseError as error:
            raise SourceError(self.safe(error)) from None
        except OSError as error:
            raise SourceError(self.safe(f"A file could not be read or written: {error.strerror or error}.")) from None
        except Exception as error:
            logger.error("The source '%s' failed.\n%s", self._source.kind, self.without_secrets(traceback.format_exc()))
            raise SourceError(
                f"It gave an unexpected {type(error).__name__}, which is in the operator's log."
            ) from None


@contextmanager
def calling(source: CourseSource, *, is_patient: bool = True) -> Iterator[Call]:
    """While someone waits for a page, the client is not patient: it tries again without a pause."""
    with tempfile.TemporaryDirectory(prefix="askcourse-") as scratch:
        call = Call(source, Path(scratch), is_patient)
        with call.web:
            with call.guarded():
                call.component.warm_up()
            yield call
