"""Loads the neural models that components use: once a process, as int8 ONNX where that is faithful.

These names are part of the plugin API. The modules behind them are not.
"""

from plugins.inference.catalog import AUTOMATIC, ModelOptions, Role
from plugins.inference.interfaces import Encoder, Entailer, PairScore, PairScorer, Span, SpanReader
from plugins.inference.loading import load_encoder, load_entailer, load_pair_scorer, load_span_reader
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
    "Span",
    "SpanReader",
    "choose_model",
    "load_encoder",
    "load_entailer",
    "load_pair_scorer",
    "load_span_reader",
]
