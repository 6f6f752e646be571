"""All the passages of one index, hidden ones included, with their vectors and vocabulary."""

import functools
import re
import sys
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np

from ragcore.text.tokenizer import stop_words, terms, words
from ragcore.values.passages import Passage, PassageKind

_BRACKETED_ACRONYM = re.compile(r"\(([A-Z]{2,6})s?\)")


@dataclass(frozen=True, eq=False)
class Postings:
    """A sparse matrix of how often each word stands in each passage, a row a word."""

    rows: Mapping[str, int]
    offsets: np.ndarray
    positions: np.ndarray
    counts: np.ndarray

    @classmethod
    def of(cls, documents: Iterable[Iterable[str]]) -> "Postings":
        rows: dict[str, int] = {}
        cells = [
            (rows.setdefault(word, len(rows)), position, count)
            for position, document in enumerate(documents)
            for word, count in Counter(document).items()
        ]
        table = np.array(cells, dtype=np.int32).reshape(-1, 3)
        table = table[np.argsort(table[:, 0], kind="stable")]
        offsets = np.searchsorted(table[:, 0], np.arange(len(rows) + 1))
        return cls(rows, offsets, table[:, 1].copy(), table[:, 2].copy())

    @classmethod
    def joined(cls, parts: Sequence[tuple["Postings", np.ndarray]]) -> "Postings":
        """Each part comes with a new position for each of its own, or -1 to leave it out. Rows are sorted by word."""
        names = sorted({word for postings, _ in parts for word in postings.rows})
        number = {word: row for row, word in enumerate(names)}
        rows = np.array([number[word] for postings, _ in parts for word in postings.rows], dtype=np.int64)
        rows = np.repeat(rows, np.concatenate([np.diff(postings.offsets) for postings, _ in parts]))
        positions = np.concatenate([moved[postings.positions] for postings, moved in parts], dtype=np.int32)
        counts = np.concatenate([postings.counts for postings, _ in parts])
        kept = np.flatnonzero(positions >= 0)
        kept = kept[np.argsort(rows[kept] << 32 | positions[kept], kind="stable")]
        used, starts = np.unique(rows[kept], return_index=True)
        words_used = {names[old]: row for row, old in enumerate(used.tolist())}
        return cls(words_used, np.append(starts, len(kept)), positions[kept], counts[kept])

    def cells_of(self, word: str) -> slice:
        """The word's stretch of `positions` and `counts`."""
        row = self.rows.get(word)
        return slice(0) if row is None else slice(self.offsets[row], self.offsets[row + 1])

    def positions_of(self, word: str) -> np.ndarray:
        """In rising order."""
        return self.positions[self.cells_of(word)]


@dataclass(frozen=True, eq=False)
class Tokenised:
    texts: Sequence[str]
    terms: Postings
    words: Postings

    @classmethod
    def of(cls, texts: Sequence[str], language: str, earlier: "Tokenised | None" = None) -> "Tokenised":
        """Tokenising is most of the work of a small change, so the texts that `earlier` has are taken from it."""
        earlier = earlier or cls([], Postings.of([]), Postings.of([]))
        unclaimed: dict[str, list[int]] = {}
        for position, text in enumerate(earlier.texts):
            unclaimed.setdefault(text, []).append(position)
        moved, new = np.full(len(earlier.texts), -1), []
        for position, text in enumerate(texts):
            if unclaimed.get(text):
                moved[unclaimed[text].pop()] = position
            else:
                new.append(position)
        split = [list(map(sys.intern, words(texts[position]))) for position in new]
        terms_of = {word: terms(word, language) for word in set(chain.from_iterable(split))}
        spelt = {word for word in terms_of if len(word) > 3 and word.isalpha()}
        new_terms = Postings.of(chain.from_iterable(map(terms_of.__getitem__, own)) for own in split)
        new_words = Postings.of(filter(spelt.__contains__, own) for own in split)
        places = np.array(new, dtype=np.int64)
        return cls(
            texts,
            Postings.joined([(earlier.terms, moved), (new_terms, places)]),
            Postings.joined([(earlier.words, moved), (new_words, places)]),
        )


