"""How right the answers are, and what each stage adds.

python -m tests.benchmarks.answers.quality SET[:FILE]... [--courses COURSE...] [--first N] [--stages]

FILE names another of the set's question files, as in syllabus:typed. --courses holds for the sets that have them.
"""

import argparse
from collections import Counter
from statistics import fmean, median

from ragcore.values.answer import Status
from tests.benchmarks.site import answers, indexed_courses, site
from training.question_sets import read_set

READ_ALL = ["reranker.stop_early=false", "ranking.rerank_share=1", "router.escalate=false"]
ROUTES = {
    "read 2": ["query.high=0", "query.low=0", "ranking.rerank_share=0.2", "router.escalate=false"],
    "read 20": ["query.high=100", "query.low=100", *READ_ALL],
    "query confidence alone": READ_ALL,
    "sureness alone": ["query.high=100", "query.low=100"],
}
OTHERS = ("reranker.model=english-base", "evidence_scorer=signals", "context.adaptive=false")
BANDS = [(0.0, 0.2), (0.2, 0.4), (0.4, 0.6), (0.6, 0.8), (0.8, 0.9), (0.9, 1.01)]


def mean(values):
    values = list(values)
    return fmean(values) if values else float("nan")


def show(name, **figures):
    print(f"  {name}:", ", ".join(f"{key} {value:.{0 if value > 20 else 3}f}" for key, value in figures.items()))


def found(question, passages):
    return any(map(question.case.is_evidence, passages))


def figures(questions, results):
    rows = [(question, answer.reply) for question, answer in zip(questions, results, strict=True)]
    answerable = [(q, reply) for q, reply in rows if q.case.answerable]
    given = [(q, reply) for q, reply in rows if reply.status is not Status.REFUSED]
    served = [(q, reply) for q, reply in given if q.case.answerable]
    return {
        "top1": mean(found(q, reply.ranked[:1]) for q, reply in answerable),
        "top6": mean(found(q, reply.ranked[:6]) for q, reply in answerable),
        "yield": mean(q.case.is_right(reply) for q, reply in answerable),
        "correct": mean(q.case.is_right(r) if q.case.answerable else r.status is Status.REFUSED for q, r in rows),
        "precision": mean(q.case.is_right(reply) for q, reply in given),
        "refusal": mean(reply.status is Status.REFUSED for q, reply in rows if not q.case.answerable),
        "kept": mean(found(q, reply.context) for q, reply in served if found(q, reply.ranked[:6])),
        "context tokens": mean(reply.context_tokens for _, reply in served),
        "reranker tokens": mean(answer.trace.local_tokens["reranking"] for answer in results),
        "median ms": median(answer.trace.timing_ms()["total"] for answer in results),
    }


def first_stages(questions):
    """Orders the same 50 candidates by each score in turn. One is reranked, which leaves the order as it is."""
    from courses.access import Caller
    from courses.components import pipeline_for
    from courses.storage.store import DatabaseStore

    courses, lists = indexed_courses(questions), []
    for question in (question for question in questions if question.case.answerable):
        course = courses[question.course]
        course.configuration = {"ranking": {"rerank_share": 0.01}, "verdict": {"answer": 0, "caveat": 0}}
        pipeline = pipeline_for(course)
        store = DatabaseStore(course, pipeline.components, Caller(trial=True))
        lists.append((question, pipeline.search(question.case.question, store, limit=50).passages))
    for name, score in {"vectors": "similarity", "words": "bm25", "hybrid": "fused", "first order": ""}.items():
        ordered = [(q, sorted(passages, key=lambda p: -p.scores.get(score, 0))) for q, passages in lists]
        show(name, **{f"top{k}": mean(found(q, passages[:k]) for q, passages in ordered) for k in (1, 6)})


def reliability(style, judged):
    print(f"Confidence against the share of {style or 'all'} questions answered rightly, with nothing refused:")
    for low, high in BANDS:
        band = [(confidence, right) for confidence, right in judged if low <= confidence < high]
        confidence, right = (mean(row[column] for row in band) for column in (0, 1))
        show(f"{low:.1f} to {high:.1f}", questions=len(band), confidence=confidence, right=right)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("sets", nargs="+")
    parser.add_argument("--courses", nargs="+", default=[])
    parser.add_argument("--first", type=int, default=300)
    parser.add_argument("--stages", action="store_true", help="also run with each stage off or fixed (slow)")
    parser.add_argument("--keep", help="a data folder to keep, so that a later run need not index again")
    options, judged = parser.parse_args(), []
    with site(options.keep):
        for folder, _, name in (text.partition(":") for text in options.sets):
            questions = read_set(folder, name=name or "questions")
            questions = ([q for q in questions if q.course in options.courses] or questions)[: options.first]
            print(questions[0].set, name, flush=True)
            default = list(answers(questions))
            show("default", **figures(questions, default))
            if options.stages:
                taken = Counter(answer.route.action for answer in default)
                show("routes", **{action: count / len(default) for action, count in taken.items()})
                first_stages(questions)
                for question, forced in zip(questions, answers(questions, ["verdict.caveat=0"]), strict=True):
                    judged.append((question.style, forced.reply.confidence, bool(question.case.is_right(forced.reply))))
                for title, settings in (ROUTES | {setting: [setting] for setting in OTHERS}).items():
                    show(title, **figures(questions, list(answers(questions, settings))))
    for style in dict.fromkeys(style for style, *_ in judged):
        reliability(style, [row[1:] for row in judged if row[0] == style])


if __name__ == "__main__":
    main()
