"""The original models on PyTorch: the source of an export, the fallback without one, and the way to use a GPU."""

import threading
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
from sentence_transformers import CrossEncoder, SentenceTransformer
from tokenizers import Encoding, Tokenizer
from transformers import AutoModelForQuestionAnswering, AutoTokenizer

from plugins.inference.catalog import LONGER_INPUTS, Role
from plugins.inference.interfaces import PairScore, Span, Spans, best_span, chance_of, pair_score, unit_rows, with_parts
from plugins.inference.trimming import drop_masks, finish_first_token_alone
from ragcore import Unavailable

LONGEST_PAIR_TOKENS = 512
# The other attention implementations do not trace into an ONNX graph.
TRACEABLE: dict[str, Any] = {"attn_implementation": "eager"}


def _fetch(name: str, load: Callable[..., Any]) -> Any:
    """Prefer the cached copy, so that a model which is already here needs no network."""
    try:
        return _whole(load(local_files_only=True))
    except Exception:
        pass
    try:
        return _whole(load())
    except Exception as error:
        cause = str(error).strip().partition("\n")[0][:200]
        if Path(name).is_absolute():
            raise Unavailable(f"The folder {name} holds no model that can be loaded ({cause}).") from error
        raise Unavailable(
            f"The model {name} is not on this machine and could not be downloaded. Check its name and the "
            f"connection to huggingface.co, or copy the model here and name its folder in ASKCOURSE_MODELS. ({cause})"
        ) from error


def _whole(loaded: Any) -> Any:
    # When its files are missing, transformers makes a tokenizer of the special tokens alone and says nothing.
    tokenizer = getattr(loaded, "tokenizer", loaded)
    if hasattr(tokenizer, "all_special_ids") and len(tokenizer) <= len(tokenizer.all_special_ids) + 1:
        raise OSError("its tokenizer has no vocabulary")
    return loaded


class TorchModel:
    tokenizer: Any
    max_tokens: int
    model: Any

    def __init__(self, name: str, device: str) -> None:
        self._lock = threading.Lock()  # a transformers tokenizer changes its own settings as it runs

    def forward(self, inputs: dict[str, torch.Tensor]) -> tuple[torch.Tensor, ...]:
        """The computation that an export captures."""
        raise NotImplementedError

    def trim(self) -> None:
        """Drop work that `forward`'s results do not depend on, before an export."""
        drop_masks(self.model)

    def manifest(self) -> dict[str, Any]:
        return {"max_tokens": self.max_tokens}


class TorchEncoder(TorchModel):
    def __init__(self, name: str, device: str) -> None:
        super().__init__(name, device)
        self.model = _fetch(name, lambda **how: SentenceTransformer(name, device=device, model_kwargs=TRACEABLE, **how))
        self.tokenizer = self.model.eval().tokenizer
        self.max_tokens = LONGER_INPUTS.get(name) or min(self.model.max_seq_length or LONGEST_PAIR_TOKENS, 8192)
        self.model.max_seq_length = self.max_tokens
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

    def encode_parts(self, texts: Sequence[str], spans: Sequence[Spans]) -> list[np.ndarray]:
        shape = {"padding": True, "truncation": True, "max_length": self.max_tokens, "return_tensors": "pt"}
        with self._lock, torch.inference_mode():
            inputs = self.tokenizer([self._passage_prefix + t for t in texts], return_offsets_mapping=True, **shape)
            ends = inputs.pop("offset_mapping")[:, :, 1].numpy() - len(self._passage_prefix)
            vectors, tokens = (out.float().cpu().numpy() for out in self.forward(dict(inputs.to(self.model.device))))
        return list(map(with_parts, vectors, tokens, ends, spans))

    def forward(self, inputs: dict[str, torch.Tensor]) -> tuple[torch.Tensor, ...]:
        output = self.model(inputs)
        return output["sentence_embedding"], output["token_embeddings"]

    def trim(self) -> None:
        drop_masks(getattr(self.model[0], "auto_model", None))

    def manifest(self) -> dict[str, Any]:
        return super().manifest() | {"question_prefix": self._question_prefix, "passage_prefix": self._passage_prefix}


