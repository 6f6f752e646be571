"""The contracts of the components that index a course."""

import functools
import tempfile
import uuid
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from ragcore.errors import Unavailable
from ragcore.extension.component import Kind
from ragcore.extension.contracts import DiscardRequest, EmbedRequest, IndexRequest, SearchIndex, SearchRequest
from ragcore.extension.embedder_checks import passage_vectors, unit_vectors
from ragcore.index.corpus import Corpus
from ragcore.scaffold.starters.embedder import StarterEmbedder
from ragcore.testing import samples
from ragcore.testing.bench import first_request
from ragcore.testing.contract import PipelineContract, check_threads
from ragcore.testing.samples import Materials
from ragcore.text.tokenizer import terms

SAME_VECTOR = 0.98  # a quantised model's vectors shift a little with their batch
MANY = {f"lab-{n}": f"Lab {n} is in room {100 + n}. Bring your {'list ' * (1 + n % 4)}of tools." for n in range(40)}


def _corpus(materials: Materials) -> Corpus:
    return _indexed(tuple(materials.items())) if materials else Corpus.of([], [], "en")


@functools.cache
def _indexed(materials: tuple[tuple[str, str], ...]) -> Corpus:
    return first_request(Kind.RETRIEVER, samples.CLEAR, dict(materials)).corpus


class EmbedderContract(PipelineContract):
    _kind = Kind.EMBEDDER

    def test_each_text_gets_its_own_row(self) -> None:
        component, texts = self.build(), list(samples.COURSE.values())
        for text, row in zip(texts, unit_vectors(component, texts), strict=True):
            alone = unit_vectors(component, [text])[0]
            assert alone.shape == row.shape, "the length of a vector depends on the batch"
            assert alone @ row > SAME_VECTOR, f"{text!r} gets one vector alone, and another in a batch"

    def test_a_question_is_closest_to_its_answer(self) -> None:
        component, passages = self.build(), _corpus(samples.COURSE).passages
        vectors = np.array([rows[0] for rows in passage_vectors(component, passages)])
        closest = passages[int(np.argmax(vectors @ unit_vectors(component, [samples.CLEAR], questions=True)[0]))]
        assert closest.text == samples.EXAM, f"the passage closest to {samples.CLEAR!r} is {closest.text!r}"

    def test_a_new_instance_gives_the_same_vectors(self) -> None:
        first, second = self.build(), self.build()
        assert first.model and first.model == second.model, "`model` must be the same for the same options"
        before, after = (unit_vectors(component, [samples.EXAM])[0] for component in (first, second))
        assert before @ after > SAME_VECTOR, "stored vectors would not match the questions of a later process"

    def test_text_of_any_length(self) -> None:
        component = self.build()
        unit_vectors(component, ["?", "word " * 2 * component.max_tokens])
        counts = [component.count_tokens(text) for text in ("", "word", "word " * 50)]
        assert 0 <= counts[0] <= counts[1] < counts[2], f"token counts must grow with the text, and are {counts}"

    def test_several_threads_share_one_instance(self) -> None:
        component = self.build()
        check_threads(lambda text: np.asarray(component.embed(EmbedRequest([text]))), samples.QUESTIONS)


@dataclass(frozen=True)
class _Opened:
    corpus: Corpus
    index: SearchIndex

    def request(self, question: str, allowed: Sequence[int] | None = None, limit: int = 10) -> SearchRequest:
        mask = np.isin(np.arange(len(self.corpus)), range(len(self.corpus)) if allowed is None else allowed)
        mask.flags.writeable = False
        vector = unit_vectors(StarterEmbedder(), [question], questions=True)[0]
        vector = vector if len(self.corpus) else np.ones(1, dtype=np.float32)
        return SearchRequest(question, terms(question, self.corpus.language), vector, mask, limit)

    def positions(self, request: SearchRequest) -> list[int]:
        hits = list(self.index.search(request))
        positions, scores = [position for position, _ in hits], [float(score) for _, score in hits]
        assert len(hits) <= request.limit, f"it returned {len(hits)} hits for a limit of {request.limit}"
        assert len(set(positions)) == len(hits), f"it returned a passage twice: {positions}"
        assert set(positions) <= set(np.flatnonzero(request.allowed)), f"not all of {positions} are allowed"
        assert np.isfinite(scores).all(), f"scores must be finite, and are {scores}"
        assert scores == sorted(scores, reverse=True), f"hits must come best first, and their scores are {scores}"
        return positions

    def texts(self, request: SearchRequest) -> list[str]:
        return [self.corpus.passages[position].text for position in self.positions(request)]


