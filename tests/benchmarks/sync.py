"""How long a sync takes when nothing has changed, for a website of 100 pages and one of 1,000.

python -m tests.benchmarks.sync [--items 100 1000]

The site is on loopback, and is read with no pause. All its pages hold the same sentence, so that the first sync has
little to embed. The clock runs over the sync and the build that the command `sync` would wait for.
"""

import argparse
import sys
import time
from statistics import median

from tests.benchmarks.site import site
from tests.plugins.sources.site import page, serving

MOST_SLOWDOWN = 1.2  # for each item


def measure(count, rounds):
    """The median seconds of an unchanged sync, and what all of them downloaded and embedded."""
    from courses.services.course import courses
    from courses.services.index.build_runner import build_now
    from courses.services.sources import connections, syncing

    names = [f"{number}.html" for number in range(1, count)]
    pages = {f"/{name}": page("Labs are on Friday.", f"#{name}") for name in names}
    with serving({"/": page("Labs are on Friday.", *names), **pages}) as server:
        course = courses.ensure_course(f"SYNC{count}", "en")
        source = connections.store(connections.draft(course, "website", server.url, {"pause": 0, "max_pages": count}))

        def timed():
            started = time.perf_counter()
            job = syncing.sync_now(source)
            build_now(course)
            assert not (job.error or job.failures), job.error or job.failures
            return time.perf_counter() - started

        timed()
        assert len(server.sent()) == course.materials.filter(current__state="ready").count() == count
        first_build = course.builds.get()
        seconds = median(timed() for _ in range(rounds))
        embedded = sum(build.embedded_count for build in course.builds.exclude(pk=first_build.pk))
        return seconds, len(server.sent()), embedded


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--items", type=int, nargs=2, default=[100, 1000])
    parser.add_argument("--rounds", type=int, default=5)
    options = parser.parse_args()
    with site():
        from django.conf import settings

        settings.ASKCOURSE_SOURCE_HOSTS = ["127.0.0.1"]
        results = [measure(count, options.rounds) for count in options.items]
    for count, (seconds, downloaded, embedded) in zip(options.items, results, strict=True):
        print(f"{count:,} unchanged items: median {seconds:.3f} s, {downloaded} downloaded, {embedded} embedded")
    ratio, allowed = results[1][0] / results[0][0], MOST_SLOWDOWN * options.items[1] / options.items[0]
    print(f"The larger takes {ratio:.1f} times as long; the target is at most {allowed:g}.")
    if ratio > allowed or any(downloaded or embedded for _, downloaded, embedded in results):
        sys.exit("The target is missed.")


if __name__ == "__main__":
    main()
