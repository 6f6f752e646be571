"""The original models on PyTorch: the source of an export, the fallback without one, and the way to use a GPU."""

import threading
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
from sentence_transformers import CrossEncoder, SentenceTransformer
from tokenizers import Tokenizer
from transformers import AutoModelForQuestionAnswering, AutoTokenizer

from plugins.models.catalog import Role
from plugins.models.interfaces import Span, best_span, unit_rows
from ragcore import Unavailable

LONGEST_PAIR_TOKENS = 512
# The other attention implementations do not trace into an ONNX graph.
TRACEABLE = {"attn_implementation": "eager"}


def _fetch(name: str, load: Callable[..., Any]) -> Any:
    """Prefer the cached copy, so that a model which is already here needs no network."""
    try:
        return load(local_files_only=True)
    except Exception:
        pass
    try:
        return load()
    except Exception as error:
        cause = str(error).strip().partition("\n")[0][:200]
        if Path(name).is_absolute():
            raise Unavailable(f"The folder {name} holds no model that can be loaded ({cause}).") from error
        raise Unavailable(
            f"The model {name} is not on this machine and could not be downloaded. Check its name and the "
            f"connection to huggingface.co, or copy the model here and name its folder in ASKCOURSE_MODELS. ({cause})"
        ) from error


class TorchModel:
    tokenizer: Any
    max_tokens: int
    model: Any

    def __init__(self, name: str, device: str) -> None:
        self._lock = threading.Lock()  # a transformers tokenizer changes its own settings as it runs

    def forward(self, inputs: dict[str, torch.Tensor]) -> torch.Tensor:
        """The computation that an export captures."""
        raise NotImplementedError

    def manifest(self) -> dict[str, Any]:
        return {"max_tokens": self.max_tokens}


class TorchEncoder(TorchModel):
    def __init__(self, name: str, device: str) -> None:
        super().__init__(name, device)
        self.model = _fetch(name, lambda **how: SentenceTransformer(name, device=device, model_kwargs=TRACEABLE, **how))
        self.tokenizer = self.model.tokenizer
        self.max_tokens = min(self.model.max_seq_length or LONGEST_PAIR_TOKENS, 8192)
        # E5 models need these prefixes but do not declare them.
        prompts = {"query": "query: ", "passage": "passage: "} if "e5-" in Path(name).name.lower() else {}
        prompts |= {key: prompt for key, prompt in self.model.prompts.items() if prompt}
        self._question_prefix = prompts.get("query", "")
        self._passage_prefix = prompts.get("document") or prompts.get("passage", "")

    def count_tokens(self, text: str) -> int:
        with self._lock:
            return len(self.tokenizer(self._passage_prefix + text, verbose=False)["input_ids"])

    def encode(self, texts: Sequence[str], *, questions: bool) -> np.ndarray:
        prefix = self._question_prefix if questions else self._passage_prefix
        with self._lock:
            return unit_rows(self.model.encode(list(texts), prompt=prefix, show_progress_bar=False))

    def forward(self, inputs: dict[str, torch.Tensor]) -> torch.Tensor:
        return self.model(inputs)["sentence_embedding"]

    def manifest(self) -> dict[str, Any]:
        return super().manifest() | {"question_prefix": self._question_prefix, "passage_prefix": self._passage_prefix}


class TorchPairScorer(TorchModel):
    def __init__(self, name: str, device: str) -> None:
        super().__init__(name, device)
        self.model = _fetch(name, lambda **how: CrossEncoder(name, device=device, model_kwargs=TRACEABLE, **how))
        self.tokenizer = self.model.tokenizer
        self.max_tokens = min(self.tokenizer.model_max_length, LONGEST_PAIR_TOKENS)

    def logits(self, pairs: Sequence[tuple[str, str]]) -> np.ndarray:
        with self._lock:
            scores = self.model.predict(list(pairs), activation_fn=torch.nn.Identity(), show_progress_bar=False)
        return np.asarray(scores).reshape(len(pairs), -1)

    def forward(self, inputs: dict[str, torch.Tensor]) -> torch.Tensor:
        return self.model.model(**inputs).logits


class TorchSpanReader(TorchModel):
    def __init__(self, name: str, device: str) -> None:
        super().__init__(name, device)
        model = _fetch(name, lambda **how: AutoModelForQuestionAnswering.from_pretrained(name, **TRACEABLE, **how))
        self.model = model.to(device).eval()
        self.tokenizer = _fetch(name, lambda **how: AutoTokenizer.from_pretrained(name, **how))
        self.max_tokens = min(self.tokenizer.model_max_length, LONGEST_PAIR_TOKENS)
        self._pair_tokenizer = Tokenizer.from_str(self.tokenizer.backend_tokenizer.to_str())
        self._pair_tokenizer.no_padding()
        self._pair_tokenizer.enable_truncation(self.max_tokens)

    def read(self, question: str, texts: Sequence[str]) -> list[Span]:
        spans = []
        for text in texts:
            encoding = self._pair_tokenizer.encode(question, text)
            columns = {"input_ids": encoding.ids, "token_type_ids": encoding.type_ids}
            inputs = {key: torch.tensor([column], device=self.model.device) for key, column in columns.items()}
            with torch.inference_mode():
                spans.append(best_span(encoding, self.forward(inputs)[0].cpu().numpy()))
        return spans

    def forward(self, inputs: dict[str, torch.Tensor]) -> torch.Tensor:
        known = {key: value for key, value in inputs.items() if key in self.tokenizer.model_input_names}
        output = self.model(**known)
        return torch.stack([output.start_logits, output.end_logits], dim=-1)


TORCH_MODELS: dict[Role, type[TorchModel]] = {
    Role.EMBEDDER: TorchEncoder,
    Role.RERANKER: TorchPairScorer,
    Role.READER: TorchSpanReader,
}