class RetrieverContract(PipelineContract):
    _kind = Kind.RETRIEVER

    @contextmanager
    def _opened(self, materials: Materials, index_id: str = "") -> Iterator[_Opened]:
        """As in use: one instance builds in a draft folder, which is then moved; others open and discard it."""
        corpus, index_id = _corpus(materials), index_id or uuid.uuid4().hex
        with tempfile.TemporaryDirectory() as root:
            draft, folder = Path(root) / "draft", Path(root) / "index"
            draft.mkdir()
            self.build().build(IndexRequest(corpus, draft, index_id))
            draft.rename(folder)
            saved = _contents(folder)
            yield _Opened(corpus, self.build().open(IndexRequest(corpus, folder, index_id)))
            assert _contents(folder) == saved, "the folder changed after `build`, so it would be taken for damaged"
        self.build().discard(DiscardRequest(index_id))

    def test_building_or_discarding_one_index_leaves_another_alone(self) -> None:
        with self._opened(samples.COURSE) as kept:
            for materials in (MANY, samples.COURSE):
                with self._opened(materials):
                    beside = kept.texts(kept.request(samples.CLEAR))
                after = kept.texts(kept.request(samples.CLEAR))
                assert beside[:1] == after[:1] == [samples.EXAM], "indexes must be kept apart by their `index_id`"

    def test_each_machine_may_build_the_same_index(self) -> None:
        index_id = uuid.uuid4().hex
        with self._opened(samples.COURSE, index_id), self._opened(samples.COURSE, index_id) as again:
            found = again.texts(again.request(samples.CLEAR))
        assert found[:1] == [samples.EXAM], f"after a second `build` it found {found}"

    def test_nothing_is_left_of_a_discarded_index(self) -> None:
        index_id = uuid.uuid4().hex
        self.build().discard(DiscardRequest(index_id))  # a build may fail before it has stored anything
        with self._opened(MANY, index_id):
            pass
        with self._opened(samples.COURSE, index_id) as opened:
            found = opened.texts(opened.request(samples.CLEAR))
        assert found[:1] == [samples.EXAM], f"a discarded index shows through the next of its id, which found {found}"

    def test_a_saved_index_is_opened_again(self) -> None:
        with self._opened(samples.COURSE) as opened:
            found = opened.texts(opened.request(samples.CLEAR))
        assert found[:1] == [samples.EXAM], f"for {samples.CLEAR!r} it found {found}"

    def test_hits_come_best_first(self) -> None:
        with self._opened(MANY) as opened:
            found = opened.positions(opened.request("Which room is lab 5 in?"))
        assert 5 in found, f"the passage on lab 5 is not among the best ten, which are {found}"

    def test_only_allowed_passages_are_returned(self) -> None:
        with self._opened(MANY) as opened:
            for allowed in ([], [7], range(0, 40, 2)):
                opened.positions(opened.request("Which room is lab 5 in?", allowed))

    def test_the_filter_comes_before_the_limit(self) -> None:
        with self._opened(MANY) as opened:
            found = opened.positions(opened.request("Which room is lab 5 in?", [21, 38], limit=2))
        assert sorted(found) == [21, 38], f"two passages match and are allowed, and it found {found}"

    def test_a_limit_above_or_below_the_number_of_matches(self) -> None:
        with self._opened(MANY) as opened:
            for limit in (1, 3, 1000):
                assert opened.positions(opened.request("Which room?", limit=limit)), f"no hit with a limit of {limit}"

    def test_an_index_of_no_passages(self) -> None:
        with self._opened({}) as opened:
            opened.positions(opened.request(samples.CLEAR))

    def test_non_latin_text_is_found(self) -> None:
        with self._opened(samples.NON_LATIN) as opened:
            for name, question in samples.NON_LATIN_QUESTIONS.items():
                found = opened.texts(opened.request(question))
                assert found[:1] == [samples.NON_LATIN[name]], f"for {question!r} it found {found}"

    def test_a_question_with_no_terms_or_no_vector(self) -> None:
        with self._opened(samples.COURSE) as opened:
            request = opened.request(samples.CLEAR)
            opened.positions(replace(request, terms=[]))
            with suppress(Unavailable):  # the way to say that it needs a vector
                opened.positions(replace(request, vector=None))

    def test_several_threads_share_one_index(self) -> None:
        with self._opened(MANY) as opened:
            check_threads(opened.positions, [opened.request(f"Lab {n} room", range(n, 40)) for n in range(0, 40, 8)])


def _contents(folder: Path) -> dict[Path, bytes]:
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}
