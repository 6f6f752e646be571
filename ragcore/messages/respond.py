"""From a message to its answer, given a way to answer one plain question."""

from collections.abc import Callable
from dataclasses import replace

from ragcore.errors import Unavailable
from ragcore.messages.classifier import MessageKind, classify
from ragcore.messages.continuation import continuation
from ragcore.messages.joining import joined
from ragcore.messages.refusal import no_materials, with_language_notice
from ragcore.messages.small_talk import small_talk, with_support
from ragcore.messages.vagueness import names_no_subject
from ragcore.ports import CourseStore
from ragcore.run import Run
from ragcore.stages.admit import Question, tidied
from ragcore.stages.approved import approved_word_for_word
from ragcore.stages.follow_up import resolve_follow_up
from ragcore.stages.generate import STOPPED
from ragcore.stages.score_query import UNSCORED
from ragcore.text.english.messages import in_general, questions_in
from ragcore.values.answer import Answer, Status
from ragcore.values.answer_stream import Writing
from ragcore.values.query import NO_SEARCH

AnswerOne = Callable[[Run, Question, CourseStore], Writing[Answer]]


def respond(run: Run, message: Question, store: CourseStore, answer_one: AnswerOne) -> Writing[Answer]:
    """The message is classified last and as it was typed, so no approved or cached answer can hide distress."""
    questions = questions_in(message.typed) if run.components.setup.language in ("en", "mul") else []
    try:
        if questions:
            answer = approved_word_for_word(run, message, store) or (
                yield from _each(run, message, questions, store, answer_one)
            )
        else:
            more = yield from continuation(run, message, store)
            question = message if more else resolve_follow_up(run, message, store)
            answer = more or (yield from answer_one(run, question, store))
            if question.text != message.text:
                answer = yield from _or_in_general(run, question, answer, store, answer_one)
    except Unavailable:
        if classify(run, message.typed, None)[0] is not MessageKind.DISTRESS:
            raise
        unsearched = Answer(message.text, no_materials(run), NO_SEARCH, UNSCORED, run.trace, usage=run.usage)
        return with_support(run, message.text, unsearched)
    kind, probability = classify(run, message.typed, answer.vector if answer.question == message.text else None)
    if kind is MessageKind.DISTRESS:
        return with_support(run, message.text, answer)
    if questions:  # staff read the whole message
        return replace(answer, question=message.text)
    if run.components.setup.language == "en":
        answer = with_language_notice(message.text, answer)
        if kind in (MessageKind.QUESTION, MessageKind.VAGUE) and names_no_subject(message.text, store):
            kind, probability = MessageKind.VAGUE, 1.0
    return small_talk(run, message.text, answer, kind, probability) or answer


def _each(
    run: Run, message: Question, questions: list[str], store: CourseStore, answer_one: AnswerOne
) -> Writing[Answer]:
    answers: list[Answer] = []
    for text in questions:
        if STOPPED not in run.trace.degraded:
            question, run.model_wording = replace(message, text=tidied(text)), None
            question = question if answers else resolve_follow_up(run, question, store)
            answer = yield from answer_one(run, question, store)
            answers.append((yield from _or_in_general(run, question, answer, store, answer_one)))
    if len(answers) == 1:
        return answers[0]
    if all(answer.reply.status is Status.REFUSED for answer in answers):  # they may make sense only together
        run.model_wording = None
        return (yield from answer_one(run, message, store))
    return joined(answers)


def _or_in_general(
    run: Run, question: Question, answer: Answer, store: CourseStore, answer_one: AnswerOne
) -> Writing[Answer]:
    if answer.reply.status is not Status.REFUSED or not (general := in_general(question.text)):
        return answer
    run.model_wording = None
    broader = yield from answer_one(run, replace(question, text=general), store)
    return answer if broader.reply.status is Status.REFUSED else replace(broader, question=answer.question, vector=None)
