"""A material's file and those that it replaced: view, download, replace and restore."""

from collections import defaultdict
from pathlib import PurePosixPath
from typing import Any

from django.contrib import messages
from django.http import FileResponse, Http404, HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect
from django.views.decorators.http import require_POST

from courses.admin.support.scoping import ids, who
from courses.models import Material
from courses.services.index import build_queue
from courses.services.materials import edits, materials, upload_storage, versions
from courses.services.students import page_pictures
from ragcore import AskcourseError, Document, InvalidInput, ParseError, Unavailable
from ragcore.ingest.reading import document_from_json


def context(material: Material) -> dict[str, Any]:
    return {
        "restorable": versions.last_good(material),
        "earlier": versions.earlier(material),
        "kept_days": versions.KEPT.days,
        "suffix": PurePosixPath(material.name).suffix,
    }


def unclear_places(material: Material) -> list[dict[str, Any]]:
    """Each place whose layout the parser could not make out, with the text that was read there."""
    marked = material.versions.filter(pk=material.current_id or 0, document__has_key="unclear")
    if (stored := marked.values_list("document", flat=True).first()) is None:
        return []
    document, blocks = document_from_json(stored), defaultdict(list)
    for block in document.blocks:
        blocks[block.locator.page, block.locator.slide].append(block)
    return [
        {
            "name": str(place) or "Part of the file",
            "drawn_page": place.page if page_pictures.is_drawable(material) else None,
            "text": Document(tuple(blocks[place.page, place.slide])).text if place.page or place.slide else None,
        }
        for place in document.unclear
    ]


def picture_view(request: HttpRequest, material: Material, page: int) -> HttpResponse:
    version = get_object_or_404(material.versions.defer("document"), pk=material.current_id or 0)
    if not page_pictures.is_drawable(material) or page < 1:
        raise Http404
    try:
        return HttpResponse(page_pictures.picture_of(version, page), content_type="image/webp")
    except Unavailable as error:
        return HttpResponse(str(error), content_type="text/plain", status=503)
    except (ParseError, FileNotFoundError) as error:
        raise Http404 from error


def download_view(request: HttpRequest, material: Material, pk: int) -> HttpResponseBase:
    version = get_object_or_404(material.versions.defer("document"), pk__in=ids([str(pk)]))
    try:
        file = version.file.open("rb")
    except OSError as error:
        return _refused(request, material, f"The file cannot be opened ({error.strerror or error}).")
    name = PurePosixPath(material.name).name
    return FileResponse(file, as_attachment=True, filename=name, content_type="application/octet-stream")


@require_POST
def replace_view(request: HttpRequest, material: Material) -> HttpResponse:
    """Whatever the new file is called, the material keeps its name and its settings."""
    suffix = PurePosixPath(material.name).suffix
    try:
        if (upload := request.FILES.get("file")) is None:
            raise InvalidInput("Choose the new file.")
        if PurePosixPath(upload.name or "").suffix.lower() != suffix.lower():  # the name says how it is read
            raise InvalidInput(
                f"This is another kind of file than {material.name}. Upload it, and then remove this material."
            )
        with upload_storage.spooled(upload) as path:
            settings = materials.MaterialSettings(by=who(request))
            change = materials.put_material(material.course, material.name, path, settings)
    except AskcourseError as error:
        return _refused(request, material, str(error))
    build_queue.request_if_needed(material.course)
    messages.success(request, f"The file {material.name} is {change}.")
    return redirect("admin:courses_course_materials", material.course_id)


@require_POST
def restore_view(request: HttpRequest, material: Material) -> HttpResponse:
    try:
        edits.restore(material, next(iter(ids(request.POST.getlist("version"))), None), who(request))
    except InvalidInput as error:
        return _refused(request, material, str(error))
    messages.success(request, f"The earlier {material.name} is restored.")
    return redirect("admin:courses_course_materials", material.course_id)


def _refused(request: HttpRequest, material: Material, cause: str) -> HttpResponse:
    messages.error(request, cause)
    return redirect("admin:courses_material_change", material.pk)
