"""A retriever that keeps its indexes elsewhere is told when to discard each."""

import gc

import pytest

import ragcore
from courses import components
from courses.models import RetrieverIndex
from courses.services.course import courses
from courses.worker.sweeping import sweep_indexes
from plugins.retrievers.bm25 import Bm25Retriever
from ragcore.extension.component import Kind
from ragcore.testing import RetrieverContract
from ragcore.testing.bench import plugin_with

EXAM = {"exam.md": "The exam is in room Z91."}


@pytest.fixture
def remote():
    class Remote(Bm25Retriever):
        name, held, is_down = "remote", set(), False

        def build(self, request):
            self.held.add(request.index_id)
            super().build(request)

        def discard(self, request):
            if self.is_down:
                raise ConnectionError
            self.held.discard(request.index_id)

    components.registry.cache_clear()
    components.registry().add(plugin_with({Kind.RETRIEVER: Remote}), "remote")
    yield Remote
    components.registry.cache_clear()


def test_a_replaced_or_deleted_index_is_discarded(remote, make_course, add_files, django_capture_on_commit_callbacks):
    course = make_course(EXAM, configure=["retriever=remote,bm25"])
    (first,) = remote.held

    add_files(course, {"lab.md": "The lab is on Fridays."})
    assert len(remote.held) == 1 and first not in remote.held

    remote.is_down = True
    with django_capture_on_commit_callbacks(execute=True):
        courses.delete_course(course)
    assert len(remote.held) == 1
    remote.is_down = False
    sweep_indexes()
    assert not remote.held and not RetrieverIndex.objects.exists()


def test_a_course_in_memory_discards_its_indexes_too(remote, write_files):
    course = ragcore.MemoryCourse(settings=["retriever=remote"], plugins=[plugin_with({Kind.RETRIEVER: remote})])
    for _ in range(2):
        course.add(write_files(EXAM) / "exam.md")
        course.search("Which room is the exam in?")
    gc.collect()
    assert len(remote.held) == 1

    del course
    gc.collect()
    assert not remote.held


def test_the_contract_finds_a_retriever_that_never_discards():
    class Hoarding(ragcore.Retriever):
        name, held = "hoarding", {}

        def open(self, request):
            Bm25Retriever().build(ragcore.IndexRequest(request.corpus, request.folder.parent))
            own = Bm25Retriever().open(ragcore.IndexRequest(request.corpus, request.folder.parent))
            return self.held.setdefault(request.index_id, own)

    contract = type("Contract", (RetrieverContract,), {"component": Hoarding})()

    with pytest.raises((AssertionError, ValueError, IndexError)):
        contract.test_nothing_is_left_of_a_discarded_index()
    Hoarding.discard = lambda self, request: self.held.pop(request.index_id, None)
    contract.test_nothing_is_left_of_a_discarded_index()
