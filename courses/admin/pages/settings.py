"""A course's settings, as a form that is built from the options of its stages and of every installed component."""

import copy
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from pydantic import ValidationError
from pydantic_core import to_jsonable_python

from courses import components, words
from courses.admin.support.option_fields import field_for
from courses.admin.support.scoping import course_page, posted
from courses.admin.support.setting_changes import changes_of
from courses.admin.support.settings_labels import EVERYDAY, HELP, SECTIONS, option_label
from courses.models import Course
from courses.services.course import courses
from courses.services.index import build_queue
from courses.services.quality import ab_tests, calibrations, usual_values
from ragcore import ConfigurationError, Options
from ragcore.config.configuration import Configuration
from ragcore.config.stage_options import StageOptions
from ragcore.extension.component import Kind

FITTED = {"verdict.refit", "verdict.refit_for"}  # calibration's, and kept as they are


@dataclass
class OptionSet:
    """The options of one stage, or of one component."""

    prefix: str
    model: type[Options]
    values: Mapping[str, Any]  # those that are set
    component: str = ""
    fields: dict[str, forms.BoundField] = field(default_factory=dict)


@dataclass
class Section:
    key: str
    title: str
    about: str
    chooser: forms.BoundField | None = None
    sets: list[OptionSet] = field(default_factory=list)

    @property
    def is_open(self) -> bool:
        bound = [self.chooser, *(one for options in self.sets for one in options.fields.values())]
        return self.key in EVERYDAY or any(one is not None and one.errors for one in bound)


class SettingsForm(forms.Form):
    """Only what was changed on the page is applied, so a calibration that finished meanwhile is not undone."""

    def __init__(self, course: Course, data: Any = None) -> None:
        super().__init__(data, label_suffix="")
        self.layer: dict[str, Any] = copy.deepcopy(course.configuration)
        self._now, self._site = components.configuration_of(course), Configuration.of(components.site_layer())
        known = [*StageOptions.model_fields, *map(str, self._now.components)]
        sections = [self._section(key) for key in dict.fromkeys([*SECTIONS, *known]) if key in known]
        self.sections = [section for section in sections if section.chooser is not None or section.sets]

    def _section(self, key: str) -> Section:
        section = Section(key, *SECTIONS.get(key, (words.plain({}, key), "")))
        if key in StageOptions.model_fields:
            stage = getattr(self._now.stages, key)
            sets = [OptionSet(key, type(stage), stage.model_dump(mode="json"))]
        else:
            section.chooser, sets = self._chooser(Kind(key)), list(self._component_sets(Kind(key)))
        for options in sets:
            self._add_fields(options)
        section.sets = [options for options in sets if options.fields]
        return section

    def _chosen(self, kind: Kind) -> dict[str, Mapping[str, Any]]:
        return {choice.name: choice.options for choice in self._now.components[kind]}

    def _chooser(self, kind: Kind) -> forms.BoundField | None:
        if kind is Kind.PARSER:
            return None
        chosen, installed = list(self._chosen(kind)), [entry.name for entry in components.registry().components(kind)]
        choices = [(name, name if name in installed else f"{name} (not installed)") for name in [*installed, *chosen]]
        common: dict[str, Any] = {"label": "Use", "choices": list(dict(choices).items()), "show_hidden_initial": True}
        self.fields[kind.value] = (
            forms.MultipleChoiceField(initial=chosen, widget=forms.CheckboxSelectMultiple, **common)
            if kind is Kind.RETRIEVER
            else forms.ChoiceField(initial=chosen[0], **common)
        )
        return self[kind.value]

    def _component_sets(self, kind: Kind) -> Iterator[OptionSet]:
        for entry in components.registry().components(kind):
            values = self._chosen(kind).get(entry.name, {})
            yield OptionSet(f"{kind}.{entry.name}", entry.component.Options, values, entry.name)

    def _add_fields(self, options: OptionSet) -> None:
        for name, info in options.model.model_fields.items():
            path = f"{options.prefix}.{name}"
            default = None if info.is_required() else info.get_default(call_default_factory=True)
            made = field_for(
                info,
                label=option_label(path, info),
                help_text=HELP.get(path) or info.description or "",
                initial=to_jsonable_python(options.values.get(name, default), serialize_unknown=True),
                show_hidden_initial=True,
            )
            if path == "llm.provider" and made:
                made.widget = _provider_list(made.initial)
            if options.prefix == "messages" and made:
                made.widget = forms.Textarea({"rows": 5 if name == "support" else 2, "cols": 70})
            if made and path not in FITTED and not info.deprecated:
                self.fields[path] = made
                options.fields[name] = self[path]

    def clean(self) -> None:
        for section in self.sections:
            if section.key in StageOptions.model_fields:
                self._apply_stage(section.key, section.sets[0])
            elif section.key not in self.errors:
                self._apply_components(Kind(section.key), section)

    def _apply_stage(self, key: str, options: OptionSet) -> None:
        site = getattr(self._site.stages, key).model_dump(mode="json")
        own = {**self.layer.pop(key, {}), **self._changes(options)}
        if own := {name: value for name, value in own.items() if value != site[name] or f"{key}.{name}" in FITTED}:
            self.layer[key] = own

    def _apply_components(self, kind: Kind, section: Section) -> None:
        before, sets = self._chosen(kind), {options.component: options for options in section.sets}
        names = list(before)
        if section.chooser is None:
            names = list(dict.fromkeys([*before, *sets]))
        elif kind.value in self.changed_data:
            picked = self.cleaned_data[kind.value]
            names = picked if isinstance(picked, list) else [picked]
        after = {
            name: {**before.get(name, {}), **(self._changes(sets[name]) if name in sets else {})} for name in names
        }
        for unused in sets.keys() - after.keys():
            for bound in sets[unused].fields.values():
                self.errors.pop(bound.name, None)
        after = {name: values for name, values in after.items() if values or kind is not Kind.PARSER}
        if after != before:
            self.layer[kind.value] = [{"name": name, "options": values} for name, values in after.items()]

    def _changes(self, options: OptionSet) -> dict[str, Any]:
        """Checked by the options' own model, whose complaints go to the fields that they concern."""
        if any(bound.name in self.errors for bound in options.fields.values()):
            return {}
        edited = {name: bound for name, bound in options.fields.items() if bound.name in self.changed_data}
        changes = {name: self.cleaned_data[bound.name] for name, bound in edited.items()}
        try:
            checked = options.model.model_validate({**options.values, **changes}).model_dump(mode="json")
        except ValidationError as error:
            for problem in error.errors():
                named = options.fields.get(str(problem["loc"][0])) if problem["loc"] else None
                blamed = named if named is not None else next(iter((edited or options.fields).values()))
                self.add_error(blamed.name, _in_words(problem, options))
            return {}
        return {name: checked[name] for name in changes}


