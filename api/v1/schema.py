"""What the OpenAPI schema says of every route alike: the key, the errors and the parts of the address."""

from typing import Any

from drf_spectacular.extensions import OpenApiAuthenticationExtension
from drf_spectacular.openapi import AutoSchema
from drf_spectacular.plumbing import append_meta

from api.v1.serializers import Body
from api.v1.shapes import Problem

_ERRORS = {
    400: "The request is wrong. `detail` says how.",
    401: "The key is missing, wrong or revoked.",
    403: "This needs a manage key.",
    404: "There is no such thing, or it is outside the key's scope.",
    409: "A course with this code exists, or an approved answer to this question.",
    411: "The body came without a Content-Length.",
    413: "The body is too large.",
    415: "The body has another media type than this route takes.",
    429: "A student's or the key's limit is used up.",
    503: "The server is busy, or a part of it is out of order.",
}
_RETRY_AFTER = {"description": "Seconds to wait.", "required": True, "schema": {"type": "integer"}}
_PARTS = {
    "code": ("The course's code, in any letter case.", {"type": "string", "minLength": 1}, "CS101"),
    "external_id": ("The LMS's own id for the material.", {"type": "string", "minLength": 1}, "file-8841"),
    "id": ("Its `id`.", {"type": "integer", "minimum": 0}, 1),
}
_UUID = ("Its `id`.", {"type": "string", "format": "uuid"}, "6f1c2b9e-5d0a-4c57-9a43-0b8f6f0e7d21")


class BearerKey(OpenApiAuthenticationExtension):
    target_class = "api.v1.authentication.KeyAuthentication"
    name = "key"

    def get_security_definition(self, auto_schema: AutoSchema) -> dict[str, str]:
        return {"type": "http", "scheme": "bearer", "description": "Made in the admin, or by `askcourse apikey`."}


class RouteSchema(AutoSchema):
    def get_operation(self, *args: Any, **kwargs: Any) -> Any:
        if operation := super().get_operation(*args, **kwargs):
            operation["responses"] |= {str(status): self._error(status) for status in _ERRORS if self._gives(status)}
            operation["parameters"] = [self._described(parameter) for parameter in operation.get("parameters", [])]
            needs = "Needs a manage key." if self._gives(403) else "Any key of the course may do this."
            operation["description"] = f"{operation.get('description', '')}\n\n{needs}".strip()
        return operation

    def _described(self, parameter: dict[str, Any]) -> dict[str, Any]:
        if parameter["in"] != "path":
            return parameter
        is_uuid = parameter["name"] == "id" and getattr(self.view, "id_is_uuid", False)
        description, schema, example = _UUID if is_uuid else _PARTS[parameter["name"]]
        return parameter | {"description": description, "schema": schema, "example": example}

    def _gives(self, status: int) -> bool:
        if status in (411, 413, 415):
            return self.method in ("POST", "PUT", "PATCH")
        if status == 409:
            return self.get_operation_id() in ("createCourse", "createApprovedAnswer", "changeApprovedAnswer")
        return status != 403 or getattr(self.view, "needs_manage", False)

    def _error(self, status: int) -> dict[str, Any]:
        content = {"application/problem+json": {"schema": self.resolve_serializer(Problem(), "response").ref}}
        headers = {"headers": {"Retry-After": _RETRY_AFTER}} if status in (429, 503) else {}
        return {"description": _ERRORS[status], "content": content, **headers}

    def _map_basic_serializer(self, serializer: Any, direction: Any) -> Any:
        """A body takes no unknown field, and takes null for a field that may be left out."""
        schema = super()._map_basic_serializer(serializer, direction)
        if isinstance(serializer, Body):
            schema["additionalProperties"] = False
            if not type(serializer).__doc__:
                schema.pop("description", None)  # Body's own is meant for us
            for name, field in serializer.fields.items():
                if not field.required and not field.allow_null and "file" not in serializer.fields:
                    schema["properties"][name] = append_meta(schema["properties"][name], {"nullable": True})
        return schema
