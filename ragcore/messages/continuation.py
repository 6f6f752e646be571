"""Goes on from the last answer with something that the conversation has not had yet: more, an example, or code."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

import numpy as np

from ragcore.index.course_view import CourseView, coverage
from ragcore.lookups.later_news import later_news
from ragcore.ports import CourseStore
from ragcore.run import Run
from ragcore.stages.admit import Question
from ragcore.stages.approved import approved_by_meaning
from ragcore.stages.find import find
from ragcore.stages.follow_up import FOLLOW_UP
from ragcore.stages.generate import generate
from ragcore.stages.reply import answered
from ragcore.stages.retrieve import allowed_passages
from ragcore.stages.route import choose_route
from ragcore.stages.score_query import score_query
from ragcore.stages.understand import understand
from ragcore.text.english.coherence import standing_alone
from ragcore.text.english.messages import questions_in
from ragcore.text.english.requests_for_more import Wish, gives_example, wants_something_new, wish_of
from ragcore.text.tokenizer import terms
from ragcore.values.answer import Answer, Reason, Reply, Status
from ragcore.values.answer_stream import Writing
from ragcore.values.candidates import Candidate, Excerpt
from ragcore.values.passages import Passage, PassageKind, SentenceForm
from ragcore.values.query import Query

NOTHING_NEW = {
    Wish.CODE: "I can't find more code for this in the materials. Which part would you like to know about?",
    Wish.EXAMPLE: "I can't find a further example of this in the materials. Which part would you like to know about?",
    Wish.MORE: "That is all I can find on this in the materials. Which part is unclear?",
}
TURNS = 10
PASSAGES_AHEAD = 2
MOST_SENTENCES = 4
CLOSE_PASSAGES = 5
LEAST_COVERAGE = 0.6  # of the question's words, by code that the search did not put first


def continuation(run: Run, message: Question, store: CourseStore) -> Writing[Answer | None]:
    """None unless the message only asks for more, and the materials answer the last question.

    That question is searched again, so nothing is shown that has been hidden since.
    """
    wish = wish_of(message.text) if run.components.setup.language in ("en", "mul") else None
    if not wish or not (earlier := store.earlier_questions(TURNS)) or not (course := store.open()):
        return None
    subject = _last_subject(earlier)
    question = replace(message, text=(questions_in(subject) or [subject])[-1])
    if approved_by_meaning(run, question, store).answer:  # the materials may hold just what staff have corrected
        return None
    query, allowed = understand(run, question.text, course), allowed_passages(run, question, course)
    confidence = score_query(run, query, course.view, store)
    found = find(run, question, query, choose_route(run, question.text, confidence, cached=False), course, allowed)
    if found.status is Status.REFUSED or later_news(run, query, found, course, allowed, store.now):
        return None  # there is nothing to go on from, or it may be outdated
    with run.trace.step(FOLLOW_UP, "rules") as details:
        details["wish"], said = wish, "\n".join(store.earlier_quotes(TURNS))
        relevant = [found.ranked[0], *(c for c in found.ranked[1:] if (c.rerank or 0) >= run.options.ranking.weak)]
        nearby = (one for best in relevant for one in _with_following(best, course.view, allowed, wish))
        context = [excerpt for one in nearby if (excerpt := _unsaid(one, wish, said)).weights][:1]
        if wish is Wish.CODE:
            # Who asks for "the command" may have missed it in a long answer, so it is picked out once.
            may_repeat = subject == earlier[-1] and not wants_something_new(message.text)
            close = (one for best in found.ranked[:CLOSE_PASSAGES] for one in _around(best, course.view, allowed))
            context = _closest_code(query, close, "" if may_repeat else said, course.view.language) or context
        elif not context:
            others = (_unsaid(one, wish, said) for one in found.ranked[:CLOSE_PASSAGES])
            context = [one for one in others if one.weights and set(query.terms) <= set(terms(one.text, "en"))][:1]
    if context:
        generation = yield from generate(run, replace(query, text=f"{query.text} {message.text}"), context)
        # No model has judged whether this is what the student lacked.
        reply = answered(Status.CAVEAT, generation, context, found.ranked)
        reply = replace(reply, confidence=run.options.verdict.caveat, rounds=found.rounds)
    else:
        reply = Reply(Status.REFUSED, NOTHING_NEW[wish], run.options.messages.contact, reason=Reason.NEEDS_DETAIL)
    return Answer(f"{subject} {message.text}", reply, found.route, confidence, run.trace, usage=run.usage)


def _last_subject(earlier: Sequence[str]) -> str:
    """A request for more is recorded after the question that it goes on from."""
    last = earlier[-1]
    return next((one for one in earlier if last.startswith(f"{one} ") and wish_of(last.removeprefix(one))), last)


def _with_following(best: Candidate, view: CourseView, allowed: np.ndarray, wish: Wish) -> Iterator[Candidate]:
    """A passage, and those after it while they stay in its section or are the example that follows it."""
    yield best
    headings = {sentence.locator.heading for sentence in best.passage.sentences}
    for position in range(best.position + 1, min(best.position + 1 + PASSAGES_AHEAD, len(allowed))):
        if not allowed[position] or (passage := view.passage(position)).source != best.passage.source:
            return
        illustrates = passage.kind is PassageKind.EXAMPLE or (wish is not Wish.MORE and _code_in(passage))
        if passage.locator.heading not in headings and not illustrates:
            return
        yield Candidate(position, passage, best.material)


def _around(best: Candidate, view: CourseView, allowed: np.ndarray) -> Iterator[Candidate]:
    yield from _with_following(best, view, allowed, Wish.CODE)
    before = best.position - 1
    if before >= 0 and allowed[before] and (passage := view.passage(before)).source == best.passage.source:
        yield Candidate(before, passage, best.material)


def _closest_code(query: Query, close: Iterable[Candidate], said: str, language: str) -> list[Excerpt]:
    """The code that, with the sentence before it, holds most of the question's words. The first wins a tie."""

    def covered(block: tuple[Candidate, int]) -> float:
        candidate, index = block
        text = " ".join(map(candidate.passage.sentence_text, range(max(0, index - 1), index + 1)))
        return coverage(query.weights, {*terms(text, language), *terms(text.replace(".", " "), language)})

    blocks = [
        (one, index)
        for one in close
        for index in _code_in(one.passage)
        if one.passage.kind is not PassageKind.EXERCISE and one.passage.sentence_text(index) not in said
    ]
    if not blocks or covered(best := max(blocks, key=covered)) < LEAST_COVERAGE:
        return []
    candidate, index = best
    return [
        Excerpt(candidate, {one: float(one == index) for one in sorted(standing_alone(candidate.passage, [index]))})
    ]


