"""The plain words that staff read for the pipeline's own names."""

from ragcore import Action
from ragcore.values.answer import Reason, Status

VERDICTS: dict[str, str] = {
    Status.ANSWERED: "Answered",
    Status.CAVEAT: "Answered with a warning",
    Status.REFUSED: "Refused",
}
REASONS: dict[str, str] = {
    Reason.UNSURE: "Not sure, with suggestions",
    Reason.NOT_COVERED: "Not covered",
    Reason.SMALL_TALK: "No question",
    Reason.NEEDS_DETAIL: "Asked for more detail",
    Reason.NO_MATERIALS: "No materials",
}
ROUTES: dict[str, str] = {
    Action.USE_CACHE: "Reused an answer",
    "retrieve-standard": "Normal search",
    "retrieve-expanded": "Wider search",
    "retrieve-aggressive": "Widest search",
}
STAGES = {
    "admit": "Checking the question",
    "follow-up": "Reading it as a follow-up",
    "reword": "Mending its wording",
    "embed": "Working out its meaning",
    "score": "Judging how clear it is",
    "approved": "Looking for an approved answer",
    "look-up": "Looking up dates or chapters",
    "cache": "Looking for a saved answer",
    "route": "Choosing how to search",
    "escalate": "Widening the search",
    "filter": "Leaving out hidden materials",
    "expand": "Adding related words",
    "retrieve": "Searching",
    "fuse": "Merging the results",
    "rerank": "Reading the best passages",
    "rank": "Putting them in order",
    "context": "Choosing the text to use",
    "evidence": "Judging the evidence",
    "verdict": "Deciding whether to answer",
    "later-news": "Looking for later news",
    "generate": "Writing the answer",
    "message": "Telling what kind of message it is",
    "record": "Keeping a record",
    "total": "In all",
}
SCORES = {
    "relevance": "Final rank score",
    "rerank": "Close reading",
    "similarity": "Same meaning",
    "coverage": "Same words",
    "fused": "Searches merged",
}
OPERATIONS = {
    "retrieval": "Searching",
    "reranking": "Reading the best passages",
    "confidence": "Judging the evidence",
    "generation": "Writing answers",
}


def plain(names: dict[str, str], name: str) -> str:
    """A plugin may bring a name that we have no words for."""
    return names.get(name) or name.replace("_", " ").replace("-", " ").capitalize()
