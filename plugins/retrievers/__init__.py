from plugins.retrievers.bm25 import Bm25Retriever
from plugins.retrievers.hnsw import HnswRetriever
from ragcore import Retriever, hookimpl


@hookimpl
def register_retrievers() -> list[type[Retriever]]:
    return [HnswRetriever, Bm25Retriever]
