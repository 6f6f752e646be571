"""What the database adds to a question, and how long metrics take, once a course has many outcomes.

python -m tests.benchmarks.storage [--outcomes 20000]
"""

import argparse
import random
import statistics
import time
import uuid

from tests.benchmarks.site import site

QUESTIONS = ["What is the late policy?", "How does binary search work?", "What is a base case?", "When is the midterm?"]


def median_ms(work, times=40):
    spans = []
    for number in range(times):
        started = time.perf_counter()
        work(number)
        spans.append((time.perf_counter() - started) * 1000)
    return statistics.median(spans)


def add_outcomes(model, count):
    row, chance = model.objects.values().first(), random.Random(0)
    for start in range(0, count, 5000):
        fresh = ({"id": None, "answer_id": uuid.uuid4(), "total_ms": chance.uniform(5, 300)} for _ in range(5000))
        model.objects.bulk_create([model(**row | fields) for fields in fresh][: count - start])


def measure(outcomes):
    from courses.components import pipeline_for
    from courses.models import OutcomeDetail, RoutingOutcome
    from courses.services.ask import ask
    from courses.services.course import sample
    from courses.services.course.courses import find_course
    from courses.services.index import build_runner
    from courses.services.metrics.metrics import metrics
    from courses.storage import history, vectors
    from courses.storage.store import DatabaseStore

    course = sample.store_sample()
    build_runner.build_now(course)
    ask(course.code, QUESTIONS[0])
    add_outcomes(RoutingOutcome, outcomes)
    for _ in range(history.REMEMBERED):
        ask(course.code, QUESTIONS[0])
    misses = [ask(course.code, f"{QUESTIONS[n % len(QUESTIONS)]} ({n})", explain=True) for n in range(40)]

    def stage_ms(stage):
        return statistics.median(sum(s["ms"] for s in miss["trace"] if s["stage"] == stage) for miss in misses)

    def open_course(_):
        found = find_course(course.code)
        store = DatabaseStore(found, pipeline_for(found).components)
        return store.fingerprint, store.open()

    store = DatabaseStore(course, pipeline_for(course).components)
    vector = vectors.from_bytes(OutcomeDetail.objects.first().vector)
    return {
        "exact cache hit, recording included": median_ms(lambda _: ask(course.code, QUESTIONS[0])),
        "finding and opening the course": median_ms(open_course),
        "scoring the query": stage_ms("score"),
        "routing": stage_ms("route"),
        "cache stage of a miss": stage_ms("cache"),
        "recording": stage_ms("record"),
        "similar questions": median_ms(lambda _: store.similar_questions(vector)),
        f"metrics over {outcomes:,} outcomes": median_ms(lambda _: metrics(course), times=3),
    }


def main(words=None):
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--outcomes", type=int, default=20_000)
    outcomes = parser.parse_args(words).outcomes
    with site():
        for name, milliseconds in measure(outcomes).items():
            print(f"{name:<40} {milliseconds:8.2f} ms")


if __name__ == "__main__":
    main()
