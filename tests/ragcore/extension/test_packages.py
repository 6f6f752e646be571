"""Packages as their authors meet them: written, installed by pip and tested. They go into a folder of their own."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from courses.services.ask import ask
from courses.services.course import courses
from ragcore.extension.component import Kind
from ragcore.scaffold import NewPlugin
from tests.api.serving import askcourse

EXAMPLE = Path(__file__).parents[3] / "docs" / "example-plugin"


def python(*words, cwd, **variables):
    plain = {name: value for name, value in os.environ.items() if name != "DJANGO_SETTINGS_MODULE"}
    command = [sys.executable, "-m", *map(str, words)]
    ran = subprocess.run(command, cwd=cwd, env=plain | variables, capture_output=True, text=True, check=False)
    assert ran.returncode == 0, ran.stdout + ran.stderr
    return ran.stdout


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    """The folder into which pip has put the example, and a new reranker."""
    work = tmp_path_factory.mktemp("packages")
    shutil.copytree(EXAMPLE, work / "example")
    ran = askcourse(work / "home", "newplugin", "My-rank_2", "--kind", "reranker", "--to", work / "new")
    assert ran.returncode == 0, ran.stderr
    assert not list((work / "home").glob("*.sqlite3"))
    options = ["--no-deps", "--no-build-isolation", "--no-index", "--disable-pip-version-check"]
    python("pip", "install", *options, "--target", "site", "./example", "./new", cwd=work)
    return work / "site"


def test_each_new_package_and_the_example_pass_their_own_tests(tmp_path):
    for kind in Kind:
        NewPlugin(f"my-{kind}", kind).write(tmp_path / kind)
    shutil.copytree(EXAMPLE, tmp_path / "example")
    path = os.pathsep.join(map(str, tmp_path.glob("*/src")))
    report = python(
        "pytest", "-v", "--tb=short", "-x", "-Werror", cwd=tmp_path, PYTHONPATH=path, PYTEST_DISABLE_PLUGIN_AUTOLOAD="1"
    )
    assert all(f"{folder}/tests/" in report for folder in [*Kind, "example"])


def test_installed_components_answer_questions(installed, site, make_course, monkeypatch, command):
    monkeypatch.syspath_prepend(installed)
    listed = {(row["name"], row["package"]) for row in json.loads(command("plugins", "--json").out)}
    assert {("My-rank_2", "askcourse-my-rank-2"), ("bm25s", "askcourse-extras")} <= listed
    course = make_course({"exam.md": "The midterm exam is on 14 October.", "lab.md": "Labs meet on Tuesdays."})
    chosen = ["reranker=My-rank_2", "query_scorer=vocabulary", "router=thorough", "retriever=bm25s", "reranker=diverse"]
    for setting in chosen:
        course.configuration = {}
        courses.configure(course, [setting])
        answer = ask(course.code, "When is the midterm exam?", explain=True)
        assert setting.partition("=")[2] in [step["component"] for step in answer["trace"]]
        assert (answer["degraded"], answer["answer"]) == ([], "The midterm exam is on 14 October.")


def test_the_folder_is_named_after_the_plugin_by_default(command, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert "query_scorer=askcourse-class" in command("newplugin", "askcourse-class", "--kind", "query-scorer").out
    assert (tmp_path / "askcourse-class/src/askcourse_class/query_scorer.py").exists()


@pytest.mark.parametrize(
    ("name", "kind", "why"),
    [
        ("mine", "sorter", "There are: query_scorer"),
        ("my plugin", "router", "cannot name a plugin"),
        ("../mine", "router", "cannot name a plugin"),
        ("bm25", "retriever", "already has a retriever called 'bm25'"),
    ],
)
def test_a_mistake_is_named_and_nothing_is_written(command, tmp_path, name, kind, why):
    ran = command("newplugin", name, "--kind", kind, "--to", tmp_path / "new")
    assert (ran.status, why in ran.err, (tmp_path / "new").exists()) == (1, True, False)


def test_nothing_is_overwritten(command, write_files):
    folder = write_files({"README.md": "Mine"})
    assert "is not empty" in command("newplugin", "mine", "--kind", "router", "--to", folder).err
    assert "cannot be written" in command("newplugin", "mine", "--kind", "router", "--to", folder / "README.md").err
    assert (folder / "README.md").read_text() == "Mine"
