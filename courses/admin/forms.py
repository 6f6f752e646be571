import zoneinfo
from datetime import date
from typing import Any

from django import forms
from django.core.files.uploadedfile import UploadedFile
from django.core.validators import MaxValueValidator, MinValueValidator
from django.utils.choices import CallableChoiceIterator

from courses.models import Course, Material
from courses.services.materials import MaterialSettings
from courses.services.values import as_pairs, parse_pairs
from courses.templatetags.askcourse import one_line
from ragcore import InvalidInput
from ragcore.stages.admit import LONGEST


class MomentField(forms.DateTimeField):
    """Read and shown in the active time zone, which the view sets to the course's."""

    widget = forms.DateTimeInput({"type": "datetime-local"}, format="%Y-%m-%dT%H:%M")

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
        return (self.prepare_value(initial) or "").splitlines() != (data or "").splitlines()


class FilesInput(forms.FileInput):
    allow_multiple_selected = True


class FilesField(forms.FileField):
    widget = FilesInput

    def clean(self, data: Any, initial: Any = None) -> list[UploadedFile]:
        clean_one = super().clean
        return [clean_one(file) for file in data or [None]]


def _time_zones() -> list[tuple[str, str]]:
    return [(name, name) for name in sorted(zoneinfo.available_timezones() - {"localtime", "Factory"})]


class CourseForm(forms.ModelForm):
    class Meta:
        model = Course
        fields = ["code", "title", "language", "time_zone"]
        widgets = {"time_zone": forms.Select(choices=CallableChoiceIterator(_time_zones))}


class MaterialForm(forms.ModelForm):
    metadata = MetadataField()

    class Meta:
        model = Material
        fields = ["title", "staff_only", "release_at", "withdraw_at", "include_notes", "metadata"]
        field_classes = {"release_at": MomentField, "withdraw_at": MomentField}


class UploadForm(forms.Form):
    files = FilesField(  # type: ignore[assignment]
        allow_empty_file=True,  # it fails on its own, and the others go in
        help_text="Choose as many as you like: documents, slides, sheets, a ZIP, or a Canvas or Moodle export. "
        "A file replaces the material of the same name.",
    )
    staff_only = forms.BooleanField(required=False, help_text="Never use these files to answer students.")
    release_at = MomentField(label="Release time", required=False, help_text="Keep them from students until then.")
    include_notes = forms.BooleanField(
        label="Include speaker notes", required=False, help_text="Let students see the notes under slides."
    )
    metadata = MetadataField()

    def settings(self) -> MaterialSettings:
        """A box that is left empty keeps what a replaced material had."""
        given = self.cleaned_data
        return MaterialSettings(
            metadata=given["metadata"],
            staff_only=given["staff_only"] or None,
            release_at=given["release_at"],
            include_notes=given["include_notes"] or None,
        )


class QuestionForm(forms.Form):
    question = forms.CharField(
        max_length=LONGEST,
        widget=forms.TextInput(
            {"autofocus": True, "class": "question", "dir": "auto", "aria-label": "Question", "placeholder": "Question"}
        ),
    )
    at = MomentField(label="As a student on", required=False)
    as_staff = forms.BooleanField(label="As staff, with hidden materials too", required=False)
    use_cache = forms.BooleanField(label="Reuse a saved answer", required=False)

    def clean(self) -> None:
        if self.cleaned_data.get("at") and self.cleaned_data.get("as_staff"):
            raise forms.ValidationError("Staff see everything on any date. Clear the date, or the box “As staff”.")


class KeyForm(forms.Form):
    name = forms.CharField(max_length=100, help_text="Says whose key it is.")
    courses = forms.ModelMultipleChoiceField(Course.objects.all(), widget=forms.CheckboxSelectMultiple)
    manage = forms.BooleanField(label="May manage", required=False, help_text="The key may change its courses too.")
