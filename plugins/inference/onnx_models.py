"""Serves exported models with onnxruntime alone."""

import contextlib
import functools
import json
import os
import sys
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import onnxruntime
from tokenizers import Encoding, Tokenizer, pre_tokenizers

from plugins.inference.catalog import Role
from plugins.inference.interfaces import PairScore, Spans, chance_of, pair_score, unit_rows, with_parts

onnxruntime.disable_telemetry_events()

SLOWER_FUSIONS = ["SkipLayerNormFusion"]  # on a CPU it takes five times as long as the two steps that it replaces
MOST_THREADS = 4  # for one input

_runs_in_hand: set[object] = set()


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@functools.cache
def _pool(process_id: int) -> ThreadPoolExecutor:
    """Keyed by process, because threads do not survive a fork."""
    return ThreadPoolExecutor(_cores(), thread_name_prefix="onnx", initializer=_give_way)


def _give_way() -> None:
    """With every core on a model, cache hits, pages and refusals should still be quick."""
    if sys.platform == "linux":  # elsewhere this would hold for the whole process
        with contextlib.suppress(OSError):
            os.nice(4)


def _session(folder: Path, threads: int) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = min(threads, _cores())
    options.add_session_config_entry("session.force_spinning_stop", "1")  # idle threads must not hold a core
    options.enable_mem_pattern = False  # every input has another length
    options.log_severity_level = 3
    providers = ["CPUExecutionProvider"]
    return onnxruntime.InferenceSession(folder / "model.onnx", options, providers, disabled_optimizers=SLOWER_FUSIONS)


class OnnxModel:
    """Runs one unpadded input a call on each core, which on a CPU beats padded batches."""

    shares_out = False  # an input among the cores, while the process has no other

    def __init__(self, folder: Path) -> None:
        self.manifest = json.loads((folder / "manifest.json").read_text())
        self.max_tokens: int = self.manifest["max_tokens"]
        self.tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        # A saved tokenizer may pad and cut to another length than its model uses.
        self.tokenizer.no_padding()
        self.tokenizer.enable_truncation(self.max_tokens)
        self._narrow = _session(folder, 1)
        self._wide = _session(folder, MOST_THREADS) if self.shares_out and _cores() > 1 else self._narrow
        self._takes_types = any(item.name == "token_type_ids" for item in self._narrow.get_inputs())

    def run(self, encodings: Sequence[Encoding]) -> list[list[np.ndarray]]:
        """The model's outputs for each input. Even one goes through the pool, which bounds the work in hand."""
        _runs_in_hand.add(this_run := object())
        try:
            session = self._wide if len(encodings) == len(_runs_in_hand) == 1 else self._narrow
            # Longest first, so that the cores finish together.
            order = sorted(range(len(encodings)), key=lambda index: -len(encodings[index]))
            futures = {index: _pool(os.getpid()).submit(self._run_one, encodings[index], session) for index in order}
            return [futures[index].result() for index in range(len(encodings))]
        finally:
            _runs_in_hand.remove(this_run)

    def _run_one(self, encoding: Encoding, session: onnxruntime.InferenceSession) -> list[np.ndarray]:
        inputs = {"input_ids": np.array([encoding.ids], dtype=np.int64)}
        if self._takes_types:
            inputs["token_type_ids"] = np.array([encoding.type_ids], dtype=np.int64)
        return [output[0] for output in session.run(None, inputs)]


class OnnxEncoder(OnnxModel):
    def __init__(self, folder: Path) -> None:
        super().__init__(folder)
        self._count_word = functools.lru_cache(maxsize=50_000)(self._count)
        self._special_tokens = len(self.tokenizer.encode(""))
        self._splits_at_spaces = isinstance(self.tokenizer.pre_tokenizer, pre_tokenizers.BertPreTokenizer)

    def count_tokens(self, text: str) -> int:
        text = self.manifest["passage_prefix"] + text
        # Cutting passages counts each sentence several times over, and a course repeats its words.
        return self._special_tokens + (
            sum(map(self._count_word, text.split())) if self._splits_at_spaces else self._count(text)
        )

    def _count(self, text: str) -> int:
        encoding = self.tokenizer.encode(text, add_special_tokens=False)
        return len(encoding) + sum(map(len, encoding.overflowing))

    def encode(self, texts: Sequence[str], *, questions: bool) -> np.ndarray:
        prefix = self.manifest["question_prefix" if questions else "passage_prefix"]
        outputs = self.run([self.tokenizer.encode(prefix + text) for text in texts])
        return unit_rows(np.array([output[0] for output in outputs]))

    def encode_parts(self, texts: Sequence[str], spans: Sequence[Spans]) -> list[np.ndarray]:
        # Each is also tokenised and pooled in its thread, while the other cores run the model.
        return list(_pool(os.getpid()).map(self._parts, texts, spans))

    def _parts(self, text: str, spans: Spans) -> np.ndarray:
        prefix = self.manifest["passage_prefix"]
        encoding = self.tokenizer.encode(prefix + text)
        vector, tokens = self._run_one(encoding, self._narrow)
        return with_parts(vector, tokens, [end - len(prefix) for _, end in encoding.offsets], spans)


class OnnxPairScorer(OnnxModel):
    shares_out = True

    def score(self, pairs: Sequence[tuple[str, str]]) -> list[PairScore]:
        encodings = [self.tokenizer.encode(*pair) for pair in pairs]
        return [pair_score(one, *outputs) for one, outputs in zip(encodings, self.run(encodings), strict=True)]


class OnnxEntailer(OnnxModel):
    def entails(self, pairs: Sequence[tuple[str, str]]) -> list[float]:
        outputs = self.run([self.tokenizer.encode(*pair) for pair in pairs])
        return [chance_of(self.manifest["entailment_label"], logits) for (logits,) in outputs]

    def knows(self, word: str) -> bool:
        return len(self.tokenizer.encode(f" {word}", add_special_tokens=False)) == 1


ONNX_MODELS: dict[Role, type[OnnxModel]] = {
    Role.EMBEDDER: OnnxEncoder,
    Role.RERANKER: OnnxPairScorer,
    Role.ENTAILMENT: OnnxEntailer,
    Role.MATCHER: OnnxPairScorer,
}
