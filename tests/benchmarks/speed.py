"""Indexing and uncached questions, timed against Haystack in the same run. Models are loaded before the clock starts.

python -m tests.benchmarks.speed SET... [--questions 100] [--python PYTHON_WITH_HAYSTACK]
"""

import argparse
import json
import subprocess
import sys
import time
from statistics import median, quantiles

from tests.benchmarks.site import indexed_courses, site
from training.question_sets import read_set


def ours(questions):
    from django.db.models import Sum
    from django.db.models.functions import Length

    from courses.models import Passage
    from courses.services.ask import ask, warm_up
    from courses.services.course import sample
    from courses.services.index import build_runner

    build_runner.build_now(sample.store_sample())  # as in a worker that has been running
    started = time.perf_counter()
    courses = indexed_courses(questions).values()
    indexing = time.perf_counter() - started
    for course in courses:
        warm_up(course)
    timings = [ask(question.course, question.case.question, use_cache=False)["timing_ms"] for question in questions]
    passages = Passage.objects.filter(version__material__course__in=courses)
    return indexing, timings, passages.aggregate(total=Sum(Length("text")))["total"]


def theirs(questions, python):
    work = json.dumps({"questions": [[str(question.folder), question.case.question] for question in questions]})
    command = [python, "-m", "tests.benchmarks.haystack_peer"]
    return json.loads(subprocess.run(command, input=work, stdout=subprocess.PIPE, text=True, check=True).stdout)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("sets", nargs="+")
    parser.add_argument("--questions", type=int, default=100)
    parser.add_argument("--python", default=sys.executable)
    options = parser.parse_args()
    with site():
        for folder in options.sets:
            questions = read_set(folder, stop=options.questions)
            indexing, timings, characters = ours(questions)
            peer, totals = theirs(questions, options.python), [timing["total"] for timing in timings]
            own, other = median(totals), median(peer["question_ms"])
            stages = {stage: sum(t.get(stage, 0) for t in timings) / len(timings) for t in timings for stage in t}
            print(
                f"{questions[0].set}: median question {own:.0f} ms (p95 {quantiles(totals, n=20)[-1]:.0f}), "
                f"Haystack {other:.0f} ms: {other / own:.1f} times as fast\n"
                f"  indexing {characters / indexing:,.0f} characters a second, Haystack "
                f"{characters / peer['indexing_seconds']:,.0f}: {peer['indexing_seconds'] / indexing:.1f} times\n"
                f"  mean ms: {', '.join(f'{stage} {ms:.1f}' for stage, ms in stages.items())}",
                flush=True,
            )


if __name__ == "__main__":
    main()
