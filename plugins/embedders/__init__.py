from plugins.embedders.sentence_transformer import SentenceTransformerEmbedder
from ragcore import Embedder, hookimpl


@hookimpl
def register_embedders() -> list[type[Embedder]]:
    return [SentenceTransformerEmbedder]