class TorchPairModel(TorchModel):
    """A model that reads two texts at once."""

    def _take(self, model: Any, tokenizer: Any) -> None:
        self.model, self.tokenizer = model.eval(), tokenizer
        self.max_tokens = min(tokenizer.model_max_length, LONGEST_PAIR_TOKENS)
        self._pair_tokenizer = Tokenizer.from_str(tokenizer.backend_tokenizer.to_str())
        self._pair_tokenizer.no_padding()
        self._pair_tokenizer.enable_truncation(self.max_tokens)

    def _run(self, first: str, second: str) -> tuple[Encoding, list[np.ndarray]]:
        encoding = self._pair_tokenizer.encode(first, second)
        columns = {"input_ids": encoding.ids, "token_type_ids": encoding.type_ids}
        known = (key for key in columns if key in self.tokenizer.model_input_names)
        inputs = {key: torch.tensor([columns[key]], device=self.model.device) for key in known}
        with self._lock, torch.inference_mode():
            return encoding, [output[0].float().cpu().numpy() for output in self.forward(inputs)]


class TorchPairScorer(TorchPairModel):
    def __init__(self, name: str, device: str) -> None:
        super().__init__(name, device)
        loaded = _fetch(name, lambda **how: CrossEncoder(name, device=device, model_kwargs=TRACEABLE, **how))
        self._take(loaded.model, loaded.tokenizer)

    def score(self, pairs: Sequence[tuple[str, str]]) -> list[PairScore]:
        return [pair_score(encoding, *outputs) for encoding, outputs in (self._run(*pair) for pair in pairs)]

    def forward(self, inputs: dict[str, torch.Tensor]) -> tuple[torch.Tensor, ...]:
        output = self.model(**inputs, output_attentions=True)
        # In the last layer but one, the question's tokens look at the words that answer it.
        return output.logits, output.attentions[-2:][0].mean(dim=1)

    def trim(self) -> None:
        super().trim()
        if self.model.config.num_hidden_layers > 1:  # else the attention that is wanted is the last layer's own
            finish_first_token_alone(self.model)


class TorchSpanReader(TorchPairModel):
    def __init__(self, name: str, device: str) -> None:
        super().__init__(name, device)
        model = _fetch(name, lambda **how: AutoModelForQuestionAnswering.from_pretrained(name, **TRACEABLE, **how))
        self._take(model.to(device), _fetch(name, lambda **how: AutoTokenizer.from_pretrained(name, **how)))

    def read(self, question: str, text: str) -> Span:
        encoding, outputs = self._run(question, text)
        return best_span(encoding, *outputs)

    def forward(self, inputs: dict[str, torch.Tensor]) -> tuple[torch.Tensor, ...]:
        output = self.model(**inputs)
        return (torch.stack([output.start_logits, output.end_logits], dim=-1),)


class TorchEntailer(TorchPairModel):
    def __init__(self, name: str, device: str) -> None:
        super().__init__(name, device)
        loaded = _fetch(name, lambda **how: CrossEncoder(name, device=device, model_kwargs=TRACEABLE, **how))
        self._take(loaded.model, loaded.tokenizer)
        labels = {label.lower(): int(place) for place, label in self.model.config.id2label.items()}
        if "entailment" not in labels:
            raise Unavailable(f"The model {name} cannot check sentences: none of its labels is 'entailment'.")
        self._label = labels["entailment"]

    def entails(self, pairs: Sequence[tuple[str, str]]) -> list[float]:
        return [chance_of(self._label, self._run(*pair)[1][0]) for pair in pairs]

    def knows(self, word: str) -> bool:
        return len(self._pair_tokenizer.encode(f" {word}", add_special_tokens=False)) == 1

    def forward(self, inputs: dict[str, torch.Tensor]) -> tuple[torch.Tensor, ...]:
        return (self.model(**inputs).logits,)

    def manifest(self) -> dict[str, Any]:
        return super().manifest() | {"entailment_label": self._label}


TORCH_MODELS: dict[Role, type[TorchModel]] = {
    Role.EMBEDDER: TorchEncoder,
    Role.RERANKER: TorchPairScorer,
    Role.READER: TorchSpanReader,
    Role.ENTAILMENT: TorchEntailer,
}
