"""Options of the stages that are not components. A course sets them as GROUP.OPTION=VALUE."""

from typing import Any, Literal, Self

from pydantic import Field, field_validator, model_validator

from ragcore.extension.component import Options
from ragcore.values.query import Level


class ChunkingOptions(Options):
    target: int = Field(600, ge=100, le=4000, description="The usual length of a passage, in characters.")
    longest: int = Field(1200, ge=200, le=8000, description="The most characters in a passage.")

    @model_validator(mode="after")
    def _ordered(self) -> Self:
        if self.target > self.longest:
            raise ValueError("target may not be above longest")
        return self


class QueryOptions(Options):
    high: float = Field(80, ge=0, le=100, description="Query confidence from which a question counts as clear.")
    low: float = Field(50, ge=0, le=100, description="Query confidence under which a question counts as unclear.")

    @model_validator(mode="after")
    def _ordered(self) -> Self:
        if self.low > self.high:
            raise ValueError("low may not be above high")
        return self

    def level(self, score: float) -> Level:
        return Level.HIGH if score >= self.high else Level.MEDIUM if score >= self.low else Level.LOW


class CacheOptions(Options):
    size: int = Field(1000, ge=0, description="The most answers kept for the course; 0 switches the cache off.")
    min_level: Level = Field(Level.LOW, description="The least query confidence at which a cached answer is served.")
    near_similarity: float = Field(0.8, ge=0, le=1, description="The least cosine for a reworded question to hit.")
    near_match: float = Field(0.9, gt=0, le=1, description="The least chance, by the matcher, that it asks the same.")
    refusal_hours: float = Field(6, ge=0, le=8760, description="How long a refusal is kept.")


class MatchingOptions(Options):
    give: float = Field(0.7, gt=0, le=1, description="The least chance at which an approved answer is given.")
    suggest: float = Field(0.3, gt=0, le=1, description="The least at which its question is suggested instead.")


class ExpansionOptions(Options):
    enabled: bool = Field(True, description="Mend spelling, and widen the search for unclear questions.")
    synonyms: tuple[str, ...] = Field((), description="Words that mean the same, each group as 'lab=practical'.")

    @model_validator(mode="after")
    def _grouped(self) -> Self:
        for group in self.synonyms:
            if len([word for word in group.split("=") if word.strip()]) < 2:
                raise ValueError(f"the synonyms '{group}' need at least two words, joined by =")
        return self


class RankingOptions(Options):
    fusion: Literal["score", "rank"] = Field("score", description="Fuse by normalised score or by reciprocal rank.")
    rerank_share: float = Field(0.8, gt=0, le=1, description="The share of a route's candidates that may be reranked.")
    weak: float = Field(0.3, ge=0, le=1, description="The best reranker score under which a route escalates.")
    related_similarity: float = Field(
        0.3, ge=0, le=1, description="The least cosine of a page that a refusal suggests."
    )
    plain_similarity: float = Field(
        0.5, ge=0, le=1, description="The cosine from which a passage is offered while the reranker or scorer is down."
    )


class ContextOptions(Options):
    adaptive: bool = Field(True, description="Take only what is needed. Off: always the most passages, whole.")
    step: int = Field(2, ge=1, le=20, description="Passages taken in each round.")
    most_passages: int = Field(6, ge=1, le=20, description="The most passages in a context.")
    most_tokens: int = Field(8000, ge=50, description="The most tokens in a context.")
    sufficient: float = Field(0.7, ge=0, le=1, description="The sufficiency at which the context stops growing.")


class VerdictOptions(Options):
    answer: float = Field(0.8, ge=0, le=1, description="Evidence confidence from which an answer has no caveat.")
    caveat: float = Field(0.6, ge=0, le=1, description="Evidence confidence under which a question is refused.")
    unsure: float = Field(
        0.1, ge=0, le=1, description="Evidence confidence from which a refusal says that it is unsure, and quotes."
    )
    refit: dict[str, float] = Field({}, description="Weights that correct evidence confidence. Calibration sets them.")
    refit_for: str = Field("", description="Which scoring `refit` was fitted to; under any other it is not applied.")

    @model_validator(mode="after")
    def _ordered(self) -> Self:
        if self.caveat > self.answer:
            raise ValueError("caveat may not be above answer")
        return self


class LlmOptions(Options):
    provider: str = Field("", description="The name of a language model that the operator offers. Empty: none.")
    monthly_usd: float = Field(10, ge=0, le=1e6, description="The most US dollars that it may cost in a month.")
    question_tokens: int = Field(4000, ge=100, description="The most tokens, in and out, for one question.")
    follow_ups: bool = Field(True, description="Have it rewrite follow-up questions. Off: rules do.")
    expansion: bool = Field(False, description="Have it suggest search words for unclear questions.")
    doubtful: float = Field(
        0.2, ge=0, le=1, description="Evidence confidence from which it is asked before a refusal; 1 for never."
    )


def _wording(default: str, description: str) -> Any:
    return Field(default, max_length=2000, description=description)


class MessageOptions(Options):
    greeting: str = _wording("Hello! Ask me anything about this course.", "The reply to a greeting.")
    refusal: str = _wording(
        "The course materials don't seem to cover this.", "The reply to a question that the materials do not cover."
    )
    contact: str = _wording("Please ask the course staff.", "Whom to turn to after a refusal, as a whole sentence.")
    support: str = _wording(
        "It sounds as if things are very hard right now, and you deserve support from a person. If you may be in "
        "danger or might hurt yourself, call your local emergency number now. You can find a free, confidential "
        "helpline at findahelpline.com. Your school's counselling service, or someone you trust, can help too.",
        "For a student who seems to be in distress. It is always followed by a notice that nobody is watching live.",
    )

    @field_validator("*")
    @classmethod
    def _not_blank(cls, text: str) -> str:
        if not text.strip():
            raise ValueError("this cannot be empty")
        return text.strip().replace("\r\n", "\n")


class StageOptions(Options):
    chunking: ChunkingOptions = ChunkingOptions()
    query: QueryOptions = QueryOptions()
    matching: MatchingOptions = MatchingOptions()
    cache: CacheOptions = CacheOptions()
    expansion: ExpansionOptions = ExpansionOptions()
    ranking: RankingOptions = RankingOptions()
    context: ContextOptions = ContextOptions()
    verdict: VerdictOptions = VerdictOptions()
    llm: LlmOptions = LlmOptions()
    messages: MessageOptions = MessageOptions()
