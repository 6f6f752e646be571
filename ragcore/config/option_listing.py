"""Options in words, for the docs, the admin and the command line."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from pydantic.fields import FieldInfo

from ragcore.extension.component import Options

_TYPES = {"boolean": "true or false", "integer": "whole number", "string": "text", "array": "list", "object": "JSON"}
_BOUNDS = {"minimum": "from", "exclusiveMinimum": "above", "maximum": "up to", "exclusiveMaximum": "under"}


@dataclass(frozen=True)
class OptionLine:
    name: str
    default: Any  # as JSON holds it
    values: str
    description: str

    @property
    def shown_default(self) -> str:
        return self.default if self.default and isinstance(self.default, str) else json.dumps(self.default)


def option_lines(model: type[Options]) -> list[OptionLine]:
    defaults = model().model_dump(mode="json", fallback=repr)
    try:
        schema = model.model_json_schema(by_alias=False)
    except Exception:  # a plugin may use a type that JSON Schema cannot describe
        schema = {}
    described = schema.get("properties", {})
    return [
        OptionLine(name, defaults.get(name), _values(described.get(name, {}), schema), _meaning(field))
        for name, field in model.model_fields.items()
    ]


def _meaning(field: FieldInfo) -> str:
    return f"Deprecated, and ignored. {field.deprecation_message}" if field.deprecated else field.description or ""


def _values(option: Mapping[str, Any], schema: Mapping[str, Any]) -> str:
    if reference := option.get("$ref"):
        option = schema["$defs"][reference.rpartition("/")[2]]
    if choices := option.get("anyOf"):
        return ", or ".join(_values(choice, schema) for choice in choices)
    if choices := option.get("enum"):
        return ", ".join(map(str, choices))
    kind = option.get("type", "")
    bounds = [f"{word} {option[key]:,}" for key, word in _BOUNDS.items() if key in option]
    return " ".join([_TYPES.get(kind, kind), *bounds])
