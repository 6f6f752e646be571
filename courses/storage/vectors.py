"""The stored form of a vector, and of the name of the model that made it."""

import numpy as np

from ragcore.sealed import digest

_STORED = np.dtype("<f4")


def to_bytes(vector: np.ndarray) -> bytes:
    return vector.astype(_STORED).tobytes()


def from_bytes(data: bytes | memoryview) -> np.ndarray:
    return np.frombuffer(data, dtype=_STORED)


def model_key(model: str) -> str:
    return digest(model)
