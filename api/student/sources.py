"""The source behind a citation, and its original file. The signed address stands in for a login."""

from pathlib import PurePosixPath

from django.http import FileResponse, HttpRequest, HttpResponse, HttpResponseBase
from django.utils.translation import gettext as _
from django.views.decorators.http import require_safe

from api.pages import NOTHING_RUNS, notice, page, public
from api.student.answers import place_in_words
from api.student.typesetting import Typesetter, forms_of_lines
from courses import access
from courses.services.students import citations, page_pictures
from courses.services.students.addresses import at_time
from courses.services.students.surroundings import Piece, surroundings
from ragcore import ParseError, Unavailable
from ragcore.values.passages import SentenceForm


@require_safe
@public
def source(request: HttpRequest, token: str) -> HttpResponse:
    try:
        found = citations.open_source(token, request.user)
    except citations.SourceGone as error:
        return _gone(request, str(error))
    around = surroundings(found)
    context = {
        "source": found,
        "place": place_in_words(around.locator.as_dict()),
        "source_url": at_time(found.material.source_url, around.locator.seconds),
        "is_recording": around.locator.seconds is not None,
        "pieces": [_typeset(piece, is_first=not number) for number, piece in enumerate(around.pieces)],
        "token": token,
        "may_download": access.may_download(found.version),
        "has_picture": page_pictures.has_picture(found),
    }
    return page(request, "source", context)


def _typeset(piece: Piece, *, is_first: bool) -> dict[str, object]:
    """The place leaves out a heading that the text shows, and a sheet's cell, which is true of one row alone."""
    opening = piece.sentences[0]
    place = opening.locator.as_dict()
    if opening.form is SentenceForm.HEADING or not is_first:
        place.pop("heading", None)
    if isinstance(opening.locator.cell, str):
        del place["cell"]
    text = Typesetter(piece.text, forms_of_lines([piece.passage]), piece.quotes, piece.cited).html()
    return {"place": place_in_words(place), "text": text, "is_cited": bool(piece.cited)}


@require_safe
@public
def picture(request: HttpRequest, token: str) -> HttpResponse:
    try:
        found = citations.open_source(token, request.user)
        if page_pictures.has_picture(found):
            return HttpResponse(page_pictures.picture_of(found.version, found.page), content_type="image/webp")
    except Unavailable as error:
        return notice(request, _("Not available"), str(error), status=503)
    except citations.SourceGone as error:
        return _gone(request, str(error))
    except (ParseError, FileNotFoundError):
        pass
    return _gone(request, _("There is no picture of this page."))


@require_safe
@public
def original(request: HttpRequest, token: str) -> HttpResponseBase:
    try:
        found = citations.open_source(token, request.user)
        if not access.may_download(found.version):
            return _gone(request, _("The original file is not available."))
        file = found.version.file.open("rb")
    except citations.SourceGone as error:
        return _gone(request, str(error))
    except FileNotFoundError:
        return _gone(request, _("The original file is missing."))
    is_pdf = file.read(5) == b"%PDF-"
    file.seek(0)
    name = PurePosixPath(found.material.name).name
    if is_pdf:  # a browser's PDF viewer has no access to our origin, and it can open the cited page
        return FileResponse(file, filename=name, content_type="application/pdf")
    headers = {"Content-Security-Policy": f"sandbox; {NOTHING_RUNS}"}
    return FileResponse(
        file, as_attachment=True, filename=name, content_type="application/octet-stream", headers=headers
    )


def _gone(request: HttpRequest, reason: str) -> HttpResponse:
    return notice(request, _("Not available"), reason, status=404)