def _provider_list(chosen: str) -> forms.Select:
    names = dict.fromkeys(["", *components.providers().offered, chosen])
    return forms.Select(choices=[(name, name or "None") for name in names])


def _in_words(problem: Any, options: OptionSet) -> str:
    if problem["input"] is None or problem["type"] == "missing":
        return "This cannot be empty."
    text = problem["msg"].removeprefix("Value error, ").replace("Input should", "This should")
    if not problem["loc"]:  # a rule between options, which names them
        text = " ".join(f"“{options.fields[word].label}”" if word in options.fields else word for word in text.split())
    return f"{text[0].upper()}{text[1:].rstrip('.')}."


def view(request: HttpRequest, course: Course) -> HttpResponse:
    form, test, reset = SettingsForm(course, posted(request)), ab_tests.running(course), request.POST.get("reset")
    if reset or form.is_valid():
        try:
            if reset == "to-calibration":
                usual_values.reset_to_calibration(course)
            elif reset:
                usual_values.reset(course)
            else:
                courses.set_configuration(course, form.layer)
        except ConfigurationError as error:
            form.add_error(None, str(error))
        else:
            build_queue.request_if_needed(course)
            messages.success(request, "The settings are saved, and apply from the next question.")
            if test and not ab_tests.running(course):
                messages.warning(request, "That has ended the A/B test. All students get these settings.")
            return redirect("admin:courses_course_settings", course.pk)
    shown = {"calibrated": calibrations.in_force(course), "test": test, "changes": test and changes_of(test)}
    return course_page(request, course, "settings", "settings", form=form, **shown)
