"""Materials and archives as they are sent and shown."""

import json
from typing import Any

from django.db.models import QuerySet
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from api.v1.list_filters import ListFilter, having
from api.v1.serializers import Body, Flag, JsonObject, Moment, Text
from courses import access, models
from courses.models.materials import EXTERNAL_ID_LENGTH, NAME_LENGTH, TITLE_LENGTH
from courses.services.materials import lookalikes, upload_reports
from courses.services.materials.materials import Change
from courses.services.students.addresses import checked_address
from ragcore import InvalidInput
from ragcore.index.filters import compile_filter
from ragcore.text.cleaning import clean_text

LONGEST_METADATA = 10_000
_WHEN = "ISO 8601; with no offset it is in the course's time zone."
_ADDRESS = "Its own address: a page, or the recording that its captions belong to."
_ISSUED = "When its file was issued. Where materials differ, the later comes first."
_OVERRIDE = "`released` or `hidden` while the dates are set aside by hand, and else empty. No date lifts `hidden`."


class Address(Text):
    def to_internal_value(self, data: Any) -> Any:
        try:
            return checked_address(super().to_internal_value(data))
        except InvalidInput as error:
            raise serializers.ValidationError(str(error)) from None


class Metadata(JsonObject):
    def to_internal_value(self, data: Any) -> Any:
        metadata = super().to_internal_value(data)
        for key, value in metadata.items():
            items = value if isinstance(value, list) else [value]
            if not all(isinstance(item, str | int | float) for item in items):
                raise serializers.ValidationError("A value is text, a number, true or false, or a list of those.")
            if not key or any(isinstance(text, str) and clean_text(text) != text for text in [key, *items]):
                raise serializers.ValidationError("A key is empty, or some text holds control characters.")
            try:
                compile_filter({key: 0})
            except InvalidInput:
                raise serializers.ValidationError(f"'{key}' cannot be a key: filters give it a meaning.") from None
        try:
            if len(json.dumps(metadata, ensure_ascii=False, allow_nan=False)) > LONGEST_METADATA:
                raise serializers.ValidationError(f"It may have {LONGEST_METADATA:,} characters as JSON.")
        except ValueError:
            raise serializers.ValidationError("A number is too large.") from None
        return metadata


@extend_schema_field(OpenApiTypes.STR)
class MetadataText(Metadata):
    def to_internal_value(self, data: Any) -> Any:
        try:
            return super().to_internal_value(json.loads(data))
        except (ValueError, TypeError, RecursionError):
            raise serializers.ValidationError('It must be JSON, such as {"week": 3}.') from None


@extend_schema_field(OpenApiTypes.BINARY)
class File(serializers.FileField):
    """Bytes, where the schema would otherwise say an address."""


class MaterialChanges(Body):
    title = Text(required=False, allow_blank=True, max_length=TITLE_LENGTH)
    source_url = Address(required=False, allow_blank=True, help_text=_ADDRESS)
    issued_at = Moment(required=False, allow_null=True, help_text=f"{_ISSUED} {_WHEN} Null clears it.")
    metadata = Metadata(required=False, help_text="Replaces all of it.")
    staff_only = Flag(required=False)
    release_at = Moment(required=False, allow_null=True, help_text=f"{_WHEN} Null clears it.")
    withdraw_at = Moment(required=False, allow_null=True, help_text=f"{_WHEN} Null clears it.")
    override = serializers.ChoiceField(models.Material.Override.values, required=False, help_text=_OVERRIDE)
    include_notes = Flag(required=False)


