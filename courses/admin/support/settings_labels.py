"""How the settings page names and orders what a course can set. What is not named here shows under its own name."""

from pydantic.fields import FieldInfo

from courses import words

# Those that most teachers may want come first, and are open.
SECTIONS = {
    "verdict": (
        "When to answer",
        "Each answer has a confidence from 0 to 1: the chance that it is right. Higher limits mean fewer wrong "
        "answers and more refusals. Calibration can choose them for you.",
    ),
    "messages": (
        "What students are told",
        "Put your institution's own counselling service and crisis line in the support message.",
    ),
    "generator": ("How answers are written", "“extractive” quotes the materials word for word, and costs nothing."),
    "llm": (
        "Language model",
        "Optional. To have a model write answers in its own words, choose one here, and choose “openai-compatible” "
        "under “How answers are written”. Questions and passages are then sent to it.",
    ),
    "expansion": ("Your course's words", "Help the search with words that students use and the materials do not."),
    "matching": (
        "When an approved answer is given",
        "A question in other words gets a chance from 0 to 1 that your approved answer fits it.",
    ),
    "cache": ("Saved answers", "A repeated question gets the saved answer, unless the course has changed since."),
    "context": ("How much text an answer may use", "A token is about four letters."),
    "query": (
        "What counts as a clear question",
        "Questions are scored from 0 to 100. Unclear ones get a wider search.",
    ),
    "matcher": ("How reworded questions are recognised", ""),
    "query_scorer": ("How a question's clarity is scored", ""),
    "router": ("How widely to search", "A candidate is a passage that the search puts forward for a closer look."),
    "retriever": ("Ways of searching", "“hnsw” finds the same meaning, and “bm25” the same words."),
    "ranker": ("Putting passages in order", ""),
    "ranking": ("How many passages are read", ""),
    "reranker": ("The model that reads the best passages", ""),
    "evidence_scorer": ("How confidence is worked out", ""),
    "embedder": ("The model that compares meanings", "A change here prepares all materials for search again."),
    "chunking": ("Passage length", "A change here prepares all materials for search again."),
    "parser": ("Reading files", "A change here reads all files again."),
}
EVERYDAY = ("verdict", "messages", "generator", "expansion")
LABELS = {
    "verdict.answer": "Answer plainly from",
    "verdict.caveat": "Refuse below",
    "verdict.unsure": "Say “not sure” from",
    "messages.contact": "Whom to contact",
    "messages.support": "Support message",
    "expansion.enabled": "Widen the search",
    "llm.provider": "Model",
    "llm.monthly_usd": "Monthly limit (US$)",
    "llm.question_tokens": "Tokens for a question",
    "llm.doubtful": "Ask it before refusing, from",
    "llm.expansion": "Suggest search words",
    "matching.give": "Give the answer from",
    "matching.suggest": "Suggest its question from",
    "cache.near_match": "Sureness that it asks the same",
    "cache.size": "Answers to keep",
    "cache.min_level": "Least clear question",
    "cache.near_similarity": "Closeness of a rewording",
    "query.high": "Clear from",
    "query.low": "Unclear below",
    "chunking.target": "Usual length",
}
HELP = {
    "verdict.answer": "With less confidence than this, an answer comes with a warning that it may be incomplete.",
    "verdict.caveat": "With less confidence than this, the student gets no answer.",
    "verdict.unsure": "From here, a refusal quotes suggestions. Below, it says that the materials don't cover it.",
}


def section_title(group: str) -> str:
    return SECTIONS[group][0] if group in SECTIONS else words.plain({}, group)


def option_label(path: str, info: FieldInfo | None) -> str:
    return LABELS.get(path) or (info and info.title) or words.plain({}, path.rpartition(".")[2])
