from typing import Literal

import pytest
from pydantic import Field

import ragcore
from courses.models import Course
from courses.services.ask import ask
from courses.services.course.courses import configure
from ragcore.extension.registry import Registry
from tests.courses.admin.pages import EXAM, WHERE, form_values, page, words


class Moody(ragcore.Reranker):
    name = "moody"

    class Options(ragcore.Options):
        patience: int = Field(3, gt=0, description="How long it listens.")
        mood: Literal["calm", "cross"] = "calm"
        limit: float | None = None
        weights: dict[str, float] = {}
        tree: dict[str, list[int]] = {}

    def rerank(self, request):
        raise RuntimeError("out of <b>patience</b>")


class Plugin:
    @ragcore.hookimpl
    def register_rerankers(self):
        return [Moody]


@pytest.fixture
def course(make_course, monkeypatch):
    registry = Registry.discover()
    registry.add(Plugin(), "test")
    for module in ("courses.components", "courses.services.course.plugins"):
        monkeypatch.setattr(f"{module}.registry", lambda: registry)
    return make_course({"exam.md": EXAM})


@pytest.fixture
def save(course, staff_client):
    client = staff_client(course)

    def post(changes, meanwhile=()):
        values = form_values(client.get(page("settings", course)), "verdict.answer")
        configure(Course.objects.get(), meanwhile)
        sent = {name: value for name, value in (values | changes).items() if value is not None}
        return client.post(page("settings", course), sent, follow=True)

    return post


def layer():
    return Course.objects.get().configuration


def test_only_what_differs_is_stored_and_a_threshold_rebuilds_nothing(course, save):
    assert "are saved" in save({}).text and layer() == {}

    save({"verdict.answer": "0.9", "expansion.synonyms": "lab=practical, tutorial\r\n\r\n", "expansion.enabled": None})

    assert layer() == {
        "verdict": {"answer": 0.9},
        "expansion": {"enabled": False, "synonyms": ["lab=practical, tutorial"]},
    }
    assert not course.builds.filter(state="queued")
    save({"verdict.answer": "0.8", "retriever": ["bm25"], "retriever.bm25.k1": "2"})
    assert "verdict" not in layer() and layer()["retriever"] == [{"name": "bm25", "options": {"k1": 2}}]
    assert course.builds.filter(state="queued")


def test_what_calibration_fitted_is_not_shown_and_survives(save):
    fitted = {"answer": 0.7, "refit": {"unfitted": 1.5}}

    shown = save({"cache.size": "5"}, meanwhile=["verdict.answer=0.7", 'verdict.refit={"unfitted": 1.5}'])

    assert layer() == {"verdict": fitted, "cache": {"size": 5}} and "refit" not in shown.text
    save({"verdict.refit": "unfitted=9", "verdict.caveat": "0.5"})
    assert layer()["verdict"] == fitted | {"caveat": 0.5}
    save({"reset": "all"})
    assert layer() == {}


def test_an_invalid_setting_is_refused_on_the_form(save):
    for changes, complaint in [
        ({"verdict.caveat": "0.95"}, "“Refuse below” may not be above “Answer plainly from”."),
        ({"verdict.answer": "7"}, "less than or equal to 1"),
        ({"verdict.answer": "nan"}, "Enter a number"),
        ({"cache.size": ""}, "This cannot be empty"),
        ({"expansion.synonyms": "lab"}, "at least two words"),
        ({"retriever": None}, "required"),
        ({"reranker": "os.system"}, "Select a valid choice"),
        ({"reranker.cross-encoder.model": "some/model"}, "Offered: english, english-base, multilingual"),
        ({"reranker": "moody", "reranker.moody.patience": "0"}, "greater than 0"),
        ({"llm.provider": "unknown"}, "unknown"),
    ]:
        shown = words(save({"query.high": "90"} | changes))
        assert complaint in shown and "Nothing was saved" in shown and layer() == {}, complaint


def test_a_plugins_options_become_fields_and_its_failure_is_shown(course, save, client):
    assert "How long it listens." in save({"reranker.moody.patience": "unused, so not checked"}).text
    configure(course, ["reranker=moody", 'reranker.tree={"a": [1]}'])

    save({"reranker.moody.mood": "cross", "reranker.moody.limit": "2.5", "reranker.moody.weights": "title = 2"})

    options = {"tree": {"a": [1]}, "mood": "cross", "limit": 2.5, "weights": {"title": 2}}
    assert layer() == {"reranker": [{"name": "moody", "options": options}]}
    ask("CS101", WHERE)
    inspected = client.get(f"/admin/courses/routingoutcome/{course.outcomes.get().pk}/change/")
    tried = client.post(page("try", course), {"question": WHERE})
    assert "“moody”" in inspected.text and "“moody”" in tried.text
    for shown in (client.get(page("dashboard", course)), inspected, tried):
        assert "moody" in shown.text and "RuntimeError: out of &lt;b&gt;patience" in shown.text
