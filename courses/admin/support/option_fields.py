"""A form field for each option that a component or stage declares."""

import enum
import types
import typing
from collections.abc import Iterable, Mapping
from typing import Any

from django import forms
from pydantic.fields import FieldInfo

from courses.admin.support.fields import LinesField

_SCALARS = (str, int, float)


class PairsField(LinesField):
    def prepare_value(self, value: Any) -> Any:
        pairs = [f"{key}={item}" for key, item in value.items()] if isinstance(value, Mapping) else value
        return super().prepare_value(pairs)

    def clean(self, value: Any) -> dict[str, str]:
        pairs = [line.partition("=") for line in super().clean(value)]
        if not all(equals for _, equals, _ in pairs):
            raise forms.ValidationError("Write each line as name=value.")
        return {key.strip(): item.strip() for key, _, item in pairs}


def field_for(info: FieldInfo, **common: Any) -> forms.Field | None:
    """None for a shape that no plain field can hold. Such an option keeps its value, and is set by `configure`."""
    annotation, optional = _without_none(info.annotation)
    origin, arguments = typing.get_origin(annotation), typing.get_args(annotation)
    common["required"] = False  # the options' own model says what may be empty
    if annotation is bool:
        return forms.NullBooleanField(**common) if optional else forms.BooleanField(**common)
    if origin is typing.Literal:
        return _choice(arguments, optional, common)
    if isinstance(annotation, type) and issubclass(annotation, enum.Enum):
        return _choice([member.value for member in annotation], optional, common)
    if annotation in (int, float):
        number = forms.IntegerField if annotation is int else forms.FloatField
        return number(min_value=_bound(info, "ge"), max_value=_bound(info, "le"), **common)
    if annotation is str:
        return forms.CharField(empty_value=None if optional else "", **common)
    if origin in (tuple, list, set, frozenset) and all(item in (*_SCALARS, ...) for item in arguments):
        return LinesField(**_hinted(common, "One on each line."))
    if origin in (dict, Mapping) and all(item in _SCALARS for item in arguments):
        return PairsField(**_hinted(common, "One name=value on each line."))
    return None


def _without_none(annotation: Any) -> tuple[Any, bool]:
    arguments = typing.get_args(annotation)
    if typing.get_origin(annotation) in (typing.Union, types.UnionType) and types.NoneType in arguments:
        rest = [argument for argument in arguments if argument is not types.NoneType]
        return rest[0] if len(rest) == 1 else annotation, True
    return annotation, False


def _choice(values: Iterable[Any], optional: bool, common: dict[str, Any]) -> forms.Field:
    by_text = {str(value): value for value in values}
    choices = [("", "Not set")] * optional + [(text, text) for text in by_text]
    return forms.TypedChoiceField(choices=choices, coerce=lambda text: by_text[str(text)], empty_value=None, **common)


def _bound(info: FieldInfo, name: str) -> Any:
    return next((getattr(rule, name) for rule in info.metadata if hasattr(rule, name)), None)


def _hinted(common: dict[str, Any], hint: str) -> dict[str, Any]:
    return common | {"help_text": f"{common['help_text']} {hint}".strip()}
