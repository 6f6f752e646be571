"""The stored form of a vector, and of the name of the model that made it."""

import numpy as np

from ragcore.index.atomic_folders import digest

_STORED = np.dtype("<f4")
_STORED_ROWS = np.dtype("<f2")


def to_bytes(vector: np.ndarray) -> bytes:
    return vector.astype(_STORED).tobytes()


def from_bytes(data: bytes | memoryview) -> np.ndarray:
    return np.frombuffer(data, dtype=_STORED)


def rows_to_bytes(rows: np.ndarray) -> bytes:
    """The number of rows, then the rows at half precision, since a passage has one for each sentence too."""
    return len(rows).to_bytes(4, "little") + rows.astype(_STORED_ROWS).tobytes()


def rows_from_bytes(data: bytes | memoryview) -> np.ndarray:
    return np.frombuffer(data, dtype=_STORED_ROWS, offset=4).reshape(int.from_bytes(data[:4], "little"), -1)


def model_key(model: str) -> str:
    return digest(model)
