"""The shapes of answers and errors. The services build these; here they are described for the schema."""

from typing import Any

from drf_spectacular.utils import inline_serializer
from rest_framework.serializers import (
    BooleanField,
    CharField,
    ChoiceField,
    DateTimeField,
    DictField,
    FloatField,
    IntegerField,
    ListField,
    Serializer,
    UUIDField,
)

from ragcore import Action
from ragcore.values.answer import Reason, Status
from ragcore.values.query import Level

_STATUSES, _LEVELS = [status.value for status in Status], [level.value for level in Level]


def _texts(help_text: str) -> ListField:
    return ListField(child=CharField(), help_text=help_text)


def _figure(help_text: str | None = None) -> FloatField:
    return FloatField(allow_null=True, help_text=help_text)


def _reason() -> ChoiceField:
    return ChoiceField([reason.value for reason in Reason], allow_blank=True, help_text="Empty unless refused.")


def _group(name: str, **fields: Any) -> Any:
    return inline_serializer(name, fields)


class Problem(Serializer):
    """An error, as in RFC 9457."""

    type = CharField()
    title = CharField()
    status = IntegerField()
    detail = CharField(help_text="The cause, in words for a person.")
    errors = DictField(child=ListField(child=CharField()), required=False, help_text="By field.")  # type: ignore[assignment]
    retry_after = IntegerField(required=False, help_text="With status 429: seconds to wait.")
    approved_answer = IntegerField(required=False, help_text="With status 409: the id of the one that exists.")


class Locator(Serializer):
    """Whichever apply. Pages, slides and cells count from 1."""

    page = IntegerField(required=False)
    slide = IntegerField(required=False)
    seconds = IntegerField(required=False)
    cell = IntegerField(required=False)
    heading = CharField(required=False)


class _Place(Serializer):
    material = CharField(help_text="The material's name.")
    title = CharField()
    locator = Locator()


class _Linked(_Place):
    url = CharField(help_text="Opens the passage for a student, with no key. It expires.")


class Related(_Linked):
    quote = CharField(help_text="With `unsure`, its likeliest sentences, in at most 500 characters. Else empty.")


class Citation(_Linked):
    quote = CharField(help_text="Word for word from the material.")
    material_id = IntegerField(allow_null=True, help_text="Null if it was removed in this very moment.")
    external_id = CharField(help_text="The LMS's own id for the material; empty if it has none.")
    source_url = CharField(help_text="The material's own address, at the cited time for a recording; or empty.")


class Excerpt(_Place):
    text = CharField()


class Passage(_Linked):
    text = CharField()
    scores = DictField(child=FloatField())


class _Verdict(Serializer):
    confidence = FloatField(help_text="From 0 to 1: that the materials answer the question.")
    level = ChoiceField(_LEVELS)
    risk = ChoiceField(_LEVELS)
    degraded = _texts("The parts that failed and were worked around.")
    timing_ms = DictField(child=FloatField(), help_text="`total`, and each stage.")


class Answer(_Verdict):
    id = UUIDField(help_text="For feedback.")
    status = ChoiceField(_STATUSES)
    reason = _reason()
    answer = CharField(help_text="Plain text: escape it before it goes into a page.")
    note = CharField(help_text="A caveat's wording, or what to do after a refusal. Show it if it is not empty.")
    support = CharField(help_text="For a student in distress, or empty. Show it first. Alone, it is the `answer` too.")
    citations = Citation(many=True)
    related = Related(many=True, help_text="The closest pages, with a refusal.")
    context = Excerpt(many=True, help_text="Exactly the text that the generator got.")  # type: ignore[assignment]
    route = _group(
        "Route",
        action=ChoiceField([action.value for action in Action]),
        query_confidence=IntegerField(help_text="From 0 to 100: how clear the question is."),
        reasons=_texts("Why it took this route."),
    )
    cached = BooleanField()
    from_staff = BooleanField(help_text="It is an answer that the course's staff approved.")
    matched_question = CharField(help_text="The question that staff answered, or empty. Show it with their answer.")
    similar_questions = _texts("Near misses that have approved answers. Offer them, and ask the one that is chosen.")
    k = IntegerField(help_text="Passages in the context.")
    iterations = IntegerField()
    cost = _group("Cost", input_tokens=IntegerField(), output_tokens=IntegerField(), usd=FloatField())


