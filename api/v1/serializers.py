"""The shapes of request bodies. What a question or a filter may hold is the pipeline's to say."""

from collections.abc import Mapping
from datetime import datetime
from typing import Any

from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from courses.services.course.typed_input import parse_recent_time
from courses.services.students.feedback import LONGEST_COMMENT
from ragcore import InvalidInput
from ragcore.stages.admit import LONGEST, MOST_RESULTS, SHORTEST

LARGEST_BATCH = 25


class Body(serializers.Serializer):
    """Refuses unknown fields: a misspelt "filters" that was passed over would give a wrong answer."""

    def to_internal_value(self, data: Any) -> Any:
        if not isinstance(data, Mapping):
            raise serializers.ValidationError({"body": ["It must be a JSON object."]})
        if unknown := [name for name in data if name not in self.fields]:
            message = f"There is no such field. There are: {', '.join(self.fields)}."
            raise serializers.ValidationError({name[:100]: [message] for name in unknown[:10]})
        # Many clients send null for what they leave out.
        given = {name: value for name, value in data.items() if value is not None or self.fields[name].allow_null}
        return super().to_internal_value(given)


def valid(shape: type[serializers.Serializer], data: object, **context: object) -> dict[str, Any]:
    body = shape(data=[] if data is None else data, context=context)
    body.is_valid(raise_exception=True)
    return body.validated_data


class Text(serializers.CharField):
    def to_internal_value(self, data: Any) -> str:
        if not isinstance(data, str):
            raise serializers.ValidationError("It must be text.")
        return super().to_internal_value(data)


class Moment(Text):
    def run_validation(self, data: Any = serializers.empty) -> datetime | None:
        if (text := super().run_validation(data)) is None:
            return None
        try:
            return parse_recent_time(text, self.context["zone"])
        except InvalidInput as error:
            raise serializers.ValidationError(str(error)) from None


class Flag(serializers.BooleanField):
    def to_internal_value(self, data: Any) -> bool:
        if not isinstance(data, bool):
            raise serializers.ValidationError("It must be true or false.")
        return data


class Whole(serializers.IntegerField):
    def to_internal_value(self, data: Any) -> int:
        if isinstance(data, str):
            raise serializers.ValidationError("It must be a number, with no quotation marks.")
        return super().to_internal_value(data)


@extend_schema_field({"type": ["string", "integer"], "maxLength": 255})
class OwnId(serializers.CharField):
    """The caller's id for something. 42 is "42"."""

    def __init__(self, **options: Any) -> None:
        super().__init__(max_length=255, **options)

    def to_internal_value(self, data: Any) -> str:
        if isinstance(data, float):
            raise serializers.ValidationError("It must be text or a whole number.")
        return super().to_internal_value(data)


@extend_schema_field({"type": "object", "additionalProperties": True})
class JsonObject(serializers.JSONField):
    def to_internal_value(self, data: Any) -> Any:
        if not isinstance(data, dict):
            raise serializers.ValidationError('It must be an object, such as {"week": 3}.')
        return data


class _Asking(Body):
    question = Text(help_text=f"{SHORTEST} to {LONGEST:,} characters.")
    filters = JsonObject(default=None, help_text="On the materials' metadata.")


class QuestionBody(_Asking):
    user = OwnId(default="", allow_blank=True, help_text="Your id for the student. Only a pseudonym of it is kept.")
    conversation = OwnId(default="", allow_blank=True, help_text="Any id. Follow-ups are read in its light.")


class AskBody(QuestionBody):
    stream = Flag(default=False, help_text="Gives events, as `ask/stream/` does. A generated client needs that route.")


class BatchBody(Body):
    questions = serializers.ListField(child=QuestionBody(), min_length=1)

    def to_internal_value(self, data: Any) -> Any:
        questions = data.get("questions") if isinstance(data, Mapping) else None
        if isinstance(questions, list) and len(questions) > LARGEST_BATCH:  # before each of them is looked at
            raise serializers.ValidationError({"questions": [f"A batch holds at most {LARGEST_BATCH}."]})
        return super().to_internal_value(data)


class SearchBody(_Asking):
    limit = Whole(default=5, min_value=1, max_value=MOST_RESULTS)


class FeedbackBody(Body):
    correct = Flag(required=False, help_text="The student's thumb, up or down.")
    rating = Whole(required=False, min_value=1, max_value=5)
    comment = Text(required=False, allow_blank=True, max_length=LONGEST_COMMENT)


class StudentBody(Body):
    user = OwnId(help_text="Your id for the student. An LTI learner's is ISSUER#SUB.")
