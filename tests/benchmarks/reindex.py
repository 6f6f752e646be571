"""How long one changed page of a large course takes to become searchable.

python -m tests.benchmarks.reindex SETS [--passages 5000]

A paragraph is changed in the set's largest text file. The clock runs from handing that over until it is searchable: in
a process whose models are loaded, through the worker of a running server, and as the command `ingest`.
"""

import tempfile
import time
from pathlib import Path
from statistics import median

from tests.api.serving import askcourse, eventually
from tests.benchmarks import scaling
from tests.benchmarks.site import indexed_courses, site

QUESTION = "In which hall is the zoology viva held?"


def measure(course, original, rounds):
    from django.conf import settings

    from courses.services.ask import search
    from courses.services.index import build_queue, build_runner
    from courses.services.materials import ingest, materials

    def in_this_process(path):
        ingest.take_paths(course, [path], materials.MaterialSettings())
        build_runner.build_now(course)
        search(course.code, QUESTION)

    def through_the_worker(path):
        ingest.take_paths(course, [path], materials.MaterialSettings())
        build = build_queue.request_build(course)
        eventually(lambda: course.builds.filter(pk=build.pk, state="done").exists())
        search(course.code, QUESTION)

    def as_a_command(path):
        askcourse(settings.ASKCOURSE_HOME, "ingest", course.code, path).check_returncode()

    def timed(change):
        seconds = []
        for number in range(1 + rounds):  # the first loads what a running process has loaded
            hall = f"hall {change.__name__}{number}"
            path.write_text(f"{original.read_text()}\n\nThe zoology viva is held in {hall}.\n")
            started = time.perf_counter()
            change(path)
            seconds.append(time.perf_counter() - started)
            assert hall in str(search(course.code, QUESTION))
            course.refresh_from_db()
        size = f"{course.active_build.passage_count:,} passages"
        return f"One change in {size}, {change.__name__.replace('_', ' ')}: median {median(seconds[1:]):.2f} s"

    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / original.name
        yield from map(timed, (in_this_process, as_a_command))
        with scaling.service():
            yield timed(through_the_worker)


def main():
    parser = scaling.arguments(__doc__)
    parser.add_argument("--passages", type=int, default=5000)
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()
    questions = scaling.questions_of(options)
    texts = [path for path in questions[0].folder.iterdir() if path.suffix in (".md", ".txt")]
    if not texts:
        parser.error(f"{questions[0].folder} holds no Markdown or text file to change")
    with site(options.keep), scaling.scratch_courses() as new_course:
        course = scaling.fill_with_copies(new_course(), indexed_courses(questions).values(), options.passages)
        for line in measure(course, max(texts, key=lambda path: path.stat().st_size), options.rounds):
            print(line, flush=True)


if __name__ == "__main__":
    main()
