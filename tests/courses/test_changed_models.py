"""What becomes of a course when a model changes under the same name."""

import shutil
import threading

import pytest

from courses import components
from courses.models import Calibration
from courses.services.ask import ask
from courses.services.course.courses import find_course
from courses.services.index import build_queue, build_runner
from courses.services.quality import calibrations
from plugins.inference import LocalModel, loading
from ragcore import Embedder, hookimpl
from ragcore.calibration.setup import same_generator
from ragcore.extension import preparation
from ragcore.extension.registry import Registry
from ragcore.llm.providers import parse_providers
from tests.plugins.inference.tiny_models import exports, own_cache, save_embedder, save_model  # noqa: F401

pytestmark = pytest.mark.usefixtures("own_cache", "exports")
FILES = {"syllabus.md": "# Exams\n\nThe final exam is on 12 December in room 204."}
QUESTION = "When is the final exam?"
NO_EMBEDDER = ["embedder:sentence-transformers", "retriever:hnsw"]


@pytest.fixture
def embedder(settings, tmp_path):
    settings.ASKCOURSE_MODELS = {"embedder": {"english": str(save_embedder(tmp_path / "embedder"))}}
    return tmp_path / "embedder"


@pytest.fixture
def train_reranker(settings, tmp_path):
    settings.ASKCOURSE_MODELS = {"reranker": {"own": str(tmp_path / "reranker")}}
    return lambda seed: save_model(tmp_path / "reranker", "BertForSequenceClassification", seed, num_labels=1)


def restart():
    components._shared_components.cache_clear()


def test_a_retrained_embedder_is_used_only_once_the_passages_have_its_vectors(embedder, make_course):
    course = make_course(FILES)
    ask("CS101", QUESTION, use_cache=False)
    save_embedder(embedder, seed=1)
    restart()

    assert not ask("CS101", QUESTION, use_cache=False)["degraded"]
    build_queue.request_for_changed_embedders()
    build_runner.run_queued(course.pk)
    course.refresh_from_db()
    ask("CS101", QUESTION, use_cache=False)

    assert course.active_build.embedded_count == 1 and not build_queue.needs_build(course)
    before, meanwhile, after = (
        bytes(vector) for vector in course.outcomes.order_by("pk").values_list("detail__vector", flat=True)
    )
    assert before == meanwhile != after


def test_without_the_old_export_only_wording_is_searched_meanwhile(embedder, make_course, own_cache):  # noqa: F811
    course = make_course(FILES)
    save_embedder(embedder, seed=1)
    shutil.rmtree(own_cache)
    del loading._loaded["embedder", course.active_build.embedder_model, "onnx"]
    restart()
    answer = ask("CS101", QUESTION)
    assert answer["degraded"] == NO_EMBEDDER and "12 December" in answer["answer"]


class Wrapper(Embedder):
    name, builds_on = "wrapper", [("embedder", "sentence-transformers")]

    def embed(self, request):
        return self.setup.component("embedder", "sentence-transformers").embed(request)


def test_an_embedder_that_builds_on_a_retrained_one_embeds_again(embedder, make_course, monkeypatch):
    installed = Registry.discover()
    installed.add(type("Plugin", (), {"register_embedders": hookimpl(lambda self: [Wrapper])})(), "wrapper")
    monkeypatch.setattr(components, "registry", lambda: installed)
    course = make_course(FILES, configure=["embedder=wrapper"])
    save_embedder(embedder, seed=1)
    build_runner.build_now(course)
    assert (course.builds.count(), course.active_build.embedded_count) == (2, 1)
    assert not ask("CS101", QUESTION)["degraded"]


def test_moving_an_embedder_embeds_nothing(embedder, make_course, settings):
    course = make_course(FILES)
    settings.ASKCOURSE_MODELS = {"embedder": {"english": str(embedder.rename(embedder.with_name("moved")))}}
    build_runner.build_now(course)
    assert (course.builds.count(), course.active_build.embedded_count) == (2, 0)


@pytest.mark.parametrize("retrained", [False, True])
def test_an_index_without_a_fingerprint_is_kept_if_its_vectors_can_be_reproduced(embedder, make_course, retrained):
    from courses.storage.vectors import model_key

    course = make_course(FILES)
    course.builds.update(model=str(embedder), embedder_model="", fingerprints={})
    course.embeddings.update(model=model_key(str(embedder)))
    save_embedder(embedder, seed=int(retrained))

    assert ask("CS101", QUESTION)["degraded"] == (NO_EMBEDDER if retrained else [])
    course = find_course("CS101")
    assert build_queue.needs_build(course) == retrained
    build_queue.request_build(course)
    build_runner.build_now(course)
    assert course.active_build.embedded_count == int(retrained)
    assert not ask("CS101", QUESTION)["degraded"]


def test_a_retrained_reranker_ends_cached_answers_and_calls_for_a_calibration(
    train_reranker, make_course, command, staff_client
):
    train_reranker(0)
    course = make_course(FILES, configure=["verdict.caveat=0"])
    assert "Calibrate" not in command("configure", "CS101").err
    assert "(reranker)" in command("configure", "CS101", "reranker.model=own").err
    course = find_course("CS101")
    assert "tuned for other models" in staff_client(course).get(f"/admin/courses/course/{course.pk}/try/").text
    made = Calibration.objects.create(course=course, setup=calibrations.present_setup(course), settings={})
    calibrations.apply(made)
    assert not calibrations.why_needed(course)
    assert [ask("CS101", QUESTION)["cached"] for _ in range(2)] == [False, True]

    train_reranker(1)

    assert not ask("CS101", QUESTION)["cached"]
    assert calibrations.why_stale(made, course) and calibrations.why_needed(course)


def test_a_providers_model_name_is_part_of_the_set_up(make_course, settings):
    def offer(model):
        settings.ASKCOURSE_PROVIDERS = parse_providers(["own.url=https://llm.example.edu", f"own.model={model}"])

    offer("small")
    course = make_course(configure=["llm.provider=own"])
    course.configuration["generator"] = [{"name": "openai-compatible", "options": {}}]
    before = calibrations.present_setup(course)
    offer("large")
    after = calibrations.present_setup(course)
    assert before != after and not same_generator(before, after)
    assert same_generator(before.rpartition("-")[0], after)


def test_a_student_does_not_wait_for_an_export(train_reranker, make_course, monkeypatch):
    train_reranker(0)
    make_course(FILES, configure=["reranker.model=own"])
    train_reranker(1)
    answered, export = threading.Event(), LocalModel._prepare_in
    monkeypatch.setattr(LocalModel, "_prepare_in", lambda *given: answered.wait(30) and export(*given))
    monkeypatch.setattr(preparation, "students_are_waiting", threading.Event())
    preparation.students_are_waiting.set()

    assert ask("CS101", QUESTION)["degraded"] == ["reranker:cross-encoder"]
    answered.set()
    for thread in preparation._under_way.values():
        thread.join()
    assert not ask("CS101", QUESTION)["degraded"]
