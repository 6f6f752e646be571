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
from courses.services.review.staff_questions import LONGEST_MESSAGE
from courses.services.students import citations
from ragcore.values.answer import NO_QUESTION
from ragcore.values.candidates import OMISSION
from ragcore.values.passages import SentenceForm

# ragcore knows no Django, so its sentences are named here for translators.
PIPELINE_SENTENCES = (
    gettext_noop("The course materials don't seem to cover this."),
    gettext_noop("This course has no materials yet."),
    gettext_noop("Please ask the course staff."),
    gettext_noop("This may be incomplete. Check the source, or ask the course staff."),
    gettext_noop("The staff answered a similar question. Check that it is what you meant."),
    gettext_noop("I'm not sure that the materials answer this, but this may help."),
    gettext_noop(
        "This seems to be in another language. This course's materials are in English, so please ask in English."
    ),
    gettext_noop("Hello! Ask me anything about this course."),
    gettext_noop("You're welcome. Ask again whenever you like."),
    gettext_noop(
        "I am a program that answers questions from this course's own materials, such as its syllabus and notes, and "
        "shows where each answer comes from. If they don't say, I tell you so."
    ),
    gettext_noop(
        "Could you say a little more? Name the topic, assignment or exam, and what you would like to know about it."
    ),
    gettext_noop("I can't find more code for this in the materials. Which part would you like to know about?"),
    gettext_noop("I can't find a further example of this in the materials. Which part would you like to know about?"),
    gettext_noop("That is all I can find on this in the materials. Which part is unclear?"),
    gettext_noop(
        "It sounds as if things are very hard right now, and you deserve support from a person. If you may be in "
        "danger or might hurt yourself, call your local emergency number now. You can find a free, confidential "
        "helpline at findahelpline.com. Your school's counselling service, or someone you trust, can help too."
    ),
    gettext_noop("This is an automatic reply. Nobody is watching this chat live, so please do not wait for help here."),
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
    suggested = [page for page in answer["related"] if page.get("quote")] if refused else []
    forms = forms_of_lines(citations.quoted_passages(course, cited or suggested))
    context = {
        "answer": answer,
        "text": Typesetter(
            _runs_apart(text, forms), forms | {OMISSION.strip(): SentenceForm.CODE}, links=numbered, heading_tag="p"
        ).html(),
        "note": answer["note"] and _(answer["note"]),
        "support": _support(answer.get("support", "")),
        "is_support_alone": answer["answer"] == answer.get("support"),
        "asks_nothing": answer.get("reason") in NO_QUESTION,
        "suggestions": [
            (Typesetter(page["quote"], forms, heading_tag="p").html(), _sources([page], forms, numbered=False))
            for page in suggested
        ],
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


def withdrawn_html(answer: Mapping[str, Any]) -> str:
    return render_to_string("askcourse/student/withdrawn.html", {"support": _support(answer.get("support", ""))})


def _support(message: str) -> list[str]:
    """Its paragraphs, translated."""
    return [_(paragraph) for paragraph in message.split("\n\n") if paragraph]


def reply_html(course: Course, question: StaffQuestion) -> str:
    messages = question.messages.all()
    context = {
        "question": question,
        "written": [(message, Typesetter(message.text).html(), _support(message.support)) for message in messages],
        "has_reply": any(message.from_staff for message in messages),
        "zone": course.zone,
        "longest": LONGEST_MESSAGE,
    }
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