class Failure(Serializer):
    error = Problem()


class Findings(_Verdict):
    passages = Passage(many=True, help_text="The best first.")


class Link(Serializer):
    url = CharField(help_text="Whoever holds it can ask as this student. It works in a frame.")
    expires_at = DateTimeField()


class Removed(Serializer):
    removed = IntegerField(help_text="Cached answers.")


class Metrics(Serializer):
    """A mean or a share of nothing is null. Staff's trials, small talk and too vague messages are left out."""

    decisions = IntegerField(help_text="Questions asked.")
    right = IntegerField(help_text="By staff's labels, not students' votes.")
    wrong = IntegerField()
    unlabelled = IntegerField()
    accuracy = _figure("Of those that staff labelled.")
    mean_rating = _figure()
    cache_hit_rate = _figure()
    from_staff = IntegerField(help_text="Questions that got an approved answer.")
    by_action = DictField(child=IntegerField())
    by_status = DictField(child=IntegerField())
    time_ms = _group("Times", mean=_figure(), p50=_figure(), p95=_figure())
    mean_k = _figure()
    cost = _group(
        "TotalCost",
        input_tokens=IntegerField(),
        output_tokens=IntegerField(),
        usd=FloatField(),
        by_operation=DictField(child=_group("OperationCost", tokens=IntegerField(), usd=FloatField())),
    )
    savings = _group(
        "Savings",
        cache=_group(
            "CacheSavings", hits=IntegerField(), context_tokens=IntegerField(), usd=FloatField(), ms=_figure()
        ),
        adaptive_k=_group("ContextSavings", context_tokens=IntegerField(), share=_figure(), usd=FloatField()),
    )


class KeptCitation(_Place):
    quote = CharField()


class Message(Serializer):
    from_staff = BooleanField(help_text="Or else from the student.")
    text = CharField(help_text="Plain text: escape it before it goes into a page.")
    support = CharField(help_text="For a student who seems to be in distress, or empty. Show it under their message.")
    created_at = DateTimeField()


class KeptQuestion(Serializer):
    id = UUIDField()
    asked_at = DateTimeField()
    conversation = CharField(help_text="A pseudonym of the conversation's id.")
    question = CharField(help_text="A follow-up is kept as it was rewritten to stand alone.")
    as_typed = CharField(help_text="The student's own wording, if it was asked on the student page.")
    status = ChoiceField(_STATUSES)
    reason = _reason()
    distress = BooleanField(help_text="It got the support message.")
    confidence = FloatField()
    answer = CharField()
    citations = KeptCitation(many=True)
    reasons = _texts("Why it took its route.")
    errors = _texts("Of the parts that failed.")  # type: ignore[assignment]
    vector = ListField(child=FloatField(), help_text="The question's embedding.")
    correct = BooleanField(allow_null=True)
    rating = IntegerField(allow_null=True)
    comment = CharField()
    label = CharField(help_text="Staff's verdict on the answer.")  # type: ignore[assignment]
    sent_to_staff_at = DateTimeField(allow_null=True)
    staff_reply = CharField(help_text="All of the staff's replies, in order.")
    messages = Message(many=True, help_text="Its thread with the staff.")
    adopted = BooleanField(help_text="Staff took this wording into an approved answer or a labelled set.")
    evaluated_answers = _texts("What the question got when staff tried other settings on it.")


class StudentData(Serializer):
    course = CharField()
    user = CharField()
    pseudonym = CharField()
    questions = KeptQuestion(many=True)


class Erased(Serializer):
    erased = IntegerField(help_text="Questions.")
