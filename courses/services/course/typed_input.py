"""Times, metadata, filters and settings as people type them."""

import json
import re
from collections.abc import Iterable, Iterator, Mapping
from datetime import UTC, datetime, tzinfo
from typing import Any

from ragcore import InvalidInput
from ragcore.config.configuration import Layer
from ragcore.extension.component import Kind
from ragcore.text.cleaning import clean_text

YEARS = range(1970, 3000)
_FILTER_WORDS = {"and", "or", "not", "gt", "gte", "lt", "lte"}


def parse_time(text: str, zone: tzinfo) -> datetime:
    try:
        moment = datetime.fromisoformat(text.strip())
        return (moment if moment.tzinfo else moment.replace(tzinfo=zone)).astimezone(UTC)
    except (ValueError, OverflowError):
        raise InvalidInput(f"'{text}' is not a time in ISO 8601, such as 2027-03-01 or 2027-03-01T09:00.") from None


def parse_recent_time(text: str, zone: tzinfo) -> datetime:
    """One that can be shown in every time zone, and moved to a new term."""
    if (moment := parse_time(text, zone)).year not in YEARS:
        raise InvalidInput(f"The year must be from {YEARS[0]} to {YEARS[-1]}.")
    return moment


def parse_pairs(pairs: Iterable[str]) -> dict[str, Any]:
    """KEY=VALUE pairs. A key that is given more than once has a list of values."""
    values: dict[str, list[Any]] = {}
    for pair in pairs:
        key, _, value = (part.strip() for part in clean_text(pair).partition("="))
        if not key or not value:
            raise InvalidInput(f"'{pair}' is not of the form KEY=VALUE.")
        if key in _FILTER_WORDS:
            raise InvalidInput(f"'{key}' cannot be a key, because filters give that word a meaning.")
        values.setdefault(key, []).append(int(value) if re.fullmatch(r"0|[1-9][0-9]{0,8}", value) else value)
    return {key: items if len(items) > 1 else items[0] for key, items in values.items()}


def as_pairs(values: Mapping[str, Any]) -> list[str]:
    return [
        f"{key}={item}" for key, value in values.items() for item in (value if isinstance(value, list) else [value])
    ]


def as_settings(layer: Layer) -> Iterator[str]:
    """In the form that `configure` takes."""
    return (as_setting(name, value) for name, value in by_name(layer).items())


def as_setting(name: str, value: Any) -> str:
    if "." not in name and isinstance(value, list):  # a kind's components
        value = ",".join(map(str, value))
    return f"{name}={value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)}"


def by_name(layer: Layer) -> dict[str, Any]:
    """Each kind's components and each option's value, under the names that `configure` takes."""
    named: dict[str, Any] = {}
    for group, value in layer.items():
        if isinstance(value, Mapping):
            named |= _options(group, value)
            continue
        is_chosen = group != Kind.PARSER  # every parser is in use
        if is_chosen and value:
            named[str(group)] = [choice["name"] for choice in value]
        for choice in value:
            owner = group if is_chosen and len(value) == 1 else f"{group}.{choice['name']}"
            named |= _options(owner, choice["options"])
    return named


def _options(owner: str, options: Mapping[str, Any]) -> dict[str, Any]:
    return {f"{owner}.{name}": value for name, value in options.items()}
