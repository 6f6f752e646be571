"""The docs hold every name, hook and option, and their examples run."""

import re
import subprocess
import sys
from pathlib import Path

import ragcore
from plugins import inference
from ragcore import testing
from ragcore.extension.component import Kind
from ragcore.scaffold import NewPlugin
from tests.ragcore.extension import api_record, option_tables
from tests.ragcore.extension.test_packages import python

ROOT = Path(__file__).parents[3]
GUIDE = (ROOT / "docs" / "plugins.md").read_text("utf-8")


def example(holding):
    (code,) = [block for block in re.findall(r"```python\n(.*?)```", GUIDE, re.S) if holding in block]
    return code


def test_the_public_api_is_as_recorded():
    recorded = api_record.RECORD.read_text("utf-8")
    assert api_record.record() == recorded, (
        "If plugins will still work, run: python -m tests.ragcore.extension.api_record"
    )


def test_the_built_in_plugins_use_no_internal_member():
    source = "".join(path.read_text("utf-8") for path in (ROOT / "plugins").rglob("*.py"))
    names = [
        f"{owner.lower().removesuffix('view')}.{member}"
        for owner, members in api_record.INTERNAL.items()
        for member in members
    ]
    assert [name for name in names if re.search(rf"\b{re.escape(name)}\b", source)] == []


def test_the_guide_names_each_hook_and_public_name():
    names = [*api_record.hooks(), *ragcore.__all__, *testing.__all__, *inference.__all__]
    assert [name for name in names if not re.search(rf"`[^`\n]*\b{name}\b[^`\n]*`", GUIDE)] == []


def test_the_tables_of_options_are_complete():
    assert option_tables.PAGE.read_text("utf-8") == option_tables.page(), (
        "Run: python -m tests.ragcore.extension.option_tables"
    )


def test_each_option_is_described():
    models = option_tables.options_by_prefix()
    bare = [
        f"{key}.{name}" for key in models for name, field in models[key].model_fields.items() if not field.description
    ]
    assert bare == []


def test_the_tutorial_s_reranker_passes_its_tests(tmp_path):
    NewPlugin("recent", Kind.RERANKER).write(tmp_path)
    (tmp_path / "src/askcourse_recent/reranker.py").write_text(example("class RecentReranker"), "utf-8")
    (tmp_path / "tests/test_askcourse_recent.py").write_text(example("class TestContract"), "utf-8")
    assert "test_news_counts PASSED" in python("pytest", "-v", cwd=tmp_path, PYTEST_DISABLE_PLUGIN_AUTOLOAD="1")


def test_the_library_example_runs_without_django(write_files):
    folder = write_files({"notes/exams/dates.md": "The midterm exam is on 14 October.", "notes/lab.txt": "Labs meet."})
    code = example("MemoryCourse(") + "import sys; assert 'django' not in sys.modules"
    ran = subprocess.run([sys.executable, "-c", code], cwd=folder, capture_output=True, text=True, check=False)
    assert ran.returncode == 0, ran.stderr
    assert "14 October" in ran.stdout and "dates.md" in ran.stdout


def test_importing_ragcore_is_light():
    heavy = {"django", "torch", "onnxruntime", "plugins", "ragcore.pipeline"}
    code = f"import ragcore, sys; sys.exit(str({heavy} & set(sys.modules)).replace('set()', '') or 0)"
    ran = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=False)
    assert (ran.returncode, ran.stderr) == (0, "")
