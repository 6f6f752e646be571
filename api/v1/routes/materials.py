"""Materials, by our id or by the LMS's own. Every route needs a manage key, since hidden ones are among them."""

from typing import Any

from django.core.files.uploadedfile import UploadedFile
from django.db.models import QuerySet
from drf_spectacular.utils import OpenApiResponse, extend_schema, extend_schema_view
from rest_framework.exceptions import ValidationError
from rest_framework.parsers import BaseParser
from rest_framework.request import Request
from rest_framework.response import Response

from api.v1 import examples
from api.v1.parsers import BoundedMultiPartParser, FileTooLarge
from api.v1.routes.base import Route, found
from api.v1.routes.material_shapes import Archive, Material, MaterialChanges, MaterialFilter, NewUpload, Stored, Upload
from api.v1.serializers import valid
from courses import models
from courses.components import limits
from courses.services.index import build_queue
from courses.services.materials import edits, ingest, materials, upload_reports, upload_storage
from courses.services.materials.materials import Change, MaterialSettings, clean_name
from courses.services.materials.visibility import WithdrawnBeforeRelease
from ragcore import InvalidInput, SourceFile
from ragcore.ingest.archives import looks_like_archive

_TAGS = ["Materials"]
_FORM = "multipart/form-data"
_ADDED, _KNOWN = OpenApiResponse(Stored, "It is new."), OpenApiResponse(Stored, "It was there: see `change`.")


class _MaterialRoute(Route):
    def get_parsers(self) -> list[BaseParser]:
        uploads = getattr(self.request, "method", "") in ("POST", "PUT")
        return [BoundedMultiPartParser()] if uploads else super().get_parsers()

    @property
    def materials(self) -> QuerySet[models.Material]:
        return upload_reports.with_state(self.course.materials.exclude(current=None))

    def upload(self, shape: type[Upload] = Upload) -> dict[str, Any]:
        return valid(shape, self.request.data, zone=self.course.zone)

    def store(self, file: UploadedFile, name: str = "", external_id: str = "", **given: Any) -> Response:
        name, settings = clean_name(name or file.name or ""), MaterialSettings(**given, by=self.by)
        with upload_storage.spooled(file) as path:
            is_archive = looks_like_archive(SourceFile(path, name, limits=limits()))
            if is_archive and (external_id or self.request.method == "PUT"):
                raise InvalidInput("An archive holds many materials. POST it to materials/, with no external id.")
            if is_archive:
                return self._store_archive(file, settings)
            if path.stat().st_size > limits().file_bytes:
                raise FileTooLarge
            change = materials.put_material(self.course, name, path, settings, external_id=external_id)
        build_queue.request_if_needed(self.course)
        material: Any = found(self.materials.filter(name=name), "material")
        material.change = change
        return Response(Stored(material).data, status=201 if change is Change.ADDED else 200)

    def _store_archive(self, file: UploadedFile, settings: MaterialSettings) -> Response:
        if refused := ingest.take_uploads(self.course, [file], settings):
            raise InvalidInput(refused[0].reason or "Give the archive its own name.")
        archive = found(self.course.archives.filter(name=clean_name(file.name or "")), "archive")
        return Response(Archive(archive).data, status=202)


class Materials(_MaterialRoute):
    @extend_schema(
        "listMaterials",
        summary="List materials, by name",
        tags=_TAGS,
        parameters=[MaterialFilter],
        responses=Material(many=True),
    )
    def get(self, request: Request, code: str) -> Response:
        return self.paged(self.materials.order_by("name"), Material, MaterialFilter)

    @extend_schema(
        "uploadMaterial",
        summary="Upload a file or an archive",
        description="The same name replaces. The file is read in the background: poll the material's `state`. "
        "A ZIP or a course export gets 202, and its settings go to every file in it.",
        tags=_TAGS,
        request={_FORM: NewUpload},
        responses={201: _ADDED, 200: _KNOWN, 202: OpenApiResponse(Archive, "An archive, to be unpacked.")},
    )
    def post(self, request: Request, code: str) -> Response:
        return self.store(**self.upload(NewUpload))


class _OneMaterial(_MaterialRoute):
    @property
    def meant(self) -> QuerySet[models.Material]:
        if "id" in self.kwargs:
            return self.materials.filter(pk=int(self.kwargs["id"]))
        return self.materials.filter(external_id=self.external_id)

    @property
    def external_id(self) -> str:
        if not (external_id := clean_name(self.kwargs["external_id"])):  # it would match all that have none
            raise InvalidInput("The external id is empty.")
        return external_id

    @extend_schema(tags=_TAGS, responses=Material)
    def get(self, request: Request, **address: str) -> Response:
        return Response(Material(found(self.meant, "material")).data)

    @extend_schema(
        description="With no new file. Visibility, title and metadata take effect at once.",
        tags=_TAGS,
        request=MaterialChanges,
        responses=Material,
        examples=examples.MATERIAL_CHANGES,
    )
    def patch(self, request: Request, **address: str) -> Response:
        changes = valid(MaterialChanges, request.data, zone=self.course.zone)
        if "title" in changes:
            changes["title"] = clean_name(changes["title"])
        try:
            edits.edit(found(self.meant, "material"), changes, self.by, over_source=True)
        except WithdrawnBeforeRelease:
            raise ValidationError({"withdraw_at": ["The withdrawal time must be after the release time."]}) from None
        return self.get(request)

    @extend_schema(tags=_TAGS, responses={204: OpenApiResponse(description="It is no longer cited, from now.")})
    def delete(self, request: Request, **address: str) -> Response:
        edits.remove(found(self.meant, "material"))
        return Response(status=204)


@extend_schema_view(
    get=extend_schema("getMaterial", summary="Get a material and its state"),
    patch=extend_schema("changeMaterial", summary="Change a material's settings"),
    delete=extend_schema("deleteMaterial", summary="Delete a material"),
)
class MaterialById(_OneMaterial):
    @extend_schema(
        "replaceMaterial",
        summary="Replace a material's file",
        description="It keeps its name. The old text is no longer cited, from now; staff can restore it for 30 days.",
        tags=_TAGS,
        request={_FORM: Upload},
        responses=Stored,
    )
    def put(self, request: Request, **address: str) -> Response:
        material, upload = found(self.meant, "material"), self.upload()
        if clean_name(upload.pop("name", material.name)) != material.name:
            raise InvalidInput("Only a material that is put by its external id can change its name.")
        return self.store(name=material.name, **upload)


@extend_schema_view(
    get=extend_schema("getExternalMaterial", summary="Get a material by the LMS's id"),
    patch=extend_schema("changeExternalMaterial", summary="Change a material's settings by the LMS's id"),
    delete=extend_schema("deleteExternalMaterial", summary="Delete a material by the LMS's id"),
)
class MaterialByExternalId(_OneMaterial):
    @extend_schema(
        "putExternalMaterial",
        summary="Put a material by the LMS's id",
        description="Adds, replaces or renames it. The same again is `unchanged`: no build, and the cache stays.",
        tags=_TAGS,
        request={_FORM: Upload},
        responses={201: _ADDED, 200: _KNOWN},
    )
    def put(self, request: Request, **address: str) -> Response:
        return self.store(external_id=self.external_id, **self.upload())


class OneArchive(Route):
    @extend_schema("getArchive", summary="Poll an uploaded archive", tags=_TAGS, responses=Archive)
    def get(self, request: Request, code: str, id: str) -> Response:
        return Response(Archive(found(self.course.archives.filter(pk=int(id)), "archive")).data)
