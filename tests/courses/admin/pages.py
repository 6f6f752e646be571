"""What the tests of the staff's pages share."""

import uuid

import lxml.html
from django.urls import reverse

from courses.models import OutcomeDetail, RoutingOutcome

EXAM = "# Rooms\n\nThe exam is in room Z91. Bring a pencil.\n\n# Labs\n\nLabs are on Friday afternoons."
WHERE = "Which room is the exam in?"


def page(name, course, *more):
    return reverse(f"admin:courses_course_{name}", args=[course.pk, *more])


def words(response, css_class=""):
    """Of the page, or of its parts that have this class."""
    whole = lxml.html.fromstring(response.text)
    parts = whole.find_class(css_class) if css_class else [whole]
    return " ".join(word for part in parts for word in part.text_content().split())


def form_values(response, holding):
    """What a browser would send for the first form that has this field."""
    form = next(form for form in lxml.html.fromstring(response.text).forms if holding in form.inputs)
    values = {}
    for name, value in form.form_values():
        values.setdefault(name, []).append(value)
    return values


def outcome(course, question="Why?", answer="Because.", **fields):
    usual = {"status": "answered", "action": "retrieve-standard", "query_confidence": 80, "confidence": 0.9}
    usual |= {"k": 2, "rounds": 1, "total_ms": 100, "answer_id": uuid.uuid4()}
    row = RoutingOutcome.objects.create(course=course, question=question, **usual | fields)
    OutcomeDetail.objects.create(outcome=row, answer=answer)
    return row
