"""A contract is worth only the faults that it catches."""

import time
from dataclasses import replace

import numpy as np
import pytest

import ragcore
from ragcore import Action, Block, BlockKind, Document, Generation, Hit, Match, Quote, Route, testing
from ragcore.errors import PluginFault
from ragcore.extension.component import Kind
from ragcore.extension.registry import BASES
from tests.ragcore.extension.starters import STARTERS, returning, searching, variant


class KeepsItsRequest(STARTERS[Kind.RERANKER]):
    def rerank(self, request):
        self.request = request
        time.sleep(0.002)
        return super().rerank(self.request)


class Undescribed(ragcore.Options):
    size: int = 1


class WritesWhenOpened(STARTERS[Kind.RETRIEVER]):
    def open(self, request):
        (request.folder / "opened").touch()
        return super().open(request)


def ignoring_the_filter(request, proper):
    return proper(replace(request, allowed=np.ones_like(request.allowed)))


def filtering_late(request, proper):
    return [hit for hit in ignoring_the_filter(request, proper) if request.allowed[hit.position]]


def padding(request, proper):
    hits = proper(request)
    return hits + hits[-1:] * (request.limit - len(hits))


def latin_only(request, proper):
    return proper(replace(request, terms=[term for term in request.terms if term.isascii()]))


def paragraph(text, **place):
    return Document((Block(BlockKind.PARAGRAPH, text, ragcore.Locator(**place)),))


WRONG = [
    (returning(Kind.RANKER, lambda r: [0.0] * len(r.candidates)), "scores_come_in_the_order_of_the_candidates"),
    (variant(Kind.RANKER, read_on=lambda self, request: 0), "candidates_that_the_reranker_did_not_read"),
    (returning(Kind.QUERY_SCORER, lambda r: ragcore.QueryConfidence(140)), "it_keeps_its_contract_in_a_course"),
    (returning(Kind.QUERY_SCORER, lambda r: ragcore.QueryConfidence(70)), "a_clear_question_scores_above_a_vague_one"),
    (returning(Kind.ROUTER, lambda r: Route(Action.USE_CACHE, "Always.")), "every_situation_gets_a_valid_route"),
    (returning(Kind.ROUTER, lambda r: Route(Action.EXPANDED, "So.", 9, True)), "every_situation_gets_a_valid_route"),
    (returning(Kind.MATCHER, lambda r: [1.0] * len(r.known)), "near_misses_do_not_match"),
    (variant(Kind.ROUTER, Options=Undescribed), "its_options_are_described_and_strict"),
    (variant(Kind.ROUTER, name="a,b"), "it_can_be_registered"),
    (returning(Kind.EMBEDDER, lambda r: np.ones((1, 8))), "each_text_gets_its_own_row"),
    (returning(Kind.EMBEDDER, lambda r: np.ones((len(r.texts), 8))), "a_question_is_closest_to_its_answer"),
    (
        returning(Kind.EMBEDDER, lambda r: np.random.default_rng().normal(size=(len(r.texts), 256))),
        "a_new_instance_gives_the_same_vectors",
    ),
    (searching(ignoring_the_filter), "only_allowed_passages_are_returned"),
    (searching(filtering_late), "the_filter_comes_before_the_limit"),
    (searching(padding), "a_limit_above_or_below_the_number_of_matches"),
    (searching(lambda r, proper: proper(r)[::-1]), "hits_come_best_first"),
    (searching(lambda r, proper: proper(r) or [Hit(0, 0.0)]), "an_index_of_no_passages"),
    (searching(lambda r, proper: proper(r)[1:]), "a_course_of_one_passage"),
    (searching(latin_only), "non_latin_text_is_found"),
    (WritesWhenOpened, "a_saved_index_is_opened_again"),
    (returning(Kind.RERANKER, lambda r: [-3.0] * len(r.candidates)), "it_keeps_its_contract_in_a_course"),
    (returning(Kind.RERANKER, lambda r: [0.6]), "scores_come_in_the_order_of_the_candidates"),
    (
        returning(Kind.RERANKER, lambda r: sorted((c.coverage for c in r.candidates), reverse=True)),
        "scores_come_in_the_order_of_the_candidates",
    ),
    (returning(Kind.RERANKER, lambda r: [len(r.question.encode("ascii")) / 99] * len(r.candidates)), "non_latin_text"),
    (KeepsItsRequest, "several_threads_share_one_instance"),
    (returning(Kind.EVIDENCE_SCORER, lambda r: ragcore.EvidenceConfidence(1.0)), "evidence_scores_above_none"),
    (
        returning(Kind.EVIDENCE_SCORER, lambda r: ragcore.EvidenceConfidence(r.ranked[1].share)),
        "a_course_of_one_passage",
    ),
    (
        returning(Kind.GENERATOR, lambda r: Generation("On the 14th.", [Quote(r.context[0], "It is on the 14th.")])),
        "the_answer_comes_from_the_context",
    ),
    (variant(Kind.PARSER, match=lambda self, source: Match.BY_CONTENT), "it_leaves_other_files_alone"),
    (returning(Kind.PARSER, lambda s: paragraph(s.path.read_text("latin-1"))), "non_latin_text"),
    (returning(Kind.PARSER, lambda s: paragraph(s.path.read_text("utf-8"), page=0)), "it_keeps_the_text"),
    (returning(Kind.PARSER, lambda s: "text"), "a_damaged_file_is_read_or_gives_a_parse_error"),
    (returning(Kind.SOURCE, lambda r: []), "an_outage_is_an_error_and_not_an_empty_listing"),
    (returning(Kind.SOURCE, lambda r: [ragcore.SourceItem("a", "a.txt", b"")] * 2), "it_lists_what_is_there"),
    (
        returning(Kind.SOURCE, lambda r: [ragcore.SourceItem(str(time.time_ns()), "a.txt", b"")]),
        "keys_and_stamps_stay_while_nothing_changes",
    ),
    (variant(Kind.SOURCE, checked_address=lambda self, r: r.address), "it_says_which_address_it_wants"),
]


def kind_of(component):
    return next(kind for kind, base in BASES.items() if issubclass(component, base))


def run(component, test):
    contract = getattr(testing, f"{BASES[kind_of(component)].__name__}Contract")
    getattr(type("Test", (contract,), {"component": component})(), f"test_{test}")()


@pytest.mark.parametrize(("component", "test"), WRONG, ids=[f"{kind_of(c)}-{test}" for c, test in WRONG])
def test_a_wrong_component_fails_where_the_starter_passes(component, test):
    run(STARTERS[kind_of(component)], test)
    with pytest.raises((AssertionError, PluginFault)):
        run(component, test)


def test_each_kind_has_a_wrong_component():
    assert {kind_of(component) for component, _ in WRONG} == set(Kind)
