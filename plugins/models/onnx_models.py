"""Serves exported models with onnxruntime alone."""

import functools
import json
import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import onnxruntime
from tokenizers import Encoding, Tokenizer

from plugins.models.catalog import Role
from plugins.models.interfaces import Span, best_span, unit_rows

onnxruntime.disable_telemetry_events()


@functools.cache
def _pool(process_id: int) -> ThreadPoolExecutor:
    """Keyed by process, because threads do not survive a fork."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return ThreadPoolExecutor(cores, thread_name_prefix="onnx")


class OnnxModel:
    """Runs one unpadded input a call on each core, which on a CPU beats padded batches."""

    def __init__(self, folder: Path) -> None:
        self.manifest = json.loads((folder / "manifest.json").read_text())
        self.max_tokens: int = self.manifest["max_tokens"]
        self.tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        # A saved tokenizer may pad and cut to another length than its model uses.
        self.tokenizer.no_padding()
        self.tokenizer.enable_truncation(self.max_tokens)
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        options.enable_mem_pattern = False  # every input has another length
        options.log_severity_level = 3
        self._session = onnxruntime.InferenceSession(folder / "model.onnx", options, ["CPUExecutionProvider"])
        self._takes_types = any(item.name == "token_type_ids" for item in self._session.get_inputs())

    def run(self, encodings: Sequence[Encoding]) -> list[np.ndarray]:
        if len(encodings) == 1:
            return [self._run_one(encodings[0])]
        # Longest first, so that the cores finish together.
        order = sorted(range(len(encodings)), key=lambda index: -len(encodings[index]))
        futures = {index: _pool(os.getpid()).submit(self._run_one, encodings[index]) for index in order}
        return [futures[index].result() for index in range(len(encodings))]

    def _run_one(self, encoding: Encoding) -> np.ndarray:
        inputs = {"input_ids": np.array([encoding.ids], dtype=np.int64)}
        if self._takes_types:
            inputs["token_type_ids"] = np.array([encoding.type_ids], dtype=np.int64)
        return self._session.run(None, inputs)[0][0]


class OnnxEncoder(OnnxModel):
    def count_tokens(self, text: str) -> int:
        encoding = self.tokenizer.encode(self.manifest["passage_prefix"] + text)
        return len(encoding) + sum(map(len, encoding.overflowing))

    def encode(self, texts: Sequence[str], *, questions: bool) -> np.ndarray:
        prefix = self.manifest["question_prefix" if questions else "passage_prefix"]
        return unit_rows(np.array(self.run([self.tokenizer.encode(prefix + text) for text in texts])))


class OnnxPairScorer(OnnxModel):
    def logits(self, pairs: Sequence[tuple[str, str]]) -> np.ndarray:
        return np.array(self.run([self.tokenizer.encode(*pair) for pair in pairs]))


class OnnxSpanReader(OnnxModel):
    def read(self, question: str, texts: Sequence[str]) -> list[Span]:
        encodings = [self.tokenizer.encode(question, text) for text in texts]
        return list(map(best_span, encodings, self.run(encodings)))


ONNX_MODELS: dict[Role, type[OnnxModel]] = {
    Role.EMBEDDER: OnnxEncoder,
    Role.RERANKER: OnnxPairScorer,
    Role.READER: OnnxSpanReader,
}
