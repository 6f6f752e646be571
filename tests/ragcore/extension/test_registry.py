import sys
import textwrap

import pytest

from ragcore import ConfigurationError
from ragcore.extension.component import Kind
from ragcore.extension.registry import Registry

GOOD = """
from ragcore import Options, Reranker, hookimpl

class Mine(Reranker):
    name = "mine"
    def rerank(self, request):
        return []

@hookimpl
def register_rerankers():
    return [Mine]
"""


@pytest.fixture
def install(tmp_path, monkeypatch):
    """Lays a module out as pip would, with its entry point."""
    modules = []

    def install(package, source, module=None):
        modules.append(f"{package}_module")
        (tmp_path / f"{package}_module.py").write_text(textwrap.dedent(source))
        (info := tmp_path / f"{package}-1.2.dist-info").mkdir()
        (info / "METADATA").write_text(f"Metadata-Version: 2.1\nName: {package}\nVersion: 1.2\n")
        (info / "entry_points.txt").write_text(f"[askcourse]\n{package} = {module or modules[-1]}\n")
        monkeypatch.syspath_prepend(tmp_path)

    yield install
    for module in modules:
        sys.modules.pop(module, None)


def rerankers(registry):
    return {entry.name: entry.package for entry in registry.components(Kind.RERANKER)}


def test_a_plugin_is_found_through_its_entry_point(install):
    install("good", GOOD)
    registry = Registry.discover()
    entry = registry.components(Kind.RERANKER)[-1]
    assert (entry.name, entry.package, entry.version, registry.failures) == ("mine", "good", "1.2", [])


@pytest.mark.parametrize(
    ("source", "why"),
    [
        ("import no_such_library", "No module named 'no_such_library'"),
        ("def broken(:", "SyntaxError"),
        ("raise SystemExit('no licence')", "no licence"),
        (GOOD + "API_VERSION = 2", "needs plugin API 2, and this askcourse has 1"),
        (GOOD.replace('"mine"', '"cross-encoder"'), "'cross-encoder' is already taken by askcourse"),
        (GOOD.replace("@hookimpl", ""), "implements no hook"),
        (GOOD.replace("register_rerankers", "register_reranker"), "no hook called register_reranker"),
        (GOOD.replace("register_rerankers()", "register_rerankers(site)"), "site"),
        (GOOD.replace("register_rerankers", "register_routers"), "not a subclass of Router"),
        (GOOD.replace("[Mine]", "[Mine()]"), "classes, not instances"),
        (GOOD.replace("[Mine]", "Mine"), "register_rerankers gave no list"),
        (GOOD.replace("[Mine]", "1 / 0"), "ZeroDivisionError"),
        (GOOD.replace("def rerank", "def rank"), "'mine' lacks rerank"),
        (GOOD.replace('name = "mine"', ""), "needs a `name`"),
        (GOOD.replace('"mine"', '"mine.v2"'), "needs a `name`"),
        (GOOD + "Mine.Options = dict", "not a subclass of ragcore.Options"),
        (GOOD + "class Needy(Options):\n    size: int\nMine.Options = Needy", "needs a valid default for size"),
    ],
    ids=lambda value: value[-30:],
)
def test_a_faulty_plugin_is_reported_and_stops_no_other(install, source, why):
    install("aaa", source)
    install("good", GOOD.replace('"mine"', '"other"'))
    registry = Registry.discover()
    (failure,) = registry.failures
    assert (failure.package, failure.version) == ("aaa", "1.2")
    assert why in failure.error
    assert rerankers(registry) == {"cross-encoder": "askcourse", "other": "good"}


def test_of_two_plugins_with_one_name_the_same_one_always_keeps_it(install):
    install("second", GOOD)
    install("first", GOOD)
    registry = Registry.discover()
    assert rerankers(registry)["mine"] == "first"
    assert [failure.package for failure in registry.failures] == ["second"]


def test_a_plugin_may_not_live_in_our_own_packages(install):
    install("squatter", "", module="plugins.squatter")
    assert "'plugins', a package of askcourse's own" in Registry.discover().failures[0].error


def test_a_missing_component_points_to_the_plugins_that_failed(install):
    install("broken", "import no_such_library")
    with pytest.raises(ConfigurationError, match=r"Installed: cross-encoder\. Not fully loaded: broken"):
        Registry.discover().get(Kind.RERANKER, "mine")


def test_a_listener_that_fails_stops_no_other(install):
    listener = "from ragcore import hookimpl\nheard = []\n@hookimpl\ndef outcome_recorded(course):\n    "
    install("aaa", listener + "raise SystemExit(course)")
    install("bbb", listener + "heard.append(course)")
    Registry.discover().announce_outcome("CS101", {})
    assert sys.modules["bbb_module"].heard == ["CS101"]
