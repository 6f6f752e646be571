"""The part of a course that one caller may see now. Every count that it gives leaves the rest out."""

import functools
import math
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass

import numpy as np

from ragcore.index.corpus import Corpus
from ragcore.index.filters import Filter
from ragcore.values.passages import Material, Passage, PassageKind

SMALL_COURSE = 20  # passages
MOST_GROUPINGS = 8

_Groups = list[tuple[Mapping[str, object], list[int]]]  # the metadata of one material, and the ids of all like it


@dataclass(frozen=True, eq=False)
class CourseView:
    code: str
    _corpus: Corpus
    materials: Mapping[int, Material]  # the visible ones, by id

    @property
    def language(self) -> str:
        return self._corpus.language

    @functools.cached_property
    def visible(self) -> np.ndarray:
        """True at the position of each passage that the caller may see."""
        mask = self._corpus.from_sources(self.materials)
        mask.flags.writeable = False
        return mask

    @functools.cached_property
    def size(self) -> int:
        return int(self.visible.sum())

    def passage(self, position: int) -> Passage:
        if not self.visible[position]:
            raise IndexError(f"passage {position} is not visible")
        return self._corpus.passages[position]

    def positions_with(self, term: str) -> np.ndarray:
        positions = self._corpus.terms.positions_of(term)
        return positions[self.visible[positions]]

    def materials_with(self, term: str) -> np.ndarray:
        """The material id of each visible passage that holds the term."""
        return self._corpus.sources[self.positions_with(term)]

    def heads(self, term: str) -> bool:
        """Whether the term is in a heading of a visible material."""
        return bool(self.visible[self._corpus.heading_terms.positions_of(term)].any())

    def idf(self, term: str) -> float:
        """A tiny course counts as a small one, since a few passages say little of how rare a word is."""
        count = len(self.positions_with(term))
        return math.log(1 + (max(self.size, SMALL_COURSE) - count + 0.5) / (count + 0.5))

    def term_weights(self, terms: Iterable[str]) -> dict[str, float]:
        """Each term's share of the terms' total IDF."""
        weights = {term: self.idf(term) for term in terms}
        total = sum(weights.values())
        return {term: weight / total for term, weight in weights.items()}

    def matching(self, wanted: Filter) -> np.ndarray:
        """The visible passages that pass a filter. A material's own `kind` counts beside its passages' kinds."""
        mask = np.zeros(len(self._corpus), dtype=bool)
        alike = self._alike(wanted.keys)
        for kind in PassageKind if "kind" in wanted.keys else [None]:
            passing = [id for metadata, ids in alike if wanted(_with_kind(metadata, kind)) for id in ids]
            of_kind = True if kind is None else self._corpus.kinds == list(PassageKind).index(kind)
            mask |= of_kind & self._corpus.from_sources(passing)
        return mask

    def _alike(self, keys: frozenset[str]) -> _Groups:
        """Materials that agree on these keys, so that a large course is filtered with a few tests."""
        if (known := self._groupings.get(keys)) is not None:
            return known
        groups: dict[str, tuple[Mapping[str, object], list[int]]] = {}
        for id, material in self.materials.items():
            metadata = {"language": self.language, "material": material.name, **material.metadata}
            groups.setdefault(repr([*map(metadata.get, keys)]), (metadata, []))[1].append(id)
        found = list(groups.values())
        if len(self._groupings) < MOST_GROUPINGS:  # callers choose the keys
            self._groupings[keys] = found
        return found

    @functools.cached_property
    def _groupings(self) -> dict[frozenset[str], _Groups]:
        return {}


def _with_kind(metadata: Mapping[str, object], kind: PassageKind | None) -> Mapping[str, object]:
    if kind is None:
        return metadata
    own = metadata.get("kind")
    return {**metadata, "kind": [kind.value, *(own if isinstance(own, list) else [own])]}


def coverage(weights: Mapping[str, float], present: Collection[str]) -> float:
    """The share of a question's term weights that a text with these terms holds."""
    return sum(weight for term, weight in weights.items() if term in present)
