"""Finds the closest answered questions by their vectors, and has a trained model read each beside the new one."""

import functools
import threading
from collections import OrderedDict
from collections.abc import Sequence

import numpy as np

from plugins.fitted import COURSE_MODEL, MULTILINGUAL, Features, fitted_weights, weighted
from plugins.inference import LocalModel, Role, choose_model, load_encoder, load_pair_scorer
from plugins.matchers.distinctions import contradicts, leaves_open
from ragcore import Answered, Matcher, MatchRequest, sigmoid, terms

MOST_READ = 4
LEAST_SIMILARITY = 0.35
LONGEST_ANSWER = 300  # characters that are read; the model was trained on short answers
LEFT_OPEN = 0.4  # the most for "When is the lab due?" against "When is lab 2 due?"
REMEMBERED = 10_000  # vectors, for all the courses of a process

_vectors: OrderedDict[tuple[str, str], np.ndarray] = OrderedDict()
_vectors_lock = threading.Lock()


class LearnedMatcher(Matcher):
    """Matches questions by meaning. Numbers, symbols, negation and direction have to agree exactly."""

    name = "learned"

    def warm_up(self) -> None:
        load_encoder(self._embedder)
        load_pair_scorer(self._reader)

    def models_used(self) -> list[LocalModel]:
        return [self._embedder, self._reader]

    def match(self, request: MatchRequest) -> list[float]:
        chances = [0.0] * len(request.known)
        for place, signals in self.features(request).items():
            is_open = leaves_open(request.question, request.known[place].question)
            chances[place] = min(sigmoid(weighted(self._weights, signals)), LEFT_OPEN if is_open else 1.0)
        return chances

    def features(self, request: MatchRequest) -> dict[int, Features]:
        """Of the few that are worth reading, by their places."""
        question, known = request.question, request.known
        asked, *rows = _embedded(self._embedder, [question, *(k.question for k in known), *map(as_read, known)])
        # einsum, because a BLAS product would wake threads that then compete with the models'.
        alone, with_answer = np.einsum("ij,j->i", np.array(rows), asked).reshape(2, -1)
        closeness, places = (alone + with_answer) / 2, list[int]()
        for place in np.argsort(-closeness, kind="stable").tolist():
            if closeness[place] < LEAST_SIMILARITY or len(places) == MOST_READ:
                break
            if not contradicts(question, known[place].question, self.setup.language):
                places.append(place)
        readings = load_pair_scorer(self._reader).score([(question, as_read(known[place])) for place in places])
        return {
            place: {
                "reading": float(reading.logits[-1]),
                "similarity": float(alone[place]),
                "similarity with answer": float(with_answer[place]),
                **self._for_an_untrained_reader(question, known[place].question),
            }
            for place, reading in zip(places, readings, strict=True)
        }

    def _for_an_untrained_reader(self, question: str, other: str) -> Features:
        """The same words with one exchanged, as "midterm" for "final", look closer to a reranker than they are."""
        if self.setup.language == "en":
            return {}
        ours, theirs = set(terms(question, "mul")), set(terms(other, "mul"))  # with the small words, as in the fit
        return {"exchange": len(ours & theirs) / len(ours | theirs) if ours - theirs and theirs - ours else 0.0}

    @functools.cached_property
    def _weights(self) -> Features:
        return fitted_weights(self.setup)["matching"][COURSE_MODEL if self.setup.language == "en" else MULTILINGUAL]

    @functools.cached_property
    def _embedder(self) -> LocalModel:
        return choose_model(self.setup, Role.EMBEDDER)

    @functools.cached_property
    def _reader(self) -> LocalModel:
        return choose_model(self.setup, Role.MATCHER if self.setup.language == "en" else Role.RERANKER)


def as_read(known: Answered) -> str:
    return f"{known.question}\n{known.answer[:LONGEST_ANSWER]}".strip()


def _embedded(model: LocalModel, texts: Sequence[str]) -> list[np.ndarray]:
    encoder, fingerprint = load_encoder(model), model.fingerprint
    with _vectors_lock:
        found = {text: vector for text in texts if (vector := _vectors.get((fingerprint, text))) is not None}
    if new := [text for text in dict.fromkeys(texts) if text not in found]:
        found |= zip(new, encoder.encode(new, questions=True), strict=True)
    with _vectors_lock:
        for text, vector in found.items():
            _vectors[fingerprint, text] = vector
            _vectors.move_to_end((fingerprint, text))
        while len(_vectors) > REMEMBERED:
            _vectors.popitem(last=False)
    return [found[text] for text in texts]
