"""Exports one model to int8 ONNX. It runs as a process of its own, so that the caller never imports torch.

python -m plugins.inference.export ROLE CHECKPOINT_JSON DEVICE FOLDER
"""

import json
import logging
import shutil
import sys
import tempfile
import warnings
from pathlib import Path

import numpy as np
import onnx
import torch
from onnxruntime.quantization import QuantType, quantize_dynamic
from tokenizers import Encoding

from plugins.inference.catalog import Role
from plugins.inference.checkpoint import Checkpoint
from plugins.inference.interfaces import unit_rows
from plugins.inference.onnx_models import OnnxModel
from plugins.inference.torch_models import TORCH_MODELS, TorchModel
from ragcore import Unavailable

PROBES = [
    ("When is the exam?", "The final exam is on 12 December at 9:00 in room 204."),
    ("What does a ribosome do?", "Late work loses ten percent a day, and is not accepted after three days."),
    ("¿Qué es una célula?", "La célula es la unidad básica de la vida. 细胞是生命的基本单位。"),
    (
        "How fast is binary search?",
        "Binary search compares the target with the middle item of a sorted list, and then drops the half that "
        "cannot hold it. Each step halves what is left, so a million items need about twenty comparisons, and the "
        "running time is O(log n). A linear search may have to look at every item, but needs no sorting first.",
    ),
]
WEIGHTS_FILE = "weights.bin"
LEAST_COSINE = 0.98
MOST_LOGIT_ERROR = 0.5


class _Graph(torch.nn.Module):
    def __init__(self, original: TorchModel) -> None:
        super().__init__()
        self.original, self.weights = original, original.whole

    def forward(self, input_ids: torch.Tensor, token_type_ids: torch.Tensor) -> tuple[torch.Tensor, ...]:
        inputs = {"input_ids": input_ids, "attention_mask": torch.ones_like(input_ids)}
        if "token_type_ids" in self.original.tokenizer.model_input_names:
            inputs["token_type_ids"] = token_type_ids
        return self.original.forward(inputs)


def _tensors(encoding: Encoding) -> tuple[torch.Tensor, torch.Tensor]:
    return torch.tensor([encoding.ids]), torch.tensor([encoding.type_ids])


def _is_faithful(role: Role, expected: list[np.ndarray], actual: list[np.ndarray]) -> bool:
    if role is Role.EMBEDDER:
        return bool((unit_rows(np.array(expected)) * unit_rows(np.array(actual))).sum(axis=1).min() >= LEAST_COSINE)
    return all(np.abs(one - other).mean() <= MOST_LOGIT_ERROR for one, other in zip(expected, actual, strict=True))


def _save_with_weights_apart(source: Path, folder: Path) -> None:
    """onnxruntime maps such weights, so a model loads four times as fast and processes share its word table."""
    graph, weights = folder / "model.onnx", folder / WEIGHTS_FILE
    weights.unlink(missing_ok=True)  # onnx would append to it
    onnx.save_model(onnx.load(source), graph, save_as_external_data=True, location=WEIGHTS_FILE, size_threshold=2**16)
    weights.touch()  # a model with no large tensor has none
    shutil.copymode(graph, weights)  # onnx keeps it from other users


def export(role: Role, original: TorchModel, folder: Path) -> None:
    tokenizer = original.plain_tokenizer()
    tokenizer.save(str(folder / "tokenizer.json"))
    (folder / "manifest.json").write_text(json.dumps(original.manifest()))
    probes = [tokenizer.encode(text) if role is Role.EMBEDDER else tokenizer.encode(ask, text) for ask, text in PROBES]
    graph = _Graph(original).eval()
    with torch.no_grad():
        expected = [graph(*_tensors(probe))[0][0].numpy() for probe in probes]
    original.trim()

    with tempfile.TemporaryDirectory(dir=folder) as scratch:
        exact, small = Path(scratch) / "exact.onnx", Path(scratch) / "int8.onnx"
        names = ["input_ids", "token_type_ids"]
        axes = {name: {1: "tokens"} for name in names}
        torch.onnx.export(
            graph, _tensors(probes[0]), exact, input_names=names, dynamic_axes=axes, dynamo=False, opset_version=17
        )
        # Seven-bit weights cannot saturate on a CPU without VNNI, so the export suits any machine that shares it.
        quantize_dynamic(
            exact,
            small,
            op_types_to_quantize=["MatMul"],
            per_channel=True,
            reduce_range=True,
            weight_type=QuantType.QInt8,
        )
        for attempt in (small, exact):  # some models have outlying activations that eight bits cannot hold
            _save_with_weights_apart(attempt, folder)
            if _is_faithful(role, expected, [outputs[0] for outputs in OnnxModel(folder).run(probes)]):
                return
    raise ValueError("its exported results differ too much from the original's")


def main(role: Role, checkpoint: Checkpoint, device: str, folder: Path) -> None:
    """Leave in the folder an export, or `fallback.txt` or `error.txt` with the reason why there is none.

    For another device than ONNX, the model is only downloaded.
    """
    try:
        original = TORCH_MODELS[role](checkpoint, "cpu")
    except Unavailable as error:
        (folder / "error.txt").write_text(str(error), encoding="utf-8")
        return
    if device != "onnx":
        return
    try:
        export(role, original, folder)
    except (OSError, MemoryError) as error:  # these may pass, so they must not be remembered as the model's fault
        message = f"The model {checkpoint.name} could not be prepared: {error}"
        (folder / "error.txt").write_text(message, encoding="utf-8")
    except Exception as error:
        (folder / "fallback.txt").write_text(str(error).strip().partition("\n")[0], encoding="utf-8")


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    logging.disable(logging.WARNING)
    main(Role(sys.argv[1]), Checkpoint(**json.loads(sys.argv[2])), sys.argv[3], Path(sys.argv[4]))
