"""Runs the benchmarks one after another and prints each figure, with the hardware. Keep the machine otherwise idle.

python -m tests.benchmarks SETS [NAME]...        SETS is a folder of question sets
"""

import argparse
import os
import platform
import re
import subprocess
import sys
import tempfile
from pathlib import Path

import psutil

from training.question_sets import read_set


def hardware():
    details = Path("/proc/cpuinfo").read_text() if Path("/proc/cpuinfo").exists() else ""
    name = re.search(r"model name\s*: (.*)", details)
    return (
        f"{name[1] if name else platform.processor()}, {os.cpu_count()} cores, "
        f"{'with' if 'vnni' in details else 'no'} VNNI, {psutil.virtual_memory().total / 2**30:.0f} GB, "
        f"Python {platform.python_version()}"
    )


def plan(folder, sets, english, kept, python):
    """Each benchmark's arguments. Those that can share one data folder do, to index the sets once."""
    small, large = (
        next((path for path in english if path.name == name), english[0]) for name in ("syllabus", "textbook")
    )
    on_the_large_set = [folder, "--set", large.name, "--keep", kept]
    return {
        "speed": [*dict.fromkeys([small, large]), "--python", python],
        "storage": [],
        "sync": [],
        "quality": [*sets, "--keep", kept],
        **dict.fromkeys(("reindex", "large_course", "memory", "load"), on_the_large_set),
        "cached_term": [small],
        "approved_answers": [small],
        "pdf_scaling": ["--runs", "1"],
        "admin_pages": ["--repeats", "3"],
        "sentence_check": [],
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("only", nargs="*", help="the benchmarks to run; all by default")
    parser.add_argument("--python", default=sys.executable, help="one that has Haystack")
    options = parser.parse_intermixed_args()
    sets = sorted(path.parent for path in options.folder.glob("*/questions.jsonl"))
    english = [path for path in sets if all(question.language == "en" for question in read_set(path))]
    if not english:
        parser.error(f"{options.folder} holds no English question set, which is a folder with a questions.jsonl")
    failed = []
    with tempfile.TemporaryDirectory(prefix="askcourse-bench-") as kept:
        runs = plan(options.folder, sets, english, kept, options.python)
        if unknown := set(options.only) - runs.keys():
            parser.error(f"there is no benchmark called {min(unknown)}; choose among {', '.join(runs)}")
        print(hardware())
        for name in options.only or runs:
            print(f"\n## {name}", flush=True)
            script = next(Path(__file__).parent.rglob(f"{name}.py")).relative_to(Path(__file__).parents[2])
            module = ".".join(script.with_suffix("").parts)
            if subprocess.run([sys.executable, "-m", module, *runs[name]], check=False).returncode:
                failed.append(name)
    sys.exit(f"Failed: {', '.join(failed)}" if failed else 0)


if __name__ == "__main__":
    main()
