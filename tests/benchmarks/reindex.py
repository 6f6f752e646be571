"""How long one changed page of a large course takes to become searchable.

python -m tests.benchmarks.reindex [--passages 5000]

The course is made of the sample course's sentences, shuffled, in files of 20 pages. The clock runs from handing over
the changed file until a question is answered from it: in a process whose models are loaded, as a worker's are, and
then as the command `ingest`, from its start to its exit.
"""

import argparse
import os
import random
import statistics
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import django

PAGES_A_FILE = 20
PASSAGES_A_PAGE = 4


def pages(count):
    from courses import services

    sample = Path(services.__file__).parents[1] / "sample"
    lines = [line for path in sorted(sample.glob("*.md")) for line in path.read_text().splitlines()]
    words, chance = [word for line in lines if line[:1].isalpha() for word in line.split()], random.Random(0)

    def passage():
        starts = (chance.randrange(len(words) - 17) for _ in range(6))
        return " ".join(" ".join(words[start : start + 17]).replace(".", "").capitalize() + "." for start in starts)

    return [f"# Page {page}\n\n" + "\n\n".join(passage() for _ in range(PASSAGES_A_PAGE)) for page in range(count)]


def measure(passages, rounds):
    from django.conf import settings

    from courses.management.base import migrate
    from courses.services import building, courses, ingest, materials
    from courses.services.ask import search

    migrate()
    course, texts = courses.ensure_course("BIG", "en"), pages(max(1, passages // PASSAGES_A_PAGE))
    (folder := settings.ASKCOURSE_HOME / "files").mkdir()
    for start in range(0, len(texts), PAGES_A_FILE):
        (folder / f"{start}.md").write_text("\n\n".join(texts[start : start + PAGES_A_FILE]))

    def take(path):
        ingest.take_paths(course, [path], materials.MaterialSettings())
        building.build_now(course)

    def found():
        return str(search("BIG", "In which hall is the zoology viva held?"))

    def warm(path):
        take(path)
        return found()

    def command(path):
        subprocess.run([sys.executable, "-m", "api", "ingest", "BIG", path], check=True, capture_output=True)

    take(folder)
    found()
    print(f"{course.active_build.passage_count:,} passages, {os.cpu_count()} cores, median of {rounds}")
    for name, change in (("models loaded", warm), ("the command", command)):
        seconds = []
        for number in range(rounds):
            hall = f"hall {change.__name__}{number}"
            page = f"# Page 0\n\nThe zoology viva is held in {hall}."
            (folder / "0.md").write_text("\n\n".join([page, *texts[1:PAGES_A_FILE]]))
            started = time.perf_counter()
            change(folder / "0.md")
            seconds.append(time.perf_counter() - started)
            assert hall in found()
        print(f"{name:<15} {statistics.median(seconds):5.2f} s")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--passages", type=int, default=5000)
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()
    with TemporaryDirectory(prefix="askcourse-benchmark-") as home:
        os.environ.pop("DATABASE_URL", None)  # it writes freely, so only ever to a site of its own
        os.environ.pop("ASKCOURSE_UPLOADS", None)
        os.environ.update(ASKCOURSE_HOME=home, DJANGO_SETTINGS_MODULE="api.settings")
        django.setup()
        measure(options.passages, options.rounds)


if __name__ == "__main__":
    main()
