"""Replies to what is no question: distress, a greeting, thanks, or a message that is too vague."""

from dataclasses import replace

from ragcore.messages.classifier import MessageKind
from ragcore.run import Run
from ragcore.text.english.messages import asks_something
from ragcore.values.answer import Answer, Reason, Reply, Status

NOBODY_IS_WATCHING = (
    "This is an automatic reply. Nobody is watching this chat live, so please do not wait for help here."
)
WELCOME = "You're welcome. Ask again whenever you like."
ABILITIES = (
    "I am a program that answers questions from this course's own materials, such as its syllabus and notes, and shows "
    "where each answer comes from. If they don't say, I tell you so."
)
SAY_MORE = "Could you say a little more? Name the topic, assignment or exam, and what you would like to know about it."

LONGEST_SMALL_TALK = 14  # words
LEAST_PROBABILITY = {Status.REFUSED: 0.5, Status.CAVEAT: 0.7, Status.ANSWERED: 0.9}  # to set the search's reply aside


def support_message(run: Run) -> str:
    return f"{run.options.messages.support}\n\n{NOBODY_IS_WATCHING}"


def with_support(run: Run, message: str, answer: Answer) -> Answer:
    """Beside a sure answer, and beside a doubtful one if something was asked. Alone, it is the reply's text too."""
    support, reply = support_message(run), answer.reply
    is_offered = reply.status is not Status.REFUSED or reply.reason is Reason.UNSURE
    if not (reply.status is Status.ANSWERED or (is_offered and asks_something(message))):
        answer = _instead(answer, message, support, Reason.SMALL_TALK)
    return replace(answer, question=message, support=support)


def small_talk(run: Run, message: str, answer: Answer, kind: MessageKind, probability: float) -> Answer | None:
    """In place of what the search came to. Its wording is English, and so are the messages that it was fitted to."""
    if answer.from_staff or run.components.setup.language != "en" or len(message.split()) > LONGEST_SMALL_TALK:
        return None
    if kind is MessageKind.QUESTION or probability < LEAST_PROBABILITY[answer.reply.status]:
        return None
    if kind is MessageKind.VAGUE:  # a follow-up is vague only without its conversation
        return _instead(answer, message, SAY_MORE, Reason.NEEDS_DETAIL) if answer.question == message else None
    texts = {MessageKind.THANKS: WELCOME, MessageKind.ABILITIES: ABILITIES}
    return _instead(answer, message, texts.get(kind, run.options.messages.greeting), Reason.SMALL_TALK)


def _instead(answer: Answer, message: str, text: str, reason: Reason) -> Answer:
    searched = answer.reply
    reply = Reply(Status.REFUSED, text, reason=reason, ranked=searched.ranked, features=searched.features)
    similar = answer.similar_questions if reason is Reason.NEEDS_DETAIL else ()
    return replace(
        answer, question=message, reply=reply, from_staff=False, matched_question="", similar_questions=similar
    )
