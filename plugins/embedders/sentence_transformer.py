"""Embeds with any sentence-transformers model."""

import functools

import numpy as np

from plugins.fitted import message_weights
from plugins.inference import Encoder, LocalModel, ModelOptions, Role, choose_model, load_encoder
from ragcore import Embedder, EmbedPassagesRequest, EmbedRequest


class SentenceTransformerEmbedder(Embedder):
    name = "sentence-transformers"
    Options = ModelOptions

    @functools.cached_property
    def _model(self) -> LocalModel:
        return choose_model(self.setup, Role.EMBEDDER, self.options.model)

    def models_used(self) -> list[LocalModel]:
        return [self._model]

    @property
    def model(self) -> str:
        return self._model.fingerprint or f"{self._model.name} (missing)"

    @property
    def max_tokens(self) -> int:
        return self._encoder().max_tokens

    def warm_up(self) -> None:
        self._encoder()

    def count_tokens(self, text: str) -> int:
        return self._encoder().count_tokens(text)

    def embed(self, request: EmbedRequest) -> np.ndarray:
        return self._encoder().encode(request.texts, questions=request.questions)

    def embed_passages(self, request: EmbedPassagesRequest) -> list[np.ndarray]:
        texts = [passage.search_text for passage in request.passages]
        return self._encoder().encode_parts(texts, [passage.search_spans for passage in request.passages])

    def message_weights(self) -> dict[str, list[float]]:
        return message_weights(self._model).get(self.model, {})

    def _encoder(self) -> Encoder:
        return load_encoder(self._model)