@dataclass(frozen=True, eq=False)
class Corpus:
    """A passage's place in `passages` is its position, and its row in `vectors`."""

    passages: Sequence[Passage]
    vectors: np.ndarray
    language: str
    terms: Postings
    words: Postings  # as they are spelt, to mend questions against
    sentence_vectors: np.ndarray  # half precision: they are many, and only a few are read for a question
    sentence_offsets: np.ndarray  # where each passage's rows start in them

    @classmethod
    def of(
        cls, passages: Sequence[Passage], vectors: Iterable[np.ndarray], language: str, earlier: Tokenised | None = None
    ) -> "Corpus":
        """`vectors` holds, for each passage, its own vector and then perhaps one for each sentence."""
        groups = [np.atleast_2d(rows) for rows in vectors] or [np.zeros((0, 1))]
        tokenised = Tokenised.of([passage.search_text for passage in passages], language, earlier)
        return cls(
            passages,
            np.concatenate([rows[:1] for rows in groups], dtype=np.float32),
            language,
            tokenised.terms,
            tokenised.words,
            np.concatenate([rows[1:] for rows in groups], dtype=np.float16),
            np.cumsum([0, *(len(rows[1:]) for rows in groups)]),
        )

    def sentence_similarities(self, position: int, vector: np.ndarray | None) -> tuple[float, ...]:
        """The cosine of each of the passage's sentences, or nothing if the embedder gave no vectors for them."""
        start, end = self.sentence_offsets[position : position + 2]
        return () if vector is None else tuple((self.sentence_vectors[start:end].astype(np.float32) @ vector).tolist())

    def __len__(self) -> int:
        return len(self.passages)

    @functools.cached_property
    def sources(self) -> np.ndarray:
        return np.array([passage.source for passage in self.passages], dtype=np.int64)

    def from_sources(self, sources: Collection[int]) -> np.ndarray:
        """True at each passage of these materials."""
        owners, lengths = self._runs
        return np.repeat(np.isin(owners, np.fromiter(sources, np.int64, len(sources))), lengths)

    @functools.cached_property
    def _runs(self) -> tuple[np.ndarray, np.ndarray]:
        """The material and the length of each stretch of passages from one material."""
        starts = np.flatnonzero(self.places == 0)
        return self.sources[starts], np.diff(starts, append=len(self))

    @functools.cached_property
    def kinds(self) -> np.ndarray:
        """Each passage's kind, as its place in PassageKind."""
        order = list(PassageKind)
        return np.array([order.index(passage.kind) for passage in self.passages], dtype=np.int8)

    @functools.cached_property
    def heading_terms(self) -> Postings:
        """The terms of the headings that each passage's sentences stand under."""
        terms_of = functools.cache(lambda heading: terms(heading or "", self.language))
        headings = (dict.fromkeys(s.locator.heading for s in passage.sentences) for passage in self.passages)
        return Postings.of([term for heading in own for term in terms_of(heading)] for own in headings)

    @functools.cached_property
    def places(self) -> np.ndarray:
        """How many passages of its own material come before each."""
        positions = np.arange(len(self))
        return positions - np.maximum.accumulate(np.where(np.diff(self.sources, prepend=-1) != 0, positions, 0))

    @functools.cached_property
    def words_by_initial(self) -> Mapping[str, list[str]]:
        groups: dict[str, list[str]] = {}
        for word in self.words.rows:
            groups.setdefault(word[0], []).append(word)
        return groups

    @functools.cached_property
    def acronyms(self) -> Mapping[str, Mapping[tuple[str, str], list[int]]]:
        """Definitions such as "binary search tree (BST)", with their positions, by the first term of either side."""
        found: dict[str, dict[tuple[str, str], list[int]]] = {}
        for position, passage in enumerate(self.passages):
            for match in _BRACKETED_ACRONYM.finditer(passage.text):
                before = re.findall(r"\w+", passage.text[max(0, match.start() - 120) : match.start()].lower())
                if meaning := self._spelling_out(match[1].lower(), before):
                    for first in {term for side in (match[1], meaning) for term in terms(side, self.language)[:1]}:
                        found.setdefault(first, {}).setdefault((match[1], meaning), []).append(position)
        return found

    def _spelling_out(self, acronym: str, before: list[str]) -> str:
        skipped = stop_words(self.language)
        for length in range(len(acronym), len(acronym) + 3):
            phrase = before[-length:]
            initials = ("".join(w[0] for w in phrase), "".join(w[0] for w in phrase if w not in skipped))
            if acronym in initials:
                return " ".join(phrase)
        return ""
