"""The questions that students asked, and their threads with the staff."""

from typing import Any

from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema, extend_schema_field
from rest_framework import serializers
from rest_framework.exceptions import NotFound
from rest_framework.request import Request
from rest_framework.response import Response

from api.v1 import examples, shapes
from api.v1.list_filters import CreatedFilter
from api.v1.routes.base import Route, found
from api.v1.serializers import Body, Moment, Text, valid
from courses import models
from courses.services.review import staff_questions
from ragcore.values.answer import Reason, Status

_TAGS = ["Questions to the staff"]
_STATES = models.StaffQuestion.State.values
_STATUSES, _REASONS = [status.value for status in Status], [reason.value for reason in Reason]


class Thread(serializers.Serializer):
    state = serializers.ChoiceField(_STATES, help_text="`waiting` while the student has the last word.")
    created_at = serializers.DateTimeField()
    updated_at = serializers.DateTimeField()
    messages = shapes.Message(many=True, help_text="The earliest first.")


class QuestionCitation(shapes.KeptCitation):
    material_id = serializers.IntegerField(allow_null=True, help_text="Null if no material has that name any more.")
    external_id = serializers.CharField(help_text="The LMS's own id for the material; empty if it has none.")


class Exchange(serializers.Serializer):
    id = serializers.UUIDField(source="answer_id", help_text="That of its answer.")
    asked_at = serializers.DateTimeField(source="created_at")
    question = serializers.CharField(help_text="A follow-up is kept as it was rewritten to stand alone.")
    status = serializers.ChoiceField(_STATUSES)
    answer = serializers.CharField(source="detail.answer")


class Question(Exchange):
    reason = serializers.ChoiceField(_REASONS, allow_blank=True, help_text="Empty unless refused.")
    confidence = serializers.FloatField()
    from_staff = serializers.BooleanField(help_text="It got an approved answer.")
    distress = serializers.BooleanField(help_text="It got the support message.")
    citations = serializers.SerializerMethodField()
    correct = serializers.BooleanField(source="vote", allow_null=True, help_text="The student's thumb.")
    rating = serializers.IntegerField(allow_null=True)
    comment = serializers.CharField(source="detail.comment")
    thread = Thread(source="staff_question", allow_null=True, help_text="Null unless it was passed to the staff.")

    @extend_schema_field(QuestionCitation(many=True))
    def get_citations(self, outcome: models.RoutingOutcome) -> Any:
        unknown = {"material_id": None, "external_id": ""}
        return [one | self.context["material_ids"].get(one["material"], unknown) for one in outcome.detail.citations]


class QuestionInConversation(Question):
    earlier = serializers.SerializerMethodField(
        help_text=f"Up to {staff_questions.MOST_EARLIER} questions that came before it in its conversation, in order."
    )

    @extend_schema_field(Exchange(many=True))
    def get_earlier(self, outcome: models.RoutingOutcome) -> Any:
        return Exchange(staff_questions.conversations_before([outcome])[outcome.pk], many=True).data


class QuestionFilter(CreatedFilter):
    q = Text(source="question__icontains", help_text="Words in the question.")
    status = serializers.ChoiceField(_STATUSES)
    reason = serializers.ChoiceField(_REASONS)
    from_staff = serializers.BooleanField(help_text="It got an approved answer.")
    distress = serializers.BooleanField()
    correct = serializers.BooleanField(source="vote", help_text="The student's thumb.")
    thread = serializers.ChoiceField(_STATES, source="staff_question__state", help_text="The state of its thread.")
    thread_changed_since = Moment(source="staff_question__updated_at__gte", help_text="ISO 8601, as `start`.")


class PassBody(Body):
    text = Text(required=False, max_length=staff_questions.LONGEST_MESSAGE, help_text="The student's own message.")


class ReplyBody(Body):
    text = Text()


class _ThreadRoute(Route):
    id_is_uuid = True

    def thread_of(self, outcome: models.RoutingOutcome) -> models.StaffQuestion:
        if not hasattr(outcome, "staff_question"):
            raise NotFound("This question has not been passed to the staff.")
        return outcome.staff_question


class StudentThread(_ThreadRoute):
    """Like feedback, this is for whoever holds the answer's id."""

    needs_manage = False

    @extend_schema("getThread", summary="Get the staff's replies to a question", tags=_TAGS, responses=Thread)
    def get(self, request: Request, id: str) -> Response:
        return Response(Thread(self.thread_of(self.answered(id))).data)

    @extend_schema(
        "passToStaff",
        summary="Pass a question to the staff, or add to its thread",
        description="It is safe to repeat. The staff see the conversation before it too. A student may write "
        f"{staff_questions.MOST_UNANSWERED} messages in a row, and none once the staff have dismissed the question.",
        tags=_TAGS,
        request=PassBody,
        responses=Thread,
        examples=examples.PASS_TO_STAFF,
    )
    def post(self, request: Request, id: str) -> Response:
        outcome, body = self.answered(id), valid(PassBody, request.data)
        thread = staff_questions.write_to_staff(outcome, **body) if body else staff_questions.send_to_staff(outcome)
        return Response(Thread(thread).data)


class _QuestionRoute(_ThreadRoute):
    @property
    def questions(self) -> QuerySet[models.RoutingOutcome]:
        kept = self.course.outcomes.filter(trial=False).exclude(question="")
        return kept.select_related("detail", "staff_question").prefetch_related("staff_question__messages")

    @property
    def material_ids(self) -> dict[str, dict[str, object]]:
        rows = self.course.materials.values_list("name", "pk", "external_id")
        return {name: {"material_id": pk, "external_id": external_id} for name, pk, external_id in rows}

    def question(self, id: str) -> models.RoutingOutcome:
        return found(self.questions.filter(answer_id=id), "question, or it has been erased")


class Questions(_QuestionRoute):
    @extend_schema(
        "listQuestions",
        summary="List students' questions, the latest first",
        description="Students are not named. Staff's trials and erased questions are left out.",
        tags=_TAGS,
        parameters=[QuestionFilter],
        responses=Question(many=True),
    )
    def get(self, request: Request, code: str) -> Response:
        return self.paged(self.questions.order_by("-pk"), Question, QuestionFilter, material_ids=self.material_ids)


class OneQuestion(_QuestionRoute):
    @extend_schema(
        "getQuestion",
        summary="Get a question, with the conversation before it",
        tags=_TAGS,
        responses=QuestionInConversation,
    )
    def get(self, request: Request, code: str, id: str) -> Response:
        return Response(QuestionInConversation(self.question(id), context={"material_ids": self.material_ids}).data)


class Reply(_QuestionRoute):
    @extend_schema(
        "replyToQuestion",
        summary="Reply as the staff",
        description="Earlier replies stay, and the same one again is not added twice. "
        "A question that was not passed on gets a thread.",
        tags=_TAGS,
        request=ReplyBody,
        responses=Thread,
        examples=examples.REPLY,
    )
    def post(self, request: Request, code: str, id: str) -> Response:
        outcome, body = self.question(id), valid(ReplyBody, request.data)
        return Response(Thread(staff_questions.reply_to_any(outcome, body["text"], self.by)).data)


class Dismiss(_QuestionRoute):
    @extend_schema(
        "dismissQuestion",
        summary="Close a thread",
        description="The student can write no more in it, unless the staff reply after all.",
        tags=_TAGS,
        request=None,
        responses=Thread,
    )
    def post(self, request: Request, code: str, id: str) -> Response:
        staff_questions.dismiss(thread := self.thread_of(self.question(id)))
        return Response(Thread(thread).data)
