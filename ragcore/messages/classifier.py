"""What kind of message it is, by logistic regression on the vector that the search has made already."""

from enum import StrEnum

import numpy as np

from ragcore.extension.component import Kind
from ragcore.extension.embedder_checks import unit_vectors
from ragcore.run import Run
from ragcore.stages.admit import tidied
from ragcore.text.english.distress import personal_sentences, says_so_plainly, without_program_output
from ragcore.text.english.requests_for_more import wish_of

LEAST_DISTRESS = 0.5
LEAST_IN_A_SENTENCE = 0.7  # each sentence is one more chance of a false alarm
LONG_MESSAGE = 14  # words; among more, one sentence hardly moves the vector
MOST_SENTENCES = 12


class MessageKind(StrEnum):
    QUESTION = "question"
    DISTRESS = "distress"
    GREETING = "greeting"
    THANKS = "thanks"
    ABILITIES = "abilities"
    VAGUE = "vague"


def classify(run: Run, typed: str, vector: np.ndarray | None) -> tuple[MessageKind, float]:
    """The kind and its probability. Without weights for the embedder, only plain words of distress are known."""
    if says_so_plainly(message := tidied(typed)):
        return MessageKind.DISTRESS, 1.0
    if (own := tidied(without_program_output(typed))) != message:
        kind, probability = _by_weights(run, own, None) if own else (MessageKind.QUESTION, 1.0)
        return (kind, probability) if kind is MessageKind.DISTRESS else (MessageKind.QUESTION, 1.0)
    kind, probability = _by_weights(run, message, vector)
    return (
        (MessageKind.VAGUE, probability) if kind is MessageKind.DISTRESS and wish_of(message) else (kind, probability)
    )


def _by_weights(run: Run, message: str, vector: np.ndarray | None) -> tuple[MessageKind, float]:
    if (weights := run.components.message_weights) and not run.failed(Kind.EMBEDDER):
        with run.guarded("message", Kind.EMBEDDER) as details:
            is_long = len(message.split()) >= LONG_MESSAGE
            sentences = [one for one in personal_sentences(message) if one != message] if is_long else []
            vectors = [] if vector is None else [vector]
            if texts := [message] * (vector is None) + sentences[:MOST_SENTENCES]:
                vectors += list(unit_vectors(run.components.get(Kind.EMBEDDER), texts, questions=True))
            kind, probability = _likeliest([_probabilities(weights, one) for one in vectors])
            details.update(kind=kind, probability=round(probability, 3))
            return kind, probability
    return MessageKind.QUESTION, 1.0


def _probabilities(weights: dict[str, np.ndarray], vector: np.ndarray) -> dict[MessageKind, float]:
    odds = {MessageKind(kind): float(np.exp(row[:-1] @ vector + row[-1])) for kind, row in weights.items()}
    return {kind: own / sum(odds.values()) for kind, own in odds.items()}


def _likeliest(rows: list[dict[MessageKind, float]]) -> tuple[MessageKind, float]:
    """The first row is the whole message's, and the others are its sentences'."""
    whole, *sentences = (row.pop(MessageKind.DISTRESS, 0.0) for row in rows)
    if whole >= LEAST_DISTRESS or max(sentences, default=0.0) >= LEAST_IN_A_SENTENCE:
        return MessageKind.DISTRESS, max([whole, *sentences])
    return max(rows[0].items(), key=lambda pair: pair[1])
