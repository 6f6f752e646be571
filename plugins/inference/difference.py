"""A fine-tuned model, stored as its difference from the public model that it started from. This is a stored format.

A safetensors file holds, for each changed matrix, `NAME.steps` (two 4-bit whole numbers a byte) and `NAME.scales` (one
for each 64 of those). Other changes, and the sentence head, are there under their own names in half precision.
"""

from collections.abc import Mapping
from pathlib import Path

import torch
from safetensors.torch import load_file, save
from torch import nn

GROUP = 64
MOST_STEPS = 7
HEAD = "sentence_head."
HEAD_WIDTH = 128


def new_sentence_head(width: int) -> nn.Module:
    """Scores each token. The mean over a sentence is the log-odds that it is part of the answer."""
    return nn.Sequential(nn.Linear(width, HEAD_WIDTH), nn.GELU(), nn.Linear(HEAD_WIDTH, 1))


def save_difference(path: Path, base: Mapping[str, torch.Tensor], tuned: nn.Module, head: nn.Module | None) -> None:
    tensors = {name: value.half() for name, value in head.state_dict(prefix=HEAD).items()} if head else {}
    for name, value in tuned.state_dict().items():
        if not (change := value - base[name]).any():
            continue
        if change.ndim == 1 or change.numel() % GROUP:
            tensors[name] = change.half()
            continue
        groups = change.view(-1, GROUP)
        scales = (groups.abs().amax(dim=1, keepdim=True) / MOST_STEPS).half().clamp_min(1e-7)
        steps = ((groups / scales).round().clamp(-MOST_STEPS, MOST_STEPS) + MOST_STEPS).to(torch.uint8)
        tensors |= {f"{name}.steps": steps[:, ::2] << 4 | steps[:, 1::2], f"{name}.scales": scales}
    path.write_bytes(save(tensors))


def merge_difference(path: Path, model: nn.Module) -> nn.Module | None:
    """Changes the model in place, and returns the file's sentence head if it has one."""
    tensors, weights = load_file(path), model.state_dict()
    head = {name.removeprefix(HEAD): tensors.pop(name) for name in list(tensors) if name.startswith(HEAD)}
    for name, change in tensors.items():
        if name.endswith(".steps"):
            name = name.removesuffix(".steps")
            steps = torch.stack([change >> 4, change & 15], dim=-1).flatten(1).float() - MOST_STEPS
            change = steps * tensors[f"{name}.scales"]
        if not name.endswith(".scales"):
            weights[name] += change.view_as(weights[name]).to(weights[name])
    if not head:
        return None
    module = new_sentence_head(head["0.weight"].shape[1])
    module.load_state_dict(head)
    return module.to(next(model.parameters()).device).eval()
