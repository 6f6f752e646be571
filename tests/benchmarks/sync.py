"""How long a sync takes when nothing has changed, for a website of 100 pages and one of 1,000.

python -m tests.benchmarks.sync [--items 100 1000]

The site is on loopback, and is read with no pause. All its pages hold the same sentence, so that the first sync has
little to embed. The time is the CPU's, for the sync, any build that it asks for, and the site's server.
"""

import argparse
import sys
import time
from contextlib import contextmanager
from statistics import median

from tests.benchmarks.site import site
from tests.plugins.sources.site import page, serving

MOST_SLOWDOWN = 1.2  # for each item


@contextmanager
def synced_site(count):
    """Gives a function that syncs it again, and returns the seconds, the downloads and the passages embedded."""
    from courses.services.course import courses
    from courses.services.index.build_runner import build_now
    from courses.services.sources import connections, syncing

    names = [f"{number}.html" for number in range(1, count)]
    pages = {f"/{name}": page("Labs are on Friday.", f"#{name}") for name in names}
    with serving({"/": page("Labs are on Friday.", *names), **pages}) as server:
        course = courses.ensure_course(f"SYNC{count}", "en")
        source = connections.store(connections.draft(course, "website", server.url, {"pause": 0, "max_pages": count}))

        def sync():
            earlier, started = list(course.builds.values_list("pk", flat=True)), time.process_time()
            job = syncing.sync_now(source)
            build_now(course)
            seconds = time.process_time() - started
            assert not (job.error or job.failures), job.error or job.failures
            embedded = sum(build.embedded_count for build in course.builds.exclude(pk__in=earlier))
            return seconds, len(server.sent()), embedded

        assert sync()[1] == course.materials.filter(current__state="ready").count() == count
        yield sync


def measure(counts, rounds):
    """The sizes take turns, so that a change in the machine's speed falls on both."""
    with synced_site(counts[0]) as small, synced_site(counts[1]) as large:
        runs = zip(*[(small(), large()) for _ in range(rounds)], strict=True)
    columns = (zip(*run, strict=True) for run in runs)
    return [(median(seconds), sum(downloads), sum(embedded)) for seconds, downloads, embedded in columns]


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--items", type=int, nargs=2, default=[100, 1000])
    parser.add_argument("--rounds", type=int, default=5)
    options = parser.parse_args()
    with site():
        from django.conf import settings

        settings.ASKCOURSE_SOURCE_HOSTS = ["127.0.0.1"]
        results = measure(options.items, options.rounds)
    for count, (seconds, downloaded, embedded) in zip(options.items, results, strict=True):
        print(f"{count:,} unchanged items: median {seconds:.3f} s, {downloaded} downloaded, {embedded} embedded")
    ratio, allowed = results[1][0] / results[0][0], MOST_SLOWDOWN * options.items[1] / options.items[0]
    print(f"The larger takes {ratio:.1f} times as long; the target is at most {allowed:g}.")
    if ratio > allowed or any(downloaded or embedded for _, downloaded, embedded in results):
        sys.exit("The target is missed.")


if __name__ == "__main__":
    main()
