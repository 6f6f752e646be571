"""Chat-completions servers that the operator offers. Staff only choose among them."""

import os
import re
from collections.abc import Iterable, Mapping
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field
from typing import Literal, Self
from urllib.parse import urlsplit

from pydantic import Field, FilePath, model_validator

from ragcore.config.configuration import validated
from ragcore.errors import ConfigurationError
from ragcore.extension.component import Options
from ragcore.llm.waiting_room import WaitingRoom

_PATH = "/chat/completions"


class Provider(Options):
    url: str  # /chat/completions is added to its path
    model: str = Field(min_length=1)
    key_variable: str = ""  # the key itself is read for each call, and kept nowhere
    local: bool = False
    price_input: float | None = Field(None, ge=0)  # US dollars for 1,000 tokens
    price_output: float | None = Field(None, ge=0)
    context: int = Field(4096, ge=256)
    timeout: float = Field(30, gt=0, le=600)
    limit_field: Literal["max_tokens", "max_completion_tokens"] = "max_tokens"
    reasoning_tokens: int = Field(0, ge=0)
    reasoning_effort: str = Field("", pattern=r"^[a-z]*$")
    ca_file: FilePath | None = None

    @model_validator(mode="after")
    def _safe(self) -> Self:
        # No message repeats a value, in case it is a key in the wrong place.
        parts = urlsplit(self.url)
        if parts.scheme not in ("http", "https") or not parts.hostname or "@" in parts.netloc:
            raise ValueError("url must be an address such as https://llm.example.edu/v1, with no password")
        if not re.fullmatch(r"(api-version=[\w.-]+)?", parts.query):
            raise ValueError("url may have no query but api-version")
        if parts.scheme == "http" and not self.local:
            raise ValueError("url must start with https:// unless the provider is marked local")
        if not re.fullmatch(r"([A-Z_][A-Z0-9_]*)?", self.key_variable):
            raise ValueError("key_variable must be the name of an environment variable, not the key itself")
        return self

    @property
    def endpoint(self) -> str:
        parts = urlsplit(self.url)
        return parts._replace(path=parts.path.rstrip("/").removesuffix(_PATH) + _PATH).geturl()

    def headers(self) -> dict[str, str]:
        if not self.key_variable:
            return {}
        key = os.environ.get(self.key_variable, "").strip()
        if not re.fullmatch(r"[!-~]+", key):
            raise ConfigurationError(f"The environment variable {self.key_variable} holds no key.")
        is_azure = bool(urlsplit(self.url).query)  # whose versioned API reads a key from a header of its own
        return {"Authorization": f"Bearer {key}"} | ({"api-key": key} if is_azure else {})


def parse_providers(settings: Iterable[str]) -> dict[str, Provider]:
    """From NAME.FIELD=VALUE settings."""
    fields: dict[str, dict[str, str]] = {}
    for number, setting in enumerate(settings, 1):
        if not (match := re.fullmatch(r"([\w-]+)\.(\w+)=(.*)", setting)):
            raise ConfigurationError(f"Item {number} is not of the form NAME.FIELD=VALUE.")
        if match[2] not in Provider.model_fields:
            raise ConfigurationError(f"A provider has no '{match[2]}'. It has: {', '.join(Provider.model_fields)}.")
        fields.setdefault(match[1], {})[match[2]] = match[3]
    return {name: validated(Provider, values, name) for name, values in fields.items()}


@dataclass(frozen=True)
class Providers:
    defined: Mapping[str, Provider] = field(default_factory=dict)
    local_only: bool = False
    waiting_room: WaitingRoom | None = None  # without one, any number may wait

    @property
    def offered(self) -> dict[str, Provider]:
        return {name: provider for name, provider in self.defined.items() if provider.local or not self.local_only}

    def place_to_wait(self, name: str) -> AbstractContextManager[bool]:
        return self.waiting_room.place(name, shared=len(self.offered) > 1) if self.waiting_room else nullcontext(True)

    def get(self, name: str) -> Provider:
        if name in self.offered:
            return self.offered[name]
        if name in self.defined:
            raise ConfigurationError(f"The provider '{name}' is not marked local, and this site allows no other.")
        offered = ", ".join(self.offered) or "none; the operator defines them in ASKCOURSE_PROVIDERS"
        raise ConfigurationError(f"There is no provider called '{name}'. Offered: {offered}.")
