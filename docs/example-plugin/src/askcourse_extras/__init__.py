from askcourse_extras.diverse import DiverseReranker
from askcourse_extras.sparse import Bm25sRetriever
from askcourse_extras.thorough import ThoroughRouter
from askcourse_extras.vocabulary import VocabularyScorer
from ragcore import QueryScorer, Reranker, Retriever, Router, hookimpl

API_VERSION = 1


@hookimpl
def register_query_scorers() -> list[type[QueryScorer]]:
    return [VocabularyScorer]


@hookimpl
def register_routers() -> list[type[Router]]:
    return [ThoroughRouter]


@hookimpl
def register_retrievers() -> list[type[Retriever]]:
    return [Bm25sRetriever]


@hookimpl
def register_rerankers() -> list[type[Reranker]]:
    return [DiverseReranker]
