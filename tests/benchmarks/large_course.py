"""Search and whole questions in a course of 5,000 passages and one of 50,000: real passages, copied with noise.

python -m tests.benchmarks.large_course SETS [--passages 5000 50000] [--questions 60]
"""

import time
from statistics import fmean, median

import numpy as np

from ragcore import SearchRequest, terms
from ragcore.extension.component import Kind
from ragcore.extension.embedder_checks import unit_vectors
from ragcore.index.filters import compile_filter
from ragcore.stages.retrieve import SEARCH_DEPTH
from tests.benchmarks import scaling
from tests.benchmarks.site import indexed_courses, site

FILTERS = {"no filter": None, "a 5% filter": {"week": 7}}
RECALL_AT = 15


def first_stage(course, texts):
    """Times what a question does before fusion: the filter, and each retriever."""
    from courses.components import pipeline_for
    from courses.storage.store import DatabaseStore

    components = pipeline_for(course).components
    opened = DatabaseStore(course, components).open()
    corpus, names = opened.snapshot.corpus, components.names(Kind.RETRIEVER)
    searchers = {name: opened.snapshot.searcher(components.get(Kind.RETRIEVER, name)) for name in names}
    vectors = unit_vectors(opened.embedder, texts, questions=True)
    for name, spec in FILTERS.items():
        seconds, found = [], []
        for text, vector in zip(texts, vectors, strict=True):
            started = time.perf_counter()
            view = opened.snapshot.view(course.code, opened.view.materials)
            allowed = view.matching(compile_filter(spec)) if spec else view.visible
            request = SearchRequest(text, terms(text, view.language), vector, allowed, SEARCH_DEPTH)
            hits = {retriever: searcher.search(request) for retriever, searcher in searchers.items()}
            seconds.append(time.perf_counter() - started)
            found.append({hit.position for hit in hits["hnsw"][:RECALL_AT]})
        exact = np.argsort(-np.where(allowed, vectors @ corpus.vectors.T, -np.inf))[:, :RECALL_AT]
        recall = fmean(len(own.intersection(best)) / RECALL_AT for own, best in zip(found, exact, strict=True))
        figures = f"filter and search {scaling.spread(seconds)}; recall@{RECALL_AT} {recall:.3f}"
        yield f"{len(corpus):,} passages, {name} ({allowed.mean():.1%} pass): {figures}"


def whole_questions(courses, texts):
    """The courses take turns, so that a slow moment of the machine hits both."""
    from courses.services.ask import ask

    times = [[] for _ in courses]
    for text in [texts[-1], *texts]:
        for course, own in zip(courses, times, strict=True):
            own.append(ask(course.code, text, use_cache=False)["timing_ms"]["total"])
    small, large = (median(own[1:]) for own in times)
    return f"The median uncached question: {small:.0f} ms, then {large:.0f} ms; ratio {large / small:.2f}"


def main(words=None):
    parser = scaling.arguments(__doc__)
    parser.add_argument("--passages", type=int, nargs=2, default=[5_000, 50_000])
    parser.add_argument("--questions", type=int, default=60, help="to ask in full; five times as many are searched")
    options = parser.parse_args(words)
    questions = scaling.questions_of(options)
    texts = [question.case.question for question in questions]
    with site(options.keep), scaling.scratch_courses() as new_course:
        originals = indexed_courses(questions).values()
        courses = [scaling.fill_with_copies(new_course(), originals, size) for size in options.passages]
        for course in courses:
            print(*first_stage(course, texts[: 5 * options.questions]), sep="\n", flush=True)
        print(whole_questions(courses, texts[: options.questions]), flush=True)


if __name__ == "__main__":
    main()
