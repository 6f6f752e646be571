"""Loads the neural models that components use: once a process, as int8 ONNX where that is faithful."""

from plugins.inference.catalog import AUTOMATIC, ModelOptions, Role, choose_model
from plugins.inference.interfaces import Encoder, Entailer, PairScore, PairScorer, SpanReader
from plugins.inference.loading import load_encoder, load_entailer, load_pair_scorer, load_span_reader

__all__ = [
    "AUTOMATIC",
    "Encoder",
    "Entailer",
    "ModelOptions",
    "PairScore",
    "PairScorer",
    "Role",
    "SpanReader",
    "choose_model",
    "load_encoder",
    "load_entailer",
    "load_pair_scorer",
    "load_span_reader",
]
