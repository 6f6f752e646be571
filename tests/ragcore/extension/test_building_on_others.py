"""What a component is told, and how it reaches another."""

import pytest

from ragcore import ConfigurationError, MemoryCourse, Reranker, Router, Setup
from ragcore.config.components import Components
from ragcore.config.configuration import Configuration, with_settings
from ragcore.extension.component import Kind
from ragcore.extension.registry import Registry
from ragcore.testing.bench import plugin_with

FILES = {"exam.md": "The midterm exam is on 14 October.", "lab.md": "Labs meet on Tuesdays, before the exam."}


@pytest.fixture
def course_with(write_files):
    def make(kind, component, *settings):
        course = MemoryCourse(settings=[f"{kind}=mine", *settings], plugins=[plugin_with({kind: component})])
        for path in write_files(FILES).iterdir():
            course.add(path)
        return course

    return make


class Contrary(Reranker):
    name = "mine"

    def rerank(self, request):
        return [0.51 if candidate.material.name == "lab.md" else 0.49 for candidate in request.candidates]


@pytest.mark.parametrize(("decides", "first"), [("false", "exam.md"), ("true", "lab.md")])
def test_a_reranker_can_have_the_last_word(course_with, decides, first):
    course = course_with(Kind.RERANKER, Contrary, f"ranker.reranker_decides={decides}")
    assert course.search("When is the midterm exam?")["passages"][0]["material"] == first


def test_a_router_sees_the_question_and_passes_options_to_the_built_in(course_with):
    class ByLength(Router):
        name = "mine"

        def route(self, request):
            limit = len(request.question)
            limits = {"standard": limit, "expanded": limit, "aggressive": limit}
            return self.setup.component("router", "threshold", **limits).route(request)

    course = course_with(Kind.ROUTER, ByLength)
    for question in ("When is the exam?", "When do the labs meet?"):
        steps = course.ask(question, explain=True)["trace"]
        assert next(step["limit"] for step in steps if step["stage"] == "route") == len(question)


def test_building_on_what_is_not_installed_is_the_builder_s_failure(course_with):
    class Lost(Contrary):
        def warm_up(self):
            self.setup.component("reranker", "absent")

    answer = course_with(Kind.RERANKER, Lost).ask("When is the midterm exam?", explain=True)
    assert answer["degraded"] == ["reranker:mine"]
    assert "There is no reranker called 'absent'" in str(answer["trace"])


def test_the_models_of_what_is_built_on_count_as_in_use():
    def roles(component):
        registry = Registry.discover()
        registry.add(plugin_with({Kind.RERANKER: component}), "mine")
        configuration = Configuration.of(with_settings({}, ["reranker=mine"], registry))
        return dict(Components(configuration, registry, Setup()).fingerprints())

    assert "reranker" not in roles(Contrary)
    assert "reranker" in roles(type("Wrapper", (Contrary,), {"builds_on": [("reranker", "cross-encoder")]}))


def test_a_component_built_by_hand_is_told_why_it_reaches_no_other():
    with pytest.raises(ConfigurationError, match="askcourse has built"):
        Setup().component("reranker", "cross-encoder")
