"""Proposed settings in the words of the settings form, each with its old and new value."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from pydantic.fields import FieldInfo

from courses import components
from courses.admin.support.settings_labels import option_label, section_title
from courses.models import Evaluation, SplitTest
from ragcore import Options
from ragcore.config.stage_options import StageOptions
from ragcore.extension.component import Kind


@dataclass(frozen=True)
class Change:
    name: str
    old: str  # empty if it was not recorded
    new: str


def changes_of(run: Evaluation | SplitTest) -> list[Change]:
    found: list[Change] = []
    for group, new in run.changes.items():
        if isinstance(new, Mapping):
            model = type(getattr(StageOptions(), group))
            found += _options(group, group, model.model_fields, run.before.get(group, {}), new)
        else:
            found += _components(Kind(group), run.before.get(group, []), new)
    return found


def _components(kind: Kind, old: Sequence[Mapping[str, Any]], new: Sequence[Mapping[str, Any]]) -> Iterator[Change]:
    before, after = ({choice["name"]: choice["options"] for choice in choices} for choices in (old, new))
    if list(before) != list(after):
        yield Change(section_title(kind), ", ".join(before), ", ".join(after))
    installed = {entry.name: entry.component.Options for entry in components.registry().components(kind)}
    for name, options in after.items():
        model = installed.get(name, Options)
        usual = before[name] if name in before else model.model_construct().model_dump(mode="json")
        own = {option: value for option, value in options.items() if value != usual.get(option)}
        yield from _options(kind, f"{kind}.{name}", model.model_fields, before.get(name, {}), own)


def _options(
    group: str, prefix: str, fields: Mapping[str, FieldInfo], old: Mapping[str, Any], new: Mapping[str, Any]
) -> Iterator[Change]:
    for name, value in new.items():
        label = option_label(f"{prefix}.{name}", fields.get(name))
        yield Change(f"{label} ({section_title(group)})", _shown(old[name]) if name in old else "", _shown(value))


def _shown(value: Any) -> str:
    if isinstance(value, bool):
        return "on" if value else "off"
    if isinstance(value, Mapping):
        value = [f"{key}={item}" for key, item in value.items()]
    if isinstance(value, list):
        value = "; ".join(map(str, value))
    return "none" if value in ("", None) else str(value).removesuffix(".0")