def _unsaid(candidate: Candidate, wish: Wish, said: str) -> Excerpt:
    """The sentences that meet the wish and have not been quoted, with what they need to make sense."""
    passage = candidate.passage
    quoted = [index for index in range(len(passage.sentences)) if passage.sentence_text(index) in said]
    fresh = [index for index in range(len(passage.sentences)) if index not in quoted]
    body = [index for index in fresh if not passage.leads_in(index)]
    wanted = code = [index for index in _code_in(passage) if index in fresh]
    if wish is Wish.EXAMPLE and passage.kind is PassageKind.EXAMPLE:
        wanted = body
    elif wish is Wish.EXAMPLE:
        start = next((index for index in fresh if gives_example(passage.sentence_text(index))), len(passage.sentences))
        wanted = _one_section(passage, [index for index in body if index >= start]) or code
    elif wish is Wish.MORE:
        sections = {passage.sentences[index].locator.heading for index in quoted}
        wanted = [index for index in body if not sections or passage.sentences[index].locator.heading in sections]
    wanted = [] if passage.kind is PassageKind.EXERCISE else _one_section(passage, wanted)[:MOST_SENTENCES]
    return Excerpt(candidate, {index: float(index in wanted) for index in sorted(standing_alone(passage, wanted))})


def _one_section(passage: Passage, indexes: Sequence[int]) -> list[int]:
    headings = [passage.sentences[index].locator.heading for index in indexes]
    return [index for index, heading in zip(indexes, headings, strict=True) if heading == headings[0]]


def _code_in(passage: Passage) -> list[int]:
    return [index for index, sentence in enumerate(passage.sentences) if sentence.form is SentenceForm.CODE]
