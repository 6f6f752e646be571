import askcourse_extras

from ragcore.testing import QueryScorerContract, RerankerContract, RetrieverContract, RouterContract


class TestVocabulary(QueryScorerContract):
    component = askcourse_extras.VocabularyScorer

    def test_terms_that_stand_together_score_higher(self):
        course = {"a": "Mitosis divides the nucleus.", "b": "Enzymes speed up reactions."}
        together, apart = (self.request(text, course) for text in ("Mitosis nucleus?", "Mitosis enzymes?"))
        assert self.build().score(together).score > self.build().score(apart).score


class TestThorough(RouterContract):
    component = askcourse_extras.ThoroughRouter

    def test_even_a_clear_question_gets_the_widest_search(self):
        assert self.ask("When is the midterm exam?")["route"]["action"] == "retrieve-aggressive"


class TestBm25s(RetrieverContract):
    component = askcourse_extras.Bm25sRetriever


class TestDiverse(RerankerContract):
    component = askcourse_extras.DiverseReranker

    def test_a_repeat_is_marked_down(self):
        course = {
            "slides": "The final exam is in May.",
            "notes": "The final exam is in May!",
            "rules": "The final exam allows one sheet.",
        }
        request = self.request("When is the final exam?", course)
        names = [candidate.material.name for candidate in request.candidates]
        scores = {name: result.score for name, result in zip(names, self.build().rerank(request), strict=True)}
        repeat, first = sorted([scores["slides"], scores["notes"]])
        assert repeat < first / 10
