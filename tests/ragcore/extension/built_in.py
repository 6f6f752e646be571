"""The built-in components, as pyproject.toml names them now: the installed entry points may be older."""

import tomllib
from importlib import import_module
from pathlib import Path

from ragcore.extension.registry import Registry


def built_in():
    project = tomllib.loads((Path(__file__).parents[3] / "pyproject.toml").read_text("utf-8"))["project"]
    registry = Registry()
    for _, module in sorted(project["entry-points"]["askcourse"].items()):
        registry.add(import_module(module), "askcourse")
    assert not registry.failures
    return registry.components()
