"""The original models on PyTorch: the source of an export, the fallback without one, and the way to use a GPU."""

import functools
import operator
import threading
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
from safetensors import SafetensorError
from sentence_transformers import CrossEncoder, SentenceTransformer
from tokenizers import Encoding, Tokenizer

from plugins.inference.catalog import Role
from plugins.inference.checkpoint import Checkpoint
from plugins.inference.difference import merge_difference
from plugins.inference.interfaces import PairScore, Spans, chance_of, pair_score, unit_rows, with_parts
from plugins.inference.prompts import pair_template, without_prompt
from plugins.inference.trimming import drop_masks, finish_first_token_alone
from ragcore import Unavailable

USUAL_TOKENS = 512  # for a model that declares no limit
MOST_TOKENS = 8192
# Half precision and the other attention implementations do not trace into an ONNX graph that a CPU runs.
TRACEABLE: dict[str, Any] = {"attn_implementation": "eager", "dtype": torch.float32}


def _fetch(checkpoint: Checkpoint, load: Callable[..., Any]) -> Any:
    """Prefer the cached copy, so that a model which is already here needs no network."""
    name, load = checkpoint.name, functools.partial(load, checkpoint.name, revision=checkpoint.revision or None)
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


def _fine_tune(checkpoint: Checkpoint, model: Any) -> Any:
    """Merges the checkpoint's difference into the model, and gives its sentence head if it has one."""
    try:
        return merge_difference(file, model) if (file := checkpoint.difference_file) else None
    except (KeyError, RuntimeError, SafetensorError) as error:
        raise Unavailable(f"{file} is not a difference from the model {checkpoint.name} ({error!r:.200}).") from error


class TorchModel:
    tokenizer: Any
    max_tokens: int
    model: Any
    whole: torch.nn.Module  # with any modules that follow `model`

    def __init__(self, checkpoint: Checkpoint, device: str) -> None:
        self._lock = threading.Lock()  # a transformers tokenizer changes its own settings as it runs

    def forward(self, inputs: dict[str, torch.Tensor]) -> tuple[torch.Tensor, ...]:
        """The computation that an export captures."""
        raise NotImplementedError

    def trim(self) -> None:
        """Drop work that `forward`'s results do not depend on, before an export."""
        drop_masks(self.model)

    def manifest(self) -> dict[str, Any]:
        return {"max_tokens": self.max_tokens}

    def plain_tokenizer(self) -> Tokenizer:
        """A copy that needs no transformers."""
        tokenizer = Tokenizer.from_str(self.tokenizer.backend_tokenizer.to_str())
        tokenizer.no_padding()
        tokenizer.enable_truncation(self.max_tokens)
        return tokenizer


def _token_limit(checkpoint: Checkpoint, declared: int | None) -> int:
    return checkpoint.max_tokens or min(declared or USUAL_TOKENS, MOST_TOKENS)


class TorchEncoder(TorchModel):
    def __init__(self, checkpoint: Checkpoint, device: str) -> None:
        super().__init__(checkpoint, device)
        load = functools.partial(SentenceTransformer, device=device, model_kwargs=TRACEABLE)
        self.model = self.whole = _fetch(checkpoint, load)
        _fine_tune(checkpoint, getattr(self.model[0], "auto_model", None))
        self.tokenizer = self.model.eval().tokenizer
        self.max_tokens = self.model.max_seq_length = _token_limit(checkpoint, self.model.max_seq_length)
        prompts = self.model.prompts
        usual = prompts.get(self.model.default_prompt_name, "")
        self._question_prefix = prompts.get("query") or usual or checkpoint.question_prompt
        declared = prompts.get("document") or prompts.get("passage") or prompts.get("corpus")
        for_both = usual if self.model.default_prompt_name != "query" else ""
        self._passage_prefix = declared or for_both or checkpoint.passage_prompt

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
        output = inputs
        for module in self.model:
            if not getattr(module, "include_prompt", True):
                prompts = (self._question_prefix, self._passage_prefix)
                output["attention_mask"] = without_prompt(inputs, self.tokenizer, *prompts)
            output = module(output)
        return output["sentence_embedding"], output["token_embeddings"]

    def trim(self) -> None:
        drop_masks(getattr(self.model[0], "auto_model", None))

    def manifest(self) -> dict[str, Any]:
        return super().manifest() | {"question_prefix": self._question_prefix, "passage_prefix": self._passage_prefix}


