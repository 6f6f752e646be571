"""Reads settings from the environment. A wrong value stops the program and names its variable."""

import importlib.util
import math
import os
import re
import shlex
import warnings
import zoneinfo
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar
from urllib.parse import urlsplit

from django.core.exceptions import ImproperlyConfigured

_Value = TypeVar("_Value")
MODEL_SETTINGS = ("revision", "max_tokens", "difference", "question_prompt", "passage_prompt")
MODEL_ROLES = ("embedder", "reranker", "entailment", "matcher")


def read(name: str, parse: Callable[[str], _Value], default: _Value) -> _Value:
    if not (text := os.environ.get(name, "").strip()):
        return default
    try:
        return parse(text)
    except ValueError as error:
        raise ImproperlyConfigured(f"{name} is not valid: {error}.") from None


def count(text: str) -> int:
    if not re.fullmatch(r"[0-9]+", text) or int(text) < 1:
        raise ValueError(f"'{text}' is not a whole number above zero")
    return int(text)


def count_up_to(most: int) -> Callable[[str], int]:
    def parse(text: str) -> int:
        if count(text) > most:
            raise ValueError(f"it can be {most} at most")
        return int(text)

    return parse


def flag(text: str) -> bool:
    if text.lower() not in ("true", "false", "1", "0"):
        raise ValueError(f"'{text}' is not true or false")
    return text.lower() in ("true", "1")


def price(text: str) -> float:
    with suppress(ValueError):
        if 0 <= float(text) < math.inf:
            return float(text)
    raise ValueError(f"'{text}' is not a number of dollars, such as 0.01")


def one_of(*choices: str) -> Callable[[str], str]:
    def parse(text: str) -> str:
        for choice in choices:
            if choice.lower() == text.lower():
                return choice
        raise ValueError(f"'{text}' is not one of {', '.join(choices)}")

    return parse


def device(text: str) -> str:
    return text if re.fullmatch(r"cuda:[0-9]+", text) else one_of("onnx", "cpu", "cuda", "mps")(text)


def items(text: str) -> list[str]:
    return text.replace(",", " ").split()


def address(text: str) -> str:
    parts = urlsplit(text)
    if parts.scheme not in ("http", "https") or not parts.hostname or parts.path.strip("/") or parts.query:
        raise ValueError(f"'{text}' is not an address with no path, such as https://ask.example.edu")
    try:
        has_port = parts.port != 0
    except ValueError:
        has_port = False
    if not has_port:
        raise ValueError(f"the port in '{text}' is not a number from 1 to 65535")
    return f"{parts.scheme}://{parts.netloc}"


def origins(text: str) -> list[str]:
    return [address(item).lower() for item in items(text)]


def time_zone(text: str) -> str:
    if text not in zoneinfo.available_timezones():
        raise ValueError(f"'{text}' is not a time zone such as Europe/Berlin")
    return text


def secret(text: str) -> str:
    if len(text) < 32:
        raise ValueError("it needs at least 32 characters")
    return text


def model_labels(text: str) -> dict[str, dict[str, str]]:
    labels: dict[str, dict[str, str]] = {}
    for item in shlex.split(text):
        if re.fullmatch(r"reader\.[\w-]+=.+", item):
            warnings.warn(f"'{item}' is deprecated and ignored: there is no reader model any more.", FutureWarning, 1)
            continue
        if setting := re.fullmatch(r"(\w+)\.([\w-]+)\.(\w+)=(.*)", item, re.DOTALL):
            role, label, name, value = setting.groups()
            if label not in labels.get(role, {}):
                raise ValueError(f"'{item}' must come after {role}.{label}=MODEL")
            if name not in MODEL_SETTINGS or (name.endswith("prompt") and role != "embedder"):
                raise ValueError(
                    f"'{item}' sets none of revision, max_tokens, difference and an embedder's two prompts"
                )
            labels[role][f"{label}.{name}"] = str(count(value)) if name == "max_tokens" else value
            continue
        match = re.fullmatch(r"(\w+)\.([\w-]+)=(.+)", item)
        if not match or match[1] not in MODEL_ROLES:
            raise ValueError(f"'{item}' is not ROLE.LABEL=MODEL, where ROLE is one of {', '.join(MODEL_ROLES)}")
        is_folder = match[3].startswith((".", "~", "/"))
        labels.setdefault(match[1], {})[match[2]] = str(folder(match[3])) if is_folder else match[3]
    return labels


def providers(text: str) -> dict[str, Any]:
    from ragcore import ConfigurationError
    from ragcore.llm.providers import parse_providers

    try:
        return parse_providers(shlex.split(text))
    except ConfigurationError as error:
        raise ValueError(str(error).removesuffix(".")) from None


def folder(text: str) -> Path:
    return Path(text).expanduser().resolve()


def hosts(text: str) -> list[str]:
    for item in items(text):
        if not re.fullmatch(r"[\w.:\[\]-]+", item):
            raise ValueError(f"'{item}' is not a host, such as lms.example.edu or 10.0.0.5:8080")
    return items(text.lower())


def folders_apart_from(home: Path) -> Callable[[str], list[Path]]:
    def parse(text: str) -> list[Path]:
        folders = [folder(item.strip()) for item in text.split(",") if item.strip()]
        for one in folders:
            if home.resolve().is_relative_to(one) or one.is_relative_to(home.resolve()):
                raise ValueError(f"'{one}' overlaps the data folder, whose secrets any course's staff could then read")
        return folders

    return parse


def oauth_keys(text: str) -> dict[str, tuple[str, str]]:
    keys = [re.fullmatch(r"([\w.:\[\]-]+)=([^:]+):(.+)", item) for item in items(text)]
    if not all(keys):
        raise ValueError("each key must be written as HOST=CLIENT_ID:SECRET")
    return {key[1].lower(): (key[2], key[3]) for key in keys if key}


def uploads(text: str) -> dict[str, Any]:
    """An entry of Django's STORAGES."""
    if "://" not in text:
        if not folder(text).is_dir():  # making it would hide a share that is not mounted
            raise ValueError(f"there is no folder '{text}'")
        return {"BACKEND": "django.core.files.storage.FileSystemStorage", "OPTIONS": {"location": folder(text)}}
    if not (match := re.fullmatch(r"s3://([\w.-]+)(/[^?#]*)?", text)):
        raise ValueError("it must be a folder, or s3://BUCKET/PREFIX")
    if not all(map(importlib.util.find_spec, ("storages", "boto3"))):
        raise ValueError('S3 needs `pip install ".[s3]"`')
    options = {"bucket_name": match[1], "location": (match[2] or "").strip("/")}
    return {"BACKEND": "courses.storage.bucket.Bucket", "OPTIONS": options}


def postgresql(text: str) -> dict[str, Any]:
    import environ

    if urlsplit(text).scheme not in ("postgres", "postgresql"):
        raise ValueError("it must start with postgresql://")
    if not importlib.util.find_spec("psycopg"):
        raise ValueError('PostgreSQL needs `pip install ".[postgresql]"`')
    database = environ.Env.db_url_config(text)
    # Without a limit, a server that is out of reach would hold every thread, and /healthz with them.
    return database | {"OPTIONS": {"connect_timeout": 5, **database.get("OPTIONS", {})}}


def prepare_home(home: Path) -> None:
    try:
        home.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise unusable(home, error) from None


def unusable(home: Path, error: OSError) -> ImproperlyConfigured:
    return ImproperlyConfigured(f"The data folder {home} cannot be used ({error.strerror}). Set ASKCOURSE_HOME.")
