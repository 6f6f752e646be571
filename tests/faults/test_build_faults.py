"""Builds that are killed, run out of disk or race. Each ends with nothing lost and no wrong answer."""

import multiprocessing
import os
import resource
import shutil
import signal
from datetime import timedelta
from pathlib import Path

import pytest
import time_machine
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection
from django.utils import timezone

from courses import tasks
from courses.models import Embedding, MaterialVersion, Passage
from courses.services.ask import ask
from courses.services.index import build_queue, build_runner, build_steps
from courses.services.materials import ingest, upload_storage
from courses.services.materials.materials import MaterialSettings
from courses.storage import snapshots
from courses.worker import jobs
from plugins.retrievers.bm25 import Bm25Retriever
from plugins.retrievers.hnsw import HnswRetriever
from ragcore import Unavailable
from ragcore.index import corpus
from ragcore.ingest.reading import IsolatedReader
from ragcore.ingest.reading.process import ChildProcess
from tests.courses.services.materials.archives import zipped
from tests.faults.site import EXAM, PARK, PARKING, WHERE

pytestmark = [
    pytest.mark.django_db(transaction=True),
    pytest.mark.filterwarnings("ignore:This process .* is multi-threaded:DeprecationWarning"),
]
MOVED, LAB = "The exam is in room A12.", "The lab opens at nine."
# The process dies when the first call of each returns.
STEPS = {
    "claimed": (jobs, "claim"),
    "unpacked": (IsolatedReader, "unpack"),
    "one file stored": (upload_storage, "keep"),
    "one material stored": (ingest, "put_material"),
    "one file read": (IsolatedReader, "read"),
    "one file cut": (build_steps, "_cut_version"),
    "embedded": (build_steps, "passage_vectors"),
    "half the index written": (Bm25Retriever, "build"),
    "index written": (build_steps, "_write_snapshot"),
    "switched, uncommitted": (build_steps, "_tidy"),
    "switched": (build_steps, "_switch"),
}


@pytest.fixture
def course(light, make_course):
    return make_course({"exam.md": EXAM, "parking.md": PARKING})


def answer(question):
    asked = ask("CS101", question)
    assert not asked["degraded"]
    return asked["answer"]


def upload(course, name, content):
    ingest.take_uploads(course, [SimpleUploadedFile(name, content)], MaterialSettings())


def forked(work, *arguments):
    def run():
        ChildProcess.alive = True  # so that it borrows our reader, which saves a second
        work(*arguments)

    connection.close()
    process = multiprocessing.get_context("fork").Process(target=run)
    process.start()
    return process


def kill_after(owner, name, work, *arguments):
    def run():
        call = getattr(owner, name)
        setattr(owner, name, lambda *given, **named: (call(*given, **named), os.kill(os.getpid(), signal.SIGKILL)))
        work(*arguments)

    (process := forked(run)).join()
    assert process.exitcode == -signal.SIGKILL


def a_workers_round(course):
    jobs.recover_stale()
    build_queue.request_forgotten()
    tasks.build_index(course.pk)


@pytest.mark.parametrize("step", STEPS)
def test_a_worker_killed_at_any_step_loses_nothing(course, step, home):
    upload(course, "exam.md", MOVED.encode())
    upload(course, "more.zip", zipped({"lab.md": LAB, "office.md": "Office hours are on Friday."}))

    kill_after(*STEPS[step], tasks.build_index, course.pk)

    assert "Z91" not in answer(WHERE) and "north lot" in answer(PARK)
    a_workers_round(course)
    assert "A12" in answer(WHERE) and "nine" in answer("When does the lab open?")
    assert list(MaterialVersion.objects.filter(replaced_at=None).values_list("state", flat=True)) == ["ready"] * 4
    assert Passage.objects.count() == Embedding.objects.count() == 4
    assert not list(home.glob("indexes/**/.draft-*"))


def test_a_file_whose_build_was_never_asked_for_is_found(course):
    kill_after(ingest, "put_material", upload, course, "exam.md", MOVED.encode())

    assert "Z91" not in answer(WHERE)
    a_workers_round(course)
    assert "A12" in answer(WHERE)


def test_a_file_that_never_reached_the_database_is_deleted_a_day_later(course, add_files, home):
    kill_after(upload_storage, "keep", upload, course, "exam.md", MOVED.encode())
    add_files(course, {"lab.md": LAB})
    assert "Z91" in answer(WHERE) and len(list(home.glob("uploads/*/*"))) == 4

    with time_machine.travel(timezone.now() + timedelta(days=2)):
        add_files(course, {"lab.md": "The lab opens at ten."})

    assert {path.read_text() for path in home.glob("uploads/*/*")} == {EXAM, PARKING, LAB, "The lab opens at ten."}


