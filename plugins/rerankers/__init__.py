from plugins.rerankers.cross_encoder import CrossEncoderReranker
from ragcore import Reranker, hookimpl


@hookimpl
def register_rerankers() -> list[type[Reranker]]:
    return [CrossEncoderReranker]
