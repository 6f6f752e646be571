"""The source stays in a shape that a newcomer can find their way in."""

import graphlib
import re
from collections import Counter
from pathlib import Path

import grimp

ROOT = Path(__file__).parents[1]
PACKAGES = ("api", "courses", "plugins", "ragcore", "training")
MOST_MODULES = 16


def test_no_folder_is_a_heap():
    modules = [path for package in (*PACKAGES, "tests") for path in (ROOT / package).rglob("[!_]*.py")]
    # Django finds commands and migrations by their folder.
    counts = Counter(path.parent for path in modules if path.parent.name not in ("commands", "migrations"))
    assert {str(folder.relative_to(ROOT)): n for folder, n in counts.items() if n > MOST_MODULES} == {}


def test_no_import_cycle():
    graph = grimp.build_graph(*PACKAGES, cache_dir=None)
    imports = {module: graph.find_modules_directly_imported_by(module) for module in graph.modules}
    assert len(list(graphlib.TopologicalSorter(imports).static_order())) == len(imports)


def test_the_map_names_only_what_is_there():
    pages = "".join((ROOT / page).read_text("utf-8") for page in ("docs/architecture.md", "CONTRIBUTING.md"))
    paths = re.findall(rf"`((?:{'|'.join(PACKAGES)}|templates|tests)/[\w/.]*)`", pages)
    assert paths and [path for path in paths if not (ROOT / path).exists()] == []
