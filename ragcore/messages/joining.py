"""Makes one answer of those to a message's several questions."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import chain, zip_longest

from ragcore.values.answer import Answer, Reference, Reply, Status

UNANSWERED = "I found no answer to “{}”"


def joined(answers: Sequence[Answer]) -> Answer:
    """One at least is no refusal. The whole is as sure as its weakest part, and its note names what got no answer."""
    given = [answer for answer in answers if answer.reply.status is not Status.REFUSED]
    weakest, replies = min(given, key=lambda answer: answer.reply.confidence), [answer.reply for answer in given]
    notes = [UNANSWERED.format(answer.question) for answer in answers if answer not in given]
    notes += dict.fromkeys(answer.reply.note for answer in answers if answer.reply.note)
    texts: list[str] = []
    citations: list[Reference] = []
    for reply in replies:
        is_within_another = any(reply.text in other.text and reply.text != other.text for other in replies)
        if not is_within_another and reply.text not in texts:
            texts.append(_renumbered(reply, len(citations)))
            citations += reply.citations
    ranked = chain.from_iterable(zip_longest(*(reply.ranked for reply in replies)))
    reply = replace(
        weakest.reply,
        status=Status.CAVEAT if notes else Status.ANSWERED,
        text="\n\n".join(texts),
        note=" ".join(notes),
        citations=citations,
        conflicts=[conflict for reply in replies for conflict in reply.conflicts],
        context=_distinct([excerpt for reply in replies for excerpt in reply.context]),
        ranked=_distinct([passage for passage in ranked if passage]),
    )
    reasons = [*weakest.query_confidence.reasons, *(one.route.reason for one in given if one is not weakest)]
    return replace(
        weakest,
        reply=reply,
        query_confidence=replace(weakest.query_confidence, reasons=reasons),
        cache_hit=weakest.cache_hit if all(answer.cache_hit for answer in answers) else "",
        from_staff=all(answer.from_staff for answer in given),
        matched_question="\n".join(dict.fromkeys(filter(None, (answer.matched_question for answer in given)))),
        similar_questions=list(dict.fromkeys(text for answer in answers for text in answer.similar_questions)),
    )


def _renumbered(reply: Reply, earlier: int) -> str:
    """A language model refers to its citations by number. The material's own brackets, as in items[1], stay."""

    def shifted(marker: re.Match[str]) -> str:
        is_quoted = any(marker[0] in citation.text for citation in reply.citations)
        return marker[0] if is_quoted or int(marker[1]) > len(reply.citations) else f"[{int(marker[1]) + earlier}]"

    return re.sub(r"\[([1-9]\d?)\]", shifted, reply.text)


def _distinct(references: Sequence[Reference]) -> list[Reference]:
    return list({(reference.source, reference.text): reference for reference in references}.values())
