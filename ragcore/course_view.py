"""The part of a course that one caller may see now. Every count that it gives leaves the rest out."""

import functools
import math
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass

import numpy as np

from ragcore.corpus import Corpus
from ragcore.filters import Predicate
from ragcore.passages import Material, Passage, PassageKind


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
        mask = np.isin(self._corpus.sources, list(self.materials))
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
        """Positive even in a course of one passage."""
        count = len(self.positions_with(term))
        return math.log(1 + (self.size - count + 0.5) / (count + 0.5))

    def term_weights(self, terms: Iterable[str]) -> dict[str, float]:
        """Each term's share of the terms' total IDF."""
        weights = {term: self.idf(term) for term in terms}
        total = sum(weights.values())
        return {term: weight / total for term, weight in weights.items()}

    def matching(self, predicate: Predicate) -> np.ndarray:
        """The visible passages that pass a filter. A material's own `kind` counts beside its passages' kinds."""
        mask = np.zeros(len(self._corpus), dtype=bool)
        for number, kind in enumerate(PassageKind):
            passing = [id for id, material in self.materials.items() if predicate(self._metadata(material, kind))]
            mask |= (self._corpus.kinds == number) & np.isin(self._corpus.sources, passing)
        return mask

    def _metadata(self, material: Material, kind: PassageKind) -> Mapping[str, object]:
        own = material.metadata.get("kind")
        kinds = [kind.value, *(own if isinstance(own, list) else [own])]
        return {"language": self.language, "material": material.name, **material.metadata, "kind": kinds}


def coverage(weights: Mapping[str, float], present: Collection[str]) -> float:
    """The share of a question's term weights that a text with these terms holds."""
    return sum(weight for term, weight in weights.items() if term in present)
