"""Runs the benchmarks one after another and prints each figure, with the hardware. Keep the machine otherwise idle.

python -m tests.benchmarks SETS        SETS is a folder of question sets
"""

import argparse
import os
import platform
import re
import subprocess
import sys
from pathlib import Path

import psutil

from tests.benchmarks.question_sets import read_set


def hardware():
    details = Path("/proc/cpuinfo").read_text() if Path("/proc/cpuinfo").exists() else ""
    name = re.search(r"model name\s*: (.*)", details)
    return (
        f"{name[1] if name else platform.processor()}, {os.cpu_count()} cores, "
        f"{'with' if 'vnni' in details else 'no'} VNNI, {psutil.virtual_memory().total / 2**30:.0f} GB, "
        f"Python {platform.python_version()}"
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    folder = parser.parse_args().folder
    sets = sorted(path.parent for path in folder.glob("*/questions.jsonl"))
    english = [path for path in sets if all(question.language == "en" for question in read_set(path))]
    if not english:
        parser.error(f"{folder} holds no English question set, which is a folder with a questions.jsonl")
    syllabi = [path for path in english if path.name == "syllabus"] or english[:1]
    runs = [
        ["quality", *sets],
        ["speed", *english],
        ["cached_term", *syllabi],
        *([name] for name in ("storage", "reindex", "pdf_scaling", "admin_pages", "sentence_check")),
        *([name, folder] for name in ("large_course", "memory", "load")),
    ]
    print(hardware())
    failed = []
    for name, *arguments in runs:
        print(f"\n## {name}", flush=True)
        if subprocess.run([sys.executable, "-m", f"tests.benchmarks.{name}", *arguments], check=False).returncode:
            failed.append(name)
    sys.exit(f"Failed: {', '.join(failed)}" if failed else 0)


if __name__ == "__main__":
    main()
