"""An answer, or a reply from the staff, as the page shows it."""

from collections.abc import Mapping, Sequence
from typing import Any

from django.template.loader import render_to_string
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from api.student.typesetting import Typesetter, forms_of_lines
from courses.models import Course
from courses.models.answers import StaffQuestion
from courses.services.students import citations
from ragcore.values.candidates import OMISSION
from ragcore.values.passages import SentenceForm

# ragcore knows no Django, so its sentences are named here for translators.
PIPELINE_SENTENCES = (
    gettext_noop("The course materials don't seem to cover this."),
    gettext_noop("This course has no materials yet."),
    gettext_noop("Please ask the course staff."),
    gettext_noop("This may be incomplete. Check the source, or ask the course staff."),
)


def answer_html(course: Course, answer: Mapping[str, Any]) -> str:
    cited, refused = answer["citations"], answer["status"] == "refused"
    text = _(answer["answer"]) if refused else answer["answer"]
    numbered = {
        number: citation["url"]
        for number, citation in enumerate(cited, 1)
        # The material's own brackets, as in items[1], are no citation.
        if f"[{number}]" in text and not any(f"[{number}]" in other["quote"] for other in cited)
    }
    forms = forms_of_lines(citations.quoted_passages(course, cited))
    context = {
        "answer": answer,
        "text": Typesetter(
            _runs_apart(text, forms), forms | {OMISSION.strip(): SentenceForm.CODE}, links=numbered, heading_tag="p"
        ).html(),
        "note": answer["note"] and _(answer["note"]),
        "sources": _sources(answer["related"] if refused else cited, numbered=bool(numbered)),
    }
    return render_to_string("askcourse/student/answer.html", context)


def _runs_apart(text: str, forms: Mapping[str, SentenceForm]) -> str:
    """An omission is marked inside a line, but a table row, a heading or code needs its line to itself."""
    joined, *runs = text.split(OMISSION)
    for run in runs:
        sides = {forms.get(line.strip()) for line in (joined.rpartition("\n")[2], run.partition("\n")[0])}
        if sides == {SentenceForm.CODE}:
            joined += f"\n{OMISSION.strip()}\n{run}"
        else:
            joined += f"\n{run}" if any(sides) else f"{OMISSION}{run}"
    return joined


def reply_html(question: StaffQuestion) -> str:
    context = {"question": question, "text": Typesetter(question.reply).html()}
    return render_to_string("askcourse/student/reply.html", context)


def place_in_words(locator: Mapping[str, Any]) -> str:
    patterns = {"page": _("page %s"), "slide": _("slide %s"), "cell": _("cell %s")}
    places = [pattern % locator[name] for name, pattern in patterns.items() if locator.get(name)]
    if (seconds := locator.get("seconds")) is not None:
        places.append(_("at %s") % f"{seconds // 60}:{seconds % 60:02}")
    return ", ".join([*places, locator["heading"]] if locator.get("heading") else places)


def _sources(references: Sequence[Mapping[str, Any]], numbered: bool) -> list[dict[str, Any]]:
    """Quotes from one place are one source, unless the text refers to them by number."""
    sources: dict[object, dict[str, Any]] = {}
    for number, reference in enumerate(references, 1):
        place = place_in_words(reference["locator"])
        shown = {**reference, "place": "" if place == reference["title"] else place, "number": numbered and number}
        sources.setdefault(number if numbered else (reference["material"], place), shown)
    return list(sources.values())
