"""An answer, or a reply from the staff, as the page shows it."""

import itertools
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
        "sources": _sources(answer["related"] if refused else cited, forms, numbered=bool(numbered)),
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


def withdrawn_html() -> str:
    return render_to_string("askcourse/student/withdrawn.html")


def reply_html(question: StaffQuestion) -> str:
    context = {"question": question, "text": Typesetter(question.reply).html()}
    return render_to_string("askcourse/student/reply.html", context)


def place_in_words(locator: Mapping[str, Any]) -> str:
    patterns = {"page": _("page %s"), "slide": _("slide %s"), "cell": _("cell %s")}
    places = [pattern % locator[name] for name, pattern in patterns.items() if locator.get(name)]
    if (seconds := locator.get("seconds")) is not None:
        places.append(_("at %s") % clock_time(seconds))
    return ", ".join([*places, locator["heading"]] if locator.get("heading") else places)


def clock_time(seconds: int) -> str:
    hours, minutes = divmod(seconds // 60, 60)
    return f"{hours}:{minutes:02}:{seconds % 60:02}" if hours else f"{minutes}:{seconds % 60:02}"


def _sources(
    references: Sequence[Mapping[str, Any]], forms: Mapping[str, SentenceForm], numbered: bool
) -> list[dict[str, Any]]:
    """Quotes from one place are one source, unless the text refers to them by number."""
    sources: dict[object, dict[str, Any]] = {}
    for number, (reference, following) in enumerate(itertools.zip_longest(references, references[1:]), 1):
        if numbered or not (following and _only_introduces(reference, following, forms)):
            place = place_in_words(reference["locator"])
            shown = {**reference, "place": "" if place == reference["title"] else place, "number": numbered and number}
            sources.setdefault(number if numbered else (reference["material"], place), shown)
    return list(sources.values())


def _only_introduces(cited: Mapping[str, Any], following: Mapping[str, Any], forms: Mapping[str, SentenceForm]) -> bool:
    """As a table's header does the row that is quoted next. The link should lead to the row."""
    one, other = ((quote["material"], {**quote["locator"], "cell": None}) for quote in (cited, following))
    labels = (SentenceForm.HEADING, SentenceForm.COLUMNS)
    return one == other and all(forms.get(line.strip()) in labels for line in cited.get("quote", "").split("\n"))
