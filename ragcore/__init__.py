"""The public API for plugin authors. Only the names listed here are kept from release to release."""

from typing import TYPE_CHECKING

from ragcore.errors import (
    AskcourseError,
    ConfigurationError,
    InvalidInput,
    LimitReached,
    ParseError,
    SourceError,
    Unavailable,
)
from ragcore.extension.component import Component, Model, Options, Setup
from ragcore.extension.contracts import (
    DiscardRequest,
    Embedder,
    EmbedPassagesRequest,
    EmbedRequest,
    EvidenceConfidence,
    EvidenceRequest,
    EvidenceScorer,
    GenerateRequest,
    Generation,
    Generator,
    Hit,
    IndexRequest,
    LanguageModel,
    Prompt,
    QueryScorer,
    Quote,
    Reranked,
    Reranker,
    RerankRequest,
    Retriever,
    Router,
    RouteRequest,
    ScoreRequest,
    SearchIndex,
    SearchRequest,
    Usage,
)
from ragcore.extension.hookspecs import API_VERSION, hookimpl
from ragcore.extension.matcher_contract import Answered, Matcher, MatchRequest
from ragcore.extension.parser_contract import Match, Parser
from ragcore.extension.ranker_contract import Ranker, RankRequest, ReadOnRequest, WeighRequest
from ragcore.extension.source_contract import (
    DeveloperKey,
    OAuthRequest,
    OAuthSource,
    Source,
    SourceItem,
    SourceRequest,
    WebClient,
    WebResponse,
)
from ragcore.index.corpus import Corpus
from ragcore.index.course_view import CourseView, coverage
from ragcore.ingest.archives.access import Access, most_open
from ragcore.ingest.archives.lms.canvas_blocks import canvas_blocks_html
from ragcore.ingest.archives.lms.moodle_availability import moodle_availability
from ragcore.ingest.dated_html import due_html, event_html
from ragcore.text.decoding import decode_text
from ragcore.text.english.intent import Intent
from ragcore.text.english.numbering import numbering_match
from ragcore.text.tokenizer import estimate_tokens, terms, words
from ragcore.values.candidates import Candidate, Excerpt
from ragcore.values.documents import Block, BlockKind, Document, Limits, Locator, SourceFile
from ragcore.values.passages import Material, Passage, PassageKind, Sentence, SentenceForm
from ragcore.values.probability import logit, sigmoid, softmax
from ragcore.values.query import Action, Level, PastQuestion, Query, QueryConfidence, Route

if TYPE_CHECKING:
    from ragcore.memory import MemoryCourse

__all__ = [
    "API_VERSION",
    "Access",
    "Action",
    "Answered",
    "AskcourseError",
    "Block",
    "BlockKind",
    "Candidate",
    "Component",
    "ConfigurationError",
    "Corpus",
    "CourseView",
    "DeveloperKey",
    "DiscardRequest",
    "Document",
    "EmbedPassagesRequest",
    "EmbedRequest",
    "Embedder",
    "EvidenceConfidence",
    "EvidenceRequest",
    "EvidenceScorer",
    "Excerpt",
    "GenerateRequest",
    "Generation",
    "Generator",
    "Hit",
    "IndexRequest",
    "Intent",
    "InvalidInput",
    "LanguageModel",
    "Level",
    "LimitReached",
    "Limits",
    "Locator",
    "Match",
    "MatchRequest",
    "Matcher",
    "Material",
    "MemoryCourse",
    "Model",
    "OAuthRequest",
    "OAuthSource",
    "Options",
    "ParseError",
    "Parser",
    "Passage",
    "PassageKind",
    "PastQuestion",
    "Prompt",
    "Query",
    "QueryConfidence",
    "QueryScorer",
    "Quote",
    "RankRequest",
    "Ranker",
    "ReadOnRequest",
    "RerankRequest",
    "Reranked",
    "Reranker",
    "Retriever",
    "Route",
    "RouteRequest",
    "Router",
    "ScoreRequest",
    "SearchIndex",
    "SearchRequest",
    "Sentence",
    "SentenceForm",
    "Setup",
    "Source",
    "SourceError",
    "SourceFile",
    "SourceItem",
    "SourceRequest",
    "Unavailable",
    "Usage",
    "WebClient",
    "WebResponse",
    "WeighRequest",
    "canvas_blocks_html",
    "coverage",
    "decode_text",
    "due_html",
    "estimate_tokens",
    "event_html",
    "hookimpl",
    "logit",
    "moodle_availability",
    "most_open",
    "numbering_match",
    "sigmoid",
    "softmax",
    "terms",
    "words",
]

if not TYPE_CHECKING:  # or a type checker would accept any misspelt name

    def __getattr__(name: str) -> type["MemoryCourse"]:
        # It brings the whole pipeline with it, which a plugin has no need to import.
        if name != "MemoryCourse":
            raise AttributeError(f"module 'ragcore' has no attribute '{name}'")
        from ragcore.memory import MemoryCourse

        return MemoryCourse
