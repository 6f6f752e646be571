"""Forms and fields that several pages share."""

from datetime import date
from typing import Any

from django import forms
from django.core.files.uploadedfile import UploadedFile
from django.core.validators import MaxValueValidator, MinValueValidator

from courses.services.course.typed_input import as_pairs, parse_pairs
from courses.templatetags.askcourse import one_line
from ragcore import InvalidInput


class ChangesOnlyForm(forms.ModelForm):
    """Writes only what its user changed, so that a form which was left open undoes nothing that others did."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        for field in self.fields.values():
            field.show_hidden_initial = True

    def clean(self) -> dict[str, Any]:
        super().clean()
        is_new = self.instance._state.adding
        return {name: value for name, value in self.cleaned_data.items() if is_new or name in self.changed_data}


class HiddenMoment(forms.DateTimeInput):
    """To the minute like the visible one, or seconds that it cannot show would count as a change."""

    input_type = "hidden"

    def __init__(self) -> None:
        super().__init__(format="%Y-%m-%dT%H:%M")


class MomentField(forms.DateTimeField):
    """Read and shown in the active time zone, which the view sets to the course's."""

    widget = forms.DateTimeInput({"type": "datetime-local"}, format="%Y-%m-%dT%H:%M")
    hidden_widget = HiddenMoment

    def validate(self, value: Any) -> None:
        super().validate(value)
        if value:
            DayField().run_validators(value.date())


class DayField(forms.DateField):
    widget = forms.DateInput({"type": "date"}, format="%Y-%m-%d")
    default_validators = [
        MinValueValidator(date(1970, 1, 1), "Give a year from 1970 on."),
        MaxValueValidator(date(2999, 12, 31), "Give a year before 3000."),
    ]


class LinesField(forms.CharField):
    """A list, with one item on each line."""

    widget = forms.Textarea({"rows": 3, "cols": 40, "dir": "auto"})

    def prepare_value(self, value: Any) -> Any:
        return "\n".join(map(one_line, value)) if isinstance(value, list | tuple) else value

    def to_python(self, value: Any) -> Any:
        return [line.strip() for line in (self.prepare_value(value) or "").splitlines() if line.strip()]

    def run_validators(self, value: Any) -> None:
        super().run_validators("".join(value))

    def has_changed(self, initial: Any, data: Any) -> bool:
        return self.to_python(initial) != self.to_python(data)


class MetadataField(forms.CharField):
    widget = forms.Textarea({"rows": 3, "cols": 40})

    def __init__(self) -> None:
        super().__init__(required=False, help_text="One on each line, such as week=3. Questions can be filtered by it.")

    def prepare_value(self, value: Any) -> Any:
        return "\n".join(as_pairs(value)) if isinstance(value, dict) else value

    def clean(self, value: Any) -> dict[str, Any]:
        try:
            return parse_pairs(line for line in super().clean(value).splitlines() if line.strip())
        except InvalidInput as error:
            raise forms.ValidationError(str(error)) from None

    def has_changed(self, initial: Any, data: Any) -> bool:
        return (self.prepare_value(initial) or "").strip().splitlines() != (data or "").strip().splitlines()


class FilesInput(forms.FileInput):
    allow_multiple_selected = True


class FilesField(forms.FileField):
    widget = FilesInput

    def clean(self, data: Any, initial: Any = None) -> list[UploadedFile]:
        clean_one = super().clean
        return [clean_one(file) for file in data or [None]]
