"""Takes work that cannot change the result out of a BERT-like model, before it is exported for one unpadded input."""

import functools
from typing import Any

import torch

FAMILY = ("bert", "roberta", "xlm-roberta")


def drop_masks(model: Any) -> None:
    """With no padding, the mask is zeros that every layer adds to its attention scores."""
    for layer in _layers(model):
        layer.attention.self.register_forward_pre_hook(_without_mask, with_kwargs=True)


def finish_first_token_alone(model: Any) -> None:
    """For a model whose result is read from its first token: the last layer then costs next to nothing."""
    for layer in _layers(model)[-1:]:
        layer.attention.self.forward = functools.partial(_attend_from_first_token, layer.attention.self)
        layer.attention.output.register_forward_pre_hook(lambda _, states: tuple(state[:, :1] for state in states))


def _layers(model: Any) -> list[Any]:
    config = getattr(model, "config", None)
    return list(model.base_model.encoder.layer) if config and config.model_type in FAMILY else []


def _without_mask(_: Any, arguments: tuple[Any, ...], named: dict[str, Any]) -> tuple[tuple[Any, ...], dict[str, Any]]:
    return arguments, named | {"attention_mask": None}


def _attend_from_first_token(attention: Any, states: torch.Tensor, **_: Any) -> tuple[torch.Tensor, torch.Tensor]:
    """The key and value weights are applied to the one query and the one result, in place of every token."""
    heads, size, tokens = attention.num_attention_heads, attention.attention_head_size, states[0]
    keys, values = (part.weight.view(heads, size, -1) for part in (attention.key, attention.value))
    query = attention.query(states[:, :1]).view(heads, size, 1) * size**-0.5
    paid = torch.softmax((query * keys).sum(dim=1) @ tokens.T, dim=-1)  # the keys' bias is the same for every token
    result = ((paid @ tokens)[:, None] * values).sum(dim=-1).view(1, 1, -1) + attention.value.bias
    return result, paid[None, :, None]
