import random
from collections import Counter

import numpy as np
import pytest

from ragcore import terms, words
from ragcore.index.corpus import Tokenised

PIECES = "Running runs the CS101 O(n log n) C++ C# can't it's 2nd Sept 3.14 ﬁnal Straße İ 시험은 期末考试 परीक्षा x2y"


@pytest.mark.parametrize("language", ["en", "de", "ko", "mul"])
def test_a_corpus_holds_just_the_terms_of_each_passage(language):
    chance = random.Random(0)
    texts = [PIECES, "", *(" ".join(chance.choices(PIECES.split(), k=12)) for _ in range(30))]

    postings = Tokenised.of(texts, language).terms

    found = [Counter() for _ in texts]
    for term in postings.rows:
        for position, count in zip(postings.positions_of(term), postings.counts[postings.cells_of(term)], strict=True):
            found[position][term] = count
    assert found == [Counter(terms(text, language)) for text in texts]


def test_words_are_the_same_with_and_without_an_order_of_growth_beside_them():
    chance, pieces = random.Random(0), [piece for piece in PIECES.split() if "O(" not in piece]
    for _ in range(200):
        text = "".join(piece + chance.choice([" ", "\n", "", ", ", "-"]) for piece in chance.choices(pieces, k=8))
        assert words(f"{text} O(n log n)") == [*words(text), "o(nlogn)"]


def test_building_on_earlier_texts_gives_what_starting_afresh_does():
    chance, earlier = random.Random(0), None
    pool = ["", *(" ".join(chance.choices(PIECES.split(), k=3)) for _ in range(15))]
    for _ in range(50):
        texts = chance.choices(pool, k=chance.randrange(12))

        earlier, afresh = Tokenised.of(texts, "en", earlier), Tokenised.of(texts, "en")

        for name in ("terms", "words"):
            np.testing.assert_equal(vars(getattr(earlier, name)), vars(getattr(afresh, name)))
