"""The resident memory of a web process with the default English models, and the time of `ask` from the shell.

python -m tests.benchmarks.memory SETS [--courses 200]
"""

import re
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import median

import psutil

from tests.api.serving import askcourse
from tests.benchmarks import scaling
from tests.benchmarks.site import indexed_courses, site

PASSAGES_A_COURSE = 100
AT_ONCE = 24  # as many as a process admits


def resident(server):
    family = psutil.Process(server.process.pid).children(recursive=True)
    (web,) = (process for process in family if "api.server.web" in process.parent().cmdline())
    megabytes = {
        name: int(kb) // 1024
        for name, kb in re.findall(r"(Vm\w+):\s+(\d+)", Path(f"/proc/{web.pid}/status").read_text())
    }
    return f"{megabytes['VmRSS']} MB (peak {megabytes['VmHWM']} MB)"


def web_process(questions, copies):
    texts = [question.case.question for question in questions]
    with scaling.service("--no-worker") as service, ThreadPoolExecutor(AT_ONCE) as pool:

        def ask_all(codes, texts):
            assert all(reply.status == 200 and not reply.degraded for reply in pool.map(service.ask, codes, texts))

        ask_all([question.course for question in questions[: 3 * AT_ONCE]], texts)
        yield f"A web process after {AT_ONCE} questions at once: {resident(service.server)}"
        quarter = max(1, len(copies) // 4)
        for start in range(0, len(copies), quarter):
            ask_all([course.code for course in copies[start : start + quarter]], texts[start:])
            yield f"  after {min(start + quarter, len(copies))} more courses: {resident(service.server)}"


def from_the_shell(questions):
    from django.conf import settings

    seconds = []
    for question in questions:
        started = time.perf_counter()
        words = ["ask", question.course, "--no-cache", "--", question.case.question]
        ran = askcourse(settings.ASKCOURSE_HOME, *words, PYTHONDONTWRITEBYTECODE="")
        seconds.append(time.perf_counter() - started)
        assert ran.returncode == 0, ran.stderr
    del seconds[0]  # it compiled the modules, as installing does
    return (
        f"An uncached `ask` from the shell, models on disk: median {median(seconds):.2f} s, most {max(seconds):.2f} s"
    )


def main(words=None):
    parser = scaling.arguments(__doc__)
    parser.add_argument("--courses", type=int, default=200)
    options = parser.parse_args(words)
    questions = scaling.questions_of(options)
    with site(options.keep), scaling.scratch_courses() as new_course:
        originals = indexed_courses(questions).values()
        for course in originals:
            course.cache_entries.all().delete()
        copies = [scaling.fill_with_copies(new_course(), originals, PASSAGES_A_COURSE) for _ in range(options.courses)]
        for line in web_process(questions, copies):
            print(line, flush=True)
        print(from_the_shell(questions[:6]), flush=True)


if __name__ == "__main__":
    main()
