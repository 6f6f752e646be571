"""Writes the pinned requirements: what pyproject.toml needs, at the versions that are installed here."""

import sys
import tomllib
from collections.abc import Iterable
from importlib import metadata
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

ROOT = Path(__file__).resolve().parents[1]
HEADER = "# Written by `make pins` from pyproject.toml.\n"
# Which of these torch needs depends on its build, and each build pins its own.
BUILD_SPECIFIC = ("nvidia-", "cuda-", "triton")


def pins(wanted: Iterable[str]) -> set[str]:
    found, seen = set(), set()
    queue = [Requirement(line) for line in wanted]
    while queue:
        requirement = queue.pop()
        name = canonicalize_name(requirement.name)
        if name.startswith(BUILD_SPECIFIC):
            continue
        try:
            installed = metadata.distribution(name)
        except metadata.PackageNotFoundError:
            sys.exit(f"{requirement} is not installed. Install it with pip, then try again.")
        if not requirement.specifier.contains(installed.version, prereleases=True):
            sys.exit(f"{requirement} is needed, but {installed.version} is installed.")
        found.add(f"{name}=={installed.version.partition('+')[0]}\n")
        for extra in {"", *requirement.extras}:
            if (name, extra) not in seen:
                seen.add((name, extra))
                needs = map(Requirement, installed.requires or ())
                queue += [need for need in needs if not need.marker or need.marker.evaluate({"extra": extra})]
    return found


def main() -> None:
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    running = pins(project["dependencies"])
    developing = pins(project["optional-dependencies"]["dev"]) - running
    (ROOT / "requirements.txt").write_text("".join([HEADER, *sorted(running)]))
    (ROOT / "requirements-dev.txt").write_text("".join([HEADER, "-r requirements.txt\n", *sorted(developing)]))


if __name__ == "__main__":
    main()