class TorchPairModel(TorchModel):
    """A model that reads two texts at once."""

    def __init__(self, checkpoint: Checkpoint, device: str) -> None:
        super().__init__(checkpoint, device)
        loaded = _fetch(checkpoint, functools.partial(CrossEncoder, device=device, model_kwargs=TRACEABLE)).eval()
        self._template = pair_template(loaded)
        self.model, self.whole, self.tokenizer = loaded.model, loaded, loaded.tokenizer
        self.max_tokens = _token_limit(checkpoint, loaded.max_seq_length)
        self._pair_tokenizer = self.plain_tokenizer()
        self._first, *self._head = loaded

    def _scores(self, inputs: dict[str, torch.Tensor], **wanted: bool) -> tuple[torch.Tensor, Any]:
        """What the cross-encoder's last module gives, and the transformer's own output, which it would drop."""
        path = next(iter(self._first.modality_config.values()))["method_output_name"]
        path = [path] if isinstance(path, str) else path
        last_only = {"logits_to_keep": 1} if self._first.transformer_task == "text-generation" else {}
        output = self.model(**inputs, **{"output_hidden_states": "hidden_states" in path, **wanted, **last_only})
        features = {**inputs, self._first.module_output_name: functools.reduce(operator.getitem, path, output)}
        for module in self._head:
            features = module(features)
        return features["scores"], output

    def plain_tokenizer(self) -> Tokenizer:
        tokenizer = super().plain_tokenizer()
        if self._template:
            tokenizer.post_processor = self._template
        return tokenizer

    def _run(self, first: str, second: str) -> tuple[Encoding, list[np.ndarray]]:
        encoding = self._pair_tokenizer.encode(first, second)
        columns = {"input_ids": encoding.ids, "token_type_ids": encoding.type_ids}
        known = (key for key in columns if key in self.tokenizer.model_input_names)
        inputs = {key: torch.tensor([columns[key]], device=self.model.device) for key in known}
        inputs["attention_mask"] = torch.ones_like(inputs["input_ids"])
        with self._lock, torch.inference_mode():
            return encoding, [output[0].float().cpu().numpy() for output in self.forward(inputs)]


class TorchPairScorer(TorchPairModel):
    def __init__(self, checkpoint: Checkpoint, device: str) -> None:
        super().__init__(checkpoint, device)
        self._sentence_head = _fine_tune(checkpoint, self.model)
        self.whole = torch.nn.ModuleList([self.whole, self._sentence_head])

    def score(self, pairs: Sequence[tuple[str, str]]) -> list[PairScore]:
        return [pair_score(encoding, *outputs) for encoding, outputs in (self._run(*pair) for pair in pairs)]

    def forward(self, inputs: dict[str, torch.Tensor]) -> tuple[torch.Tensor, ...]:
        if self._sentence_head:
            scores, output = self._scores(inputs, output_hidden_states=True)
            return scores, self._sentence_head(output.hidden_states[-2])[..., 0]
        scores, output = self._scores(inputs, output_attentions=True)
        # In the last layer but one, the question's tokens look at the words that answer it.
        return scores, output.attentions[-2:][0].mean(dim=1)

    def trim(self) -> None:
        super().trim()
        # A head may read every token, and of a single layer the attention is wanted.
        if not self._head and self.model.config.num_hidden_layers > 1:
            finish_first_token_alone(self.model)


class TorchEntailer(TorchPairModel):
    def __init__(self, checkpoint: Checkpoint, device: str) -> None:
        super().__init__(checkpoint, device)
        labels = {label.lower(): int(place) for place, label in self.model.config.id2label.items()}
        if "entailment" not in labels:
            raise Unavailable(f"The model {checkpoint.name} cannot check sentences: it has no label 'entailment'.")
        self._label = labels["entailment"]

    def entails(self, pairs: Sequence[tuple[str, str]]) -> list[float]:
        return [chance_of(self._label, self._run(*pair)[1][0]) for pair in pairs]

    def knows(self, word: str) -> bool:
        return len(self._pair_tokenizer.encode(f" {word}", add_special_tokens=False)) == 1

    def forward(self, inputs: dict[str, torch.Tensor]) -> tuple[torch.Tensor, ...]:
        return self._scores(inputs)[:1]

    def manifest(self) -> dict[str, Any]:
        return super().manifest() | {"entailment_label": self._label}


TORCH_MODELS: dict[Role, type[TorchModel]] = {
    Role.EMBEDDER: TorchEncoder,
    Role.RERANKER: TorchPairScorer,
    Role.ENTAILMENT: TorchEntailer,
    Role.MATCHER: TorchPairScorer,
}
