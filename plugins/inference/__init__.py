"""Loads the neural models that components use: once a process, as int8 ONNX where that is faithful.

These names are part of the plugin API. The modules behind them are not.
"""

from plugins.inference.catalog import AUTOMATIC, ModelOptions, Role
from plugins.inference.interfaces import Encoder, Entailer, PairScore, PairScorer
from plugins.inference.loading import load_encoder, load_entailer, load_pair_scorer
from plugins.inference.model import LocalModel, choose_model

__all__ = [
    "AUTOMATIC",
    "Encoder",
    "Entailer",
    "LocalModel",
    "ModelOptions",
    "PairScore",
    "PairScorer",
    "Role",
    "choose_model",
    "load_encoder",
    "load_entailer",
    "load_pair_scorer",
]
