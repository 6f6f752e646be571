"""The source behind a citation, and its original file. The signed address stands in for a login."""

from pathlib import PurePosixPath

from django.http import FileResponse, HttpRequest, HttpResponse, HttpResponseBase
from django.utils.translation import gettext as _
from django.views.decorators.http import require_safe

from api.pages import NOTHING_RUNS, notice, page, public
from api.student.answers import place_in_words
from api.student.typesetting import Typesetter, forms_of_lines
from courses import access
from courses.services.students import citations
from ragcore.values.passages import SentenceForm


@require_safe
@public
def source(request: HttpRequest, token: str) -> HttpResponse:
    try:
        found = citations.open_source(token, request.user)
    except citations.SourceGone as error:
        return _gone(request, str(error))
    context = {
        "source": found,
        "passages": [_typeset(shown) for shown in citations.surroundings(found)],
        "token": token,
        "may_download": access.may_download(found.version),
    }
    return page(request, "source", context)


def _typeset(shown: citations.Shown) -> tuple[str, str]:
    """A passage's place and its HTML. The place leaves out a heading that the text will show."""
    passage = shown.passage
    first, last = passage.locator.as_dict(), passage.sentences[-1].locator.as_dict()
    if passage.sentences[0].form is SentenceForm.HEADING:
        first.pop("heading", None)
    for name in first.keys() & last.keys() & {"page", "slide"}:
        if first[name] != last[name]:
            first[name] = f"{first[name]}–{last[name]}"
    return place_in_words(first), Typesetter(passage.text, forms_of_lines([passage]), shown.quote).html()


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
