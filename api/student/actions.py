"""What the page's script calls. A pass lets its holder ask one course, and act on their own answers alone."""

from collections.abc import Generator
from contextlib import closing
from typing import Any, cast
from uuid import UUID

from django.http import HttpRequest, HttpResponseBase
from django.utils import translation
from rest_framework import serializers
from rest_framework.authentication import BaseAuthentication
from rest_framework.exceptions import AuthenticationFailed, NotFound
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from api.pages import language_of, origin_of, public
from api.streaming import Event, event_stream
from api.student import visitors
from api.student.answers import answer_html, reply_html, withdrawn_html
from api.v1.serializers import Body, FeedbackBody, Text, valid
from courses.models import RoutingOutcome
from courses.services.ask import ask_stream
from courses.services.review import staff_questions
from courses.services.students import citations, conversations, links
from courses.services.students.feedback import give_feedback
from courses.storage.outcomes import pseudonym

_Events = Generator[Event, None, None]


class _PassAuthentication(BaseAuthentication):
    def authenticate(self, request: Request) -> tuple[None, links.Pass]:
        try:
            held = links.open_pass(request.headers.get("Authorization", "").removeprefix("Bearer "))
        except links.PassRefused as error:
            raise AuthenticationFailed(str(error)) from None
        return None, visitors.as_remembered(held, request.headers.get("X-Visitor", ""))

    def authenticate_header(self, request: Request) -> str:
        return "Bearer"


class _QuestionBody(Body):
    question = Text(allow_blank=True)
    conversation = serializers.CharField(default="", max_length=255)


class _MessageBody(Body):
    text = Text(allow_blank=True)


class _Action(APIView):
    authentication_classes = [_PassAuthentication]
    permission_classes = []
    schema = None  # the page's own, and no part of the REST API

    def dispatch(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponseBase:
        return public(super().dispatch)(request, *args, **kwargs)

    @property
    def held(self) -> links.Pass:
        return cast(links.Pass, self.request.auth)

    @property
    def student(self) -> str:
        return pseudonym(self.held.course, self.held.user)

    def own_outcome(self, answer_id: UUID) -> RoutingOutcome:
        if outcome := self.held.course.outcomes.filter(answer_id=answer_id, student=self.student).first():
            return outcome
        raise NotFound(translation.gettext("This answer is no longer kept. Ask the question again."))


class Ask(_Action):
    def post(self, request: Request) -> HttpResponseBase:
        course, body = self.held.course, valid(_QuestionBody, request.data)
        events = ask_stream(
            course.code, caller=self.held.caller, meter=self.held.meter, origin=origin_of(request), **body
        )
        return event_stream(_for_the_page(events, self.held, origin_of(request), language_of(request), **body))


def _for_the_page(
    events: _Events, held: links.Pass, origin: str, language: str, question: str, conversation: str
) -> _Events:
    with closing(events):
        for name, content in events:
            if name == "answer":
                if conversation:
                    conversations.keep(conversation, question, content)
                with translation.override(language):  # the view may have returned by now
                    content = {"id": content["id"], "html": _html(held, content, origin)}
            yield name, content


def _html(held: links.Pass, answer: dict[str, Any], origin: str) -> str:
    return answer_html(held.course, citations.ending_with(held.class_link, answer, origin))


class Feedback(_Action):
    def post(self, request: Request, answer_id: UUID) -> Response:
        give_feedback(self.own_outcome(answer_id), **valid(FeedbackBody, request.data))
        return Response(status=204)


class AskStaff(_Action):
    def post(self, request: Request, answer_id: UUID) -> Response:
        outcome = self.own_outcome(answer_id)
        give_feedback(outcome, **valid(FeedbackBody, request.data))  # a comment that was typed and not yet sent
        staff_questions.send_to_staff(outcome)
        return Response(status=204)


class WriteToStaff(_Action):
    def post(self, request: Request, answer_id: UUID) -> Response:
        staff_questions.write_to_staff(self.own_outcome(answer_id), **valid(_MessageBody, request.data))
        return Response(status=204)


class Replies(_Action):
    def get(self, request: Request) -> Response:
        course = self.held.course
        return Response(
            [
                {
                    "id": one.outcome.answer_id,
                    "waiting": one.state == one.State.WAITING,
                    "html": reply_html(course, one),
                }
                for one in staff_questions.of_student(course, self.student)
            ]
        )


class Conversations(_Action):
    def get(self, request: Request) -> Response:
        return Response(
            [
                {"id": one.id, "question": one.first_question, "at": one.last_asked_at, "ongoing": one.is_ongoing}
                for one in conversations.conversations_of(self.held)
            ]
        )


class Conversation(_Action):
    def get(self, request: Request, conversation: str) -> Response:
        return Response(
            [
                {
                    "id": turn.outcome.answer_id,
                    "question": turn.question,
                    "html": _html(self.held, answer, origin_of(request)) if answer else withdrawn_html(turn.answer),
                    "correct": turn.outcome.vote,
                    "rating": turn.outcome.rating,
                    "comment": turn.outcome.detail.comment,
                }
                for turn, answer in conversations.turns_of(self.held, conversation, origin_of(request))
            ]
        )

    def delete(self, request: Request, conversation: str) -> Response:
        conversations.delete(self.held, conversation)
        return Response(status=204)
