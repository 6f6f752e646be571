"""The shapes of request bodies. What a question or a filter may hold is the pipeline's to say."""

from collections.abc import Mapping
from typing import Any

from rest_framework import serializers


class Body(serializers.Serializer):
    """Refuses unknown fields: a misspelt "filters" that was passed over would give a wrong answer."""

    def to_internal_value(self, data: Any) -> Any:
        if not isinstance(data, Mapping):
            raise serializers.ValidationError({"body": ["It must be a JSON object."]})
        if unknown := [name for name in data if name not in self.fields]:
            message = f"There is no such field. There are: {', '.join(self.fields)}."
            raise serializers.ValidationError({name[:100]: [message] for name in unknown[:10]})
        # Many clients send null for what they leave out.
        return super().to_internal_value({name: value for name, value in data.items() if value is not None})


class Text(serializers.CharField):
    def to_internal_value(self, data: Any) -> str:
        if not isinstance(data, str):
            raise serializers.ValidationError("It must be text.")
        return super().to_internal_value(data)


class QuestionBody(Body):
    question = Text()
    filters = serializers.JSONField(default=None)


class AskBody(QuestionBody):
    user = serializers.CharField(default="", allow_blank=True, max_length=255)
    conversation = serializers.CharField(default="", allow_blank=True, max_length=255)
    stream = serializers.BooleanField(default=False)


class SearchBody(QuestionBody):
    limit = serializers.IntegerField(default=5)
