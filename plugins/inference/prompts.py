"""Puts a model's prompts and chat template into forms that an export can keep."""

from typing import Any

import torch
from tokenizers.processors import TemplateProcessing

from ragcore import Unavailable


def pair_template(cross_encoder: Any) -> TemplateProcessing | None:
    """The tokens that a prompt or chat template puts around the two texts. None if the model has neither."""
    prompt = cross_encoder.prompts.get(cross_encoder.default_prompt_name)
    if not prompt and "message" not in cross_encoder[0].modality_config:
        return None
    one, other = (
        cross_encoder.preprocess([pair], prompt=prompt)["input_ids"][0].tolist()
        for pair in (("a", "a"), ("the", "the"))
    )
    places = [place for place, (ours, theirs) in enumerate(zip(one, other, strict=False)) if ours != theirs]
    if len(one) != len(other) or len(places) != 2:
        raise Unavailable("The model's prompt template does not hold the question and the passage once each.")
    around = {"before": one[: places[0]], "between": one[places[0] + 1 : places[1]], "after": one[places[1] + 1 :]}
    names = cross_encoder.tokenizer.convert_ids_to_tokens
    pieces = [{"id": name, "ids": ids, "tokens": names(ids)} for name, ids in around.items()]
    return TemplateProcessing(single="$A", pair="before $A between $B:1 after:1", special_tokens=pieces)


def without_prompt(inputs: dict[str, torch.Tensor], tokenizer: Any, *prompts: str) -> torch.Tensor:
    """The attention mask, less the prompt that an input starts with, for a model that pools only the text."""
    ids, mask = inputs["input_ids"], inputs["attention_mask"]
    for prompt in filter(None, prompts):
        start = tokenizer(prompt)["input_ids"]
        start = start[:-1] if start[-1] in tokenizer.all_special_ids else start
        # A prompt's last token may be a space, which the text's first word then takes in.
        sure = torch.tensor(tokenizer(prompt.rstrip())["input_ids"][: len(start)], device=ids.device)
        sure = sure[:-1] if int(sure[-1]) in tokenizer.all_special_ids else sure
        has_it = (torch.nn.functional.pad(ids, (0, len(sure)))[:, : len(sure)] == sure).all(dim=1, keepdim=True)
        mask = mask * ~(has_it & (torch.ones_like(ids).cumsum(dim=1) <= len(start)))
    return mask
