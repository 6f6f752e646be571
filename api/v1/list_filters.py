"""The query parameters of a list. One that is unknown, empty, repeated or wrong is an error, never passed over."""

from typing import Any

from django.db.models import QuerySet
from rest_framework import serializers

from api.v1.serializers import Body, Moment

_WHEN = "ISO 8601; with no offset it is in the course's time zone."
_PAGING = ("page", "page_size")


class ListFilter(Body):
    """A field's `source` is its lookup, unless there is a method `by_<source>` that narrows the rows."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        for field in self.fields.values():
            field.required = False

    def to_internal_value(self, data: Any) -> Any:
        if repeated := [name for name, values in data.lists() if len(values) > 1]:
            raise serializers.ValidationError({repeated[0][:100]: ["Give each parameter once."]})
        if not (size := data.get("page_size", "1")).isdecimal() or not size.strip("0"):
            raise serializers.ValidationError({"page_size": ["It must be a whole number from 1."]})
        return super().to_internal_value({name: value for name, value in data.items() if name not in _PAGING})

    def narrow(self, rows: QuerySet[Any]) -> QuerySet[Any]:
        self.is_valid(raise_exception=True)
        for lookup, value in self.validated_data.items():
            method = getattr(self, f"by_{lookup}", None)
            rows = method(rows, value) if method else rows.filter(**{lookup: value})
        return rows


class CreatedFilter(ListFilter):
    start = Moment(source="created_at__gte", help_text=f"From this time. {_WHEN}")
    end = Moment(source="created_at__lt", help_text=f"Up to, but not including, this time. {_WHEN}")


def having(rows: QuerySet[Any], among: QuerySet[Any], wanted: bool) -> QuerySet[Any]:
    """Those of the rows that are among the others, or those that are not."""
    return (rows.filter if wanted else rows.exclude)(pk__in=among.values("pk"))
