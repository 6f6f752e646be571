"""What kind of message it is, by logistic regression on the vector that the search has made already."""

from enum import StrEnum

import numpy as np

from ragcore.extension.component import Kind
from ragcore.extension.embedder_checks import unit_vectors
from ragcore.run import Run
from ragcore.text.english.distress import personal_sentences, says_so_plainly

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


def classify(run: Run, message: str, vector: np.ndarray | None) -> tuple[MessageKind, float]:
    """The kind and its probability. Without weights for the embedder, only plain words of distress are known."""
    if says_so_plainly(message):
        return MessageKind.DISTRESS, 1.0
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