class Upload(Body):
    """A setting that is left out or empty stays as the material has it."""

    file = File()
    name = Text(required=False, max_length=NAME_LENGTH, help_text="The file's own by default. It may have folders.")
    title = Text(required=False, max_length=TITLE_LENGTH, help_text="Shown in citations.")
    source_url = Address(required=False, help_text=_ADDRESS)
    issued_at = Moment(required=False, help_text=f"{_ISSUED} {_WHEN}")
    metadata = MetadataText(required=False, help_text='JSON such as {"week": 3}, added to what the material has.')
    staff_only = serializers.BooleanField(required=False, help_text="Never used to answer students.")
    release_at = Moment(required=False, help_text=f"Not used before this time. {_WHEN}")
    withdraw_at = Moment(required=False, help_text=f"Not used from this time. {_WHEN}")
    include_notes = serializers.BooleanField(required=False, help_text="Let students see the notes under slides.")

    def to_internal_value(self, data: Any) -> Any:
        if hasattr(data, "lists") and (repeated := [name for name, values in data.lists() if len(values) > 1]):
            raise serializers.ValidationError({repeated[0][:100]: ["Send one file a request, and each field once."]})
        return super().to_internal_value({name: value for name, value in data.items() if value != ""})

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        if "release_at" in attrs and "withdraw_at" in attrs and attrs["withdraw_at"] <= attrs["release_at"]:
            raise serializers.ValidationError({"withdraw_at": ["The withdrawal time must be after the release time."]})
        return attrs


class NewUpload(Upload):
    external_id = Text(required=False, max_length=EXTERNAL_ID_LENGTH, help_text="The LMS's own id for it.")


class Material(serializers.Serializer):
    id = serializers.IntegerField()
    external_id = serializers.CharField()
    name = serializers.CharField()
    title = serializers.CharField(help_text="If it is empty, citations show the file's own.")
    source_url = serializers.CharField(help_text=_ADDRESS)
    issued_at = serializers.DateTimeField(allow_null=True, help_text=_ISSUED)
    metadata = serializers.DictField()
    staff_only = serializers.BooleanField(source="is_staff_only")
    release_at = serializers.DateTimeField(source="opens_at", allow_null=True)
    withdraw_at = serializers.DateTimeField(source="closes_at", allow_null=True)
    override = serializers.ChoiceField(models.Material.Override.values, help_text=_OVERRIDE)
    include_notes = serializers.BooleanField()
    hidden_reason = serializers.SerializerMethodField(help_text="Why students may not see it now; empty if they may.")
    state = serializers.ChoiceField(
        models.MaterialVersion.State.values, source="current.state", help_text="Poll until it is ready or failed."
    )
    error = serializers.CharField(source="current.error", help_text="Why it could not be read.")
    warnings = serializers.SerializerMethodField()
    withheld = serializers.ListField(
        child=serializers.CharField(), source="current.withheld", help_text="What was left out, such as a hidden slide."
    )
    checksum = serializers.CharField(source="current.checksum", help_text="The file's SHA-256, in hexadecimal.")

    def get_hidden_reason(self, material: models.Material) -> str:
        return access.why_hidden(material)

    def get_warnings(self, material: models.Material) -> list[str]:
        return [*lookalikes.warnings(material), *upload_reports.open_warnings(material)]


class Stored(Material):
    change = serializers.ChoiceField(
        [change.value for change in Change], help_text="`updated` is the same file with another name or settings."
    )


class MaterialFilter(ListFilter):
    state = serializers.ChoiceField(models.MaterialVersion.State.values, source="current__state")
    name = Text(help_text="The whole name.")
    q = Text(source="name__icontains", help_text="Part of the name.")
    external_id = Text()
    visible = serializers.BooleanField(help_text="It is ready, and students may see it now.")

    def by_visible(self, rows: QuerySet[Any], visible: bool) -> QuerySet[Any]:
        return having(rows, access.visible_materials(access.STUDENT), visible)


class ReportLine(serializers.Serializer):
    name = serializers.CharField()
    result = serializers.CharField(help_text="taken, replaced, withheld, unchanged, waiting, skipped or failed.")
    notes = serializers.ListField(child=serializers.CharField())


class Archive(serializers.Serializer):
    id = serializers.IntegerField()
    name = serializers.CharField()
    unpacked_at = serializers.DateTimeField(allow_null=True, help_text="Null while it waits for a build.")
    report = serializers.SerializerMethodField(help_text="What became of its files.")

    @extend_schema_field(ReportLine(many=True))
    def get_report(self, archive: models.Archive) -> Any:
        return ReportLine(upload_reports.archive_report(archive), many=True).data
