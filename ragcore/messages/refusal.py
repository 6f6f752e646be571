"""Says why there is no answer: we are unsure, the materials do not cover it, or it is in another language."""

from dataclasses import replace

from ragcore.index.course_view import CourseView
from ragcore.run import Run
from ragcore.stages.find import Found
from ragcore.stages.rank import sentence_weights
from ragcore.stages.reply import best_passages
from ragcore.text.language_identification import identify
from ragcore.text.tokenizer import stem, stop_words, words
from ragcore.values.answer import Answer, Reason, Reference, Reply, Status
from ragcore.values.candidates import Candidate
from ragcore.values.query import Query

NO_MATERIALS = "This course has no materials yet."
UNSURE = "I'm not sure that the materials answer this, but this may help."
ASK_IN_ENGLISH = (
    "This seems to be in another language. This course's materials are in English, so please ask in English."
)

RELATED_SHOWN = 3
LONGEST_QUOTE = 500
LEAST_SHARE = 0.03  # of the relevance, for a suggestion after the first
LEAST_GAIN = 0.005  # of a passage's weight, for each 100 characters of a quote
LEAST_LANGUAGE_PROBABILITY = 0.9
SHARING_JARGON = ("es", "fr", "de", "pt", "it")


def no_materials(run: Run) -> Reply:
    return Reply(Status.REFUSED, NO_MATERIALS, run.options.messages.contact, reason=Reason.NO_MATERIALS)


def refusal(run: Run, query: Query, found: Found, view: CourseView) -> Reply:
    wording, best = run.options.messages, found.ranked[:RELATED_SHOWN]
    reply = Reply(Status.REFUSED, wording.refusal, wording.contact, ranked=best_passages(found.ranked))
    if view.language == "en" and _is_foreign(query.text, view):
        return replace(reply, text=ASK_IN_ENGLISH, note="", reason=Reason.NEEDS_DETAIL)
    least_similarity = run.options.ranking.related_similarity
    is_on_topic = best and (best[0].coverage or best[0].closest >= least_similarity)
    if is_on_topic and found.evidence.probability >= run.options.verdict.unsure:
        likely = [best[0], *(other for other in best[1:] if other.share >= LEAST_SHARE)]
        return replace(reply, text=UNSURE, reason=Reason.UNSURE, related=[_quoted(run, query, one) for one in likely])
    close = [one for one in best if one.similarity >= least_similarity and one.coverage]
    pages = {(one.material.id, one.passage.locator): replace(Reference.scored(one), scores={}) for one in close}
    return replace(reply, reason=Reason.NOT_COVERED, related=list(pages.values()))


def _quoted(run: Run, query: Query, candidate: Candidate) -> Reference:
    """The run of sentences that is likeliest to hold the answer, for its length."""
    passage, weights = candidate.passage, sentence_weights(run, query, candidate)
    sentences, cost = passage.sentences, LEAST_GAIN * sum(weights) / 100
    worth = {
        (first, last): sum(weights[first : last + 1]) - cost * length
        for first in range(len(sentences))
        for last in range(first, len(sentences))
        if (length := sentences[last].end - sentences[first].start) <= LONGEST_QUOTE or first == last
    }
    first, last = max(worth, key=worth.__getitem__)
    if first and passage.leads_in(first - 1) and (first - 1, last) in worth:
        first -= 1
    ((text, locator),) = passage.runs(range(first, last + 1))
    return Reference.to(candidate, text if len(text) <= LONGEST_QUOTE else _cut(text), locator)


def _cut(text: str) -> str:
    return text[: LONGEST_QUOTE + 1].rpartition(" ")[0] or text[:LONGEST_QUOTE]


def with_language_notice(message: str, answer: Answer) -> Answer:
    """Shared jargon can find an answer to a question in another language, but no sure one."""
    if answer.from_staff or answer.reply.status is Status.REFUSED or not _has_foreign_grammar(message):
        return answer
    return replace(answer, reply=replace(answer.reply, status=Status.CAVEAT, note=ASK_IN_ENGLISH))


def _has_foreign_grammar(text: str) -> bool:
    """A sentence's small words are its own language's, even where its nouns are the course's."""
    said, english = {word for word in words(text) if len(word) > 1}, stop_words("en")
    foreign = max(len(said & stop_words(language) - english) for language in SHARING_JARGON)
    return len(said) >= 4 and foreign >= max(2, 2 * len(said & english)) and identify(text)[0] != "en"


def _is_foreign(text: str, view: CourseView) -> bool:
    """The identifier errs on a few words of jargon, and is slow to load, so familiar words settle it first."""
    if _has_foreign_grammar(text):
        return True
    said = [word for word in words(text) if word.isalpha()]
    known = sum(word in stop_words("en") or view.positions_with(stem(word, "en")).size > 0 for word in said)
    if 2 * known >= len(said) or (len(said) < 4 and text.isascii()):
        return False
    language, probability = identify(text)
    return language != "en" and probability >= LEAST_LANGUAGE_PROBABILITY