@pytest.mark.parametrize(("owner", "name"), [(snapshots.Snapshot, "open"), (HnswRetriever, "build")])
def test_a_disk_that_fills_while_the_index_is_saved_leaves_the_old_one(course, home, monkeypatch, owner, name):
    call, usual = getattr(owner, name), resource.getrlimit(resource.RLIMIT_FSIZE)

    def with_no_room(*arguments):
        resource.setrlimit(resource.RLIMIT_FSIZE, (1000, usual[1]))  # writes are cut short, as on a full disk
        try:
            return call(*arguments)
        finally:
            resource.setrlimit(resource.RLIMIT_FSIZE, usual)

    course.configuration = {"retriever": [{"name": "hnsw", "options": {"exact_below": 0}}]}
    course.save()
    upload(course, "lab.md", LAB.encode())
    with monkeypatch.context() as patch, pytest.raises(Unavailable, match="could not be written"):
        patch.setattr(owner, name, with_no_room)
        build_runner.build_now(course)

    assert "Z91" in answer(WHERE) and len(list(home.glob("indexes/*/*"))) == 1
    build_runner.build_now(course)
    assert "nine" in answer("When does the lab open?")


@pytest.mark.parametrize(
    "damage",
    [
        Path.unlink,
        lambda path: path.write_bytes(b""),
        lambda path: path.write_bytes(bytes(byte ^ 1 for byte in path.read_bytes())),
    ],
    ids=["deleted", "emptied", "altered"],
)
def test_damage_to_any_file_of_an_index_changes_no_answer(course, home, damage):
    def ranked():
        asked = ask("CS101", WHERE, use_cache=False, explain=True)
        return asked["answer"], asked["ranked"], asked["degraded"]

    before = ranked()
    for path in [path for path in home.glob("indexes/**/*") if path.is_file()]:
        damage(path)
        assert ranked() == before, f"{path.name}, while it was open"
        snapshots.open_snapshots.clear()
        assert ranked() == before, path.name
    shutil.rmtree(home / "indexes")
    assert ranked() == before


def test_racing_builds_run_one_at_a_time_and_leave_everything_searchable(course, add_files, monkeypatch):
    def build_with_the_others():
        together.wait()
        build_runner.build_now(course)

    def one_at_a_time(*arguments, make_index=build_runner.make_index):
        assert alone.acquire(block=False)
        try:
            make_index(*arguments)
        finally:
            alone.release()

    together, alone = multiprocessing.Barrier(3), multiprocessing.Lock()
    monkeypatch.setattr(build_runner, "make_index", one_at_a_time)
    add_files(course, {f"lab-{number}.md": f"Lab {number} is in hall H{number}." for number in range(3)}, build=False)
    racers = [forked(build_with_the_others) for _ in range(3)]
    for racer in racers:
        racer.join()

    assert [racer.exitcode for racer in racers] == [0, 0, 0]
    assert set(course.builds.values_list("state", "attempts")) == {("done", 1)}
    assert sum(course.builds.values_list("embedded_count", flat=True)) == Passage.objects.count() == 5
    assert all(f"H{number}" in answer(f"Which hall is lab {number} in?") for number in range(3))


def test_the_old_index_answers_when_the_build_for_a_new_model_is_killed(course):
    old = course.active_build.model
    course.configuration = {"embedder": [{"name": "hashed", "options": {"size": 64}}]}
    course.save()

    kill_after(build_steps, "_write_snapshot", build_runner.build_now, course)

    snapshots.open_snapshots.clear()
    assert "Z91" in answer(WHERE)
    a_workers_round(course)
    course.refresh_from_db()
    assert course.active_build.model != old and course.active_build.embedded_count == 0
    assert "Z91" in answer(WHERE) and Embedding.objects.count() == 2


def test_a_build_tokenises_only_new_passages_unless_the_old_index_is_gone(course, add_files, home, monkeypatch):
    split, words = [], corpus.words
    monkeypatch.setattr(corpus, "words", lambda text: split.append(text) or words(text))

    add_files(course, {"lab.md": LAB})
    assert split == [LAB]
    shutil.rmtree(home / "indexes")
    add_files(course, {"exam.md": MOVED})

    assert len(split) == 4 and "nine" in answer("When does the lab open?")
