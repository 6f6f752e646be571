"""Tells which language a text is in."""

import functools
from typing import Any


def identify(text: str) -> tuple[str, float]:
    """Its ISO 639-1 code, and how likely that is. The first call loads a model."""
    language, probability = _identifier().classify(text)
    return language, float(probability)


@functools.cache
def _identifier() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    identifier = LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
    identifier.set_languages([label for label in identifier.labels if len(label) == 2])
    return identifier
