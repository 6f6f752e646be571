"""The loop that fine-tunes either model."""

import copy
from collections.abc import Callable, Mapping, Sequence
from typing import Any, TypeVar

import torch
from rich.console import Console
from rich.progress import track

WARM_UP = 0.04  # of the steps
_Step = TypeVar("_Step")


def optimise(
    network: torch.nn.Module,
    rates: Mapping[torch.nn.Module, float],
    steps: Sequence[_Step],
    loss: Callable[[Any, _Step], torch.Tensor],
) -> None:
    """AdamW, with each part's learning rate falling to 0. There is no dropout: on a CPU it costs more than it gains."""
    # The work is done on a copy in bfloat16 where the CPU has it. The small steps would be lost in its rounding.
    worker = (
        copy.deepcopy(network).to(torch.bfloat16 if torch.cpu._is_avx512_bf16_supported() else torch.float32).eval()
    )
    weights = [pair for pair in zip(network.parameters(), worker.parameters(), strict=True) if pair[0].requires_grad]
    groups = [{"params": [p for p in part.parameters() if p.requires_grad], "lr": rate} for part, rate in rates.items()]
    optimiser = torch.optim.AdamW(groups, weight_decay=0.0, fused=True)
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimiser, lambda done: min((done + 1) / (WARM_UP * len(steps)), 1 - done / len(steps))
    )
    for step in track(steps, "Fine-tuning", console=Console(stderr=True)):
        loss(worker, step).backward()
        for own, copied in weights:
            own.grad, copied.grad = None if copied.grad is None else copied.grad.float(), None
        torch.nn.utils.clip_grad_norm_(network.parameters(), 1.0)
        optimiser.step()
        schedule.step()
        for own, copied in weights:
            copied.data.copy_(own.data)
