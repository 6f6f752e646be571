import shutil
from datetime import timedelta

import pytest
import time_machine
from django.utils import timezone
from django_q.models import OrmQ

from courses import tasks
from courses.models import Embedding, IndexBuild, MaterialVersion
from courses.services.ask import ask
from courses.services.course import courses
from courses.services.index import build_queue, build_runner
from courses.services.index.build_steps import make_index
from courses.services.materials import edits
from courses.storage.snapshots import open_snapshots
from courses.storage.store import DatabaseStore
from courses.worker import jobs, runner
from ragcore import Unavailable
from ragcore.index.snapshot import Snapshot
from ragcore.ingest.reading import IsolatedReader

EXAM = "# Exam\n\nThe exam is in room Z91.\n\n"
PARKING = "# Parking\n\nStudents park in the north lot.\n\n"
WHERE = "Which room is the exam in?"


def answer(question=WHERE):
    return ask("CS101", question, use_cache=False)["answer"]


def test_only_changed_passages_are_embedded_and_unchanged_files_build_nothing(make_course, add_files):
    course = make_course({"exam.md": EXAM, "long.md": PARKING + "Lectures are recorded and posted online. " * 40})
    first = course.active_build

    assert [receipt.action for receipt in add_files(course, {"exam.md": EXAM})] == ["unchanged"]
    assert course.active_build == first
    add_files(course, {"long.md": PARKING + "Lectures are recorded and posted online. " * 40 + "\n\n" + EXAM})
    assert course.active_build.embedded_count <= 1 < first.embedded_count
    assert MaterialVersion.objects.filter(replaced_at=None).count() == 2


def test_a_threshold_rebuilds_nothing_and_a_new_chunk_size_does(make_course):
    course = make_course({"exam.md": "Lectures are recorded and posted online. " * 12})
    courses.configure(course, ["verdict.answer=0.9"])
    assert not build_queue.needs_build(course)

    courses.configure(course, ["chunking.target=100", "chunking.longest=200"])
    build_runner.build_now(course)

    assert course.active_build.passage_count == course.materials.get().current.passages.count() > 1


def test_the_old_index_and_its_embedder_answer_until_the_switch(make_course, home):
    course, during = make_course({"exam.md": EXAM}), []
    english = course.active_build.model
    courses.configure(course, ["embedder.model=multilingual"])

    def ask_meanwhile(step, done, total):
        open_snapshots.clear()
        shutil.rmtree(home / "indexes", ignore_errors=True)
        during.append(ask("CS101", WHERE, use_cache=False))

    build_runner.build_now(course, ask_meanwhile)

    assert len(during) > 2 and all("Z91" in asked["answer"] and not asked["degraded"] for asked in during)
    assert course.active_build.model != english and "Z91" in answer()
    assert Embedding.objects.count() == 1
    assert [folder.name for folder in home.glob("indexes/*/*")] == [course.active_build.pk.hex]


def test_a_damaged_index_is_made_again_from_the_database(make_course, home):
    make_course({"exam.md": EXAM})
    for path in home.glob("indexes/**/*.np?"):
        path.write_bytes(b"damaged")

    assert "Z91" in answer()


def test_a_question_that_meets_the_switch_is_answered_from_the_new_index(make_course, add_files, monkeypatch):
    course, opened = make_course({"exam.md": EXAM}), DatabaseStore.open

    def open_after_a_build(store):
        monkeypatch.setattr(DatabaseStore, "open", opened)
        add_files(course, {"exam.md": "The exam is in room A12."})
        return opened(store)

    monkeypatch.setattr(DatabaseStore, "open", open_after_a_build)
    assert "A12" in answer()


def test_a_failed_replacement_keeps_the_old_version_uncited_and_restorable(make_course, add_files):
    course = make_course({"exam.md": EXAM, "parking.md": PARKING})
    add_files(course, {"exam.md": b""})
    material = course.materials.get(name="exam.md")

    assert material.current.state == "failed" and "empty" in material.current.error
    assert "Z91" not in answer()
    edits.restore(material, None, "ana")
    build_runner.build_now(course)
    assert "Z91" in answer() and material.versions.count() == 2


def test_changing_the_notes_flag_stops_citing_until_the_file_is_read_again(make_course):
    course = make_course({"exam.md": EXAM}, include_notes=True)
    material = course.materials.get()

    edits.edit(material, {"include_notes": False}, "ana")

    assert "Z91" not in answer()
    build_runner.build_now(course)
    assert "Z91" in answer()


def test_a_full_disk_fails_the_build_and_the_old_index_goes_on(make_course, add_files, monkeypatch):
    course = make_course({"exam.md": EXAM})

    def full(*arguments):
        raise OSError(28, "No space left on device")

    with monkeypatch.context() as patch, pytest.raises(Unavailable, match="No space left"):
        patch.setattr(Snapshot, "searcher", full)
        add_files(course, {"parking.md": PARKING})

    assert "Z91" in answer()
    build_runner.build_now(course)
    assert "north lot" in answer("Where do students park?")


def test_an_embedder_that_cannot_start_leaves_lexical_search(make_course):
    course = make_course({"exam.md": EXAM})
    course.builds.update(embedder={"name": "uninstalled", "options": {}})

    asked = ask("CS101", WHERE, explain=True)

    assert "embedder:uninstalled" in asked["degraded"] and "Z91" in asked["ranked"][0]["text"]


def test_requests_share_one_waiting_build_and_one_runs_at_a_time(make_course, django_capture_on_commit_callbacks):
    course = make_course()
    with django_capture_on_commit_callbacks(execute=True):
        assert build_queue.request_build(course) == build_queue.request_build(course)
    assert OrmQ.objects.count() == 1

    running = jobs.claim(course.builds.all())
    waiting = build_queue.request_build(course)

    assert running != waiting and jobs.claim(course.builds.all()) is None
    runner.run(running, make_index)
    tasks.build_index(course.pk)
    assert set(course.builds.values_list("state", flat=True)) == {"done"}


def test_a_silent_build_is_taken_over_and_its_first_runner_changes_nothing(make_course, add_files):
    course = make_course()
    add_files(course, {"exam.md": EXAM}, build=False)
    build_queue.request_build(course)
    stalled = jobs.claim(course.builds.all())
    jobs.recover_stale()
    assert course.builds.get().state == "running"

    with time_machine.travel(timezone.now() + jobs.SILENCE + timedelta(seconds=1)):
        jobs.recover_stale()
    successor = jobs.claim(course.builds.all())
    runner.run(stalled, make_index)

    assert "Z91" not in answer()
    runner.run(successor, make_index)
    assert "Z91" in answer()


def test_a_file_that_takes_the_worker_down_is_given_up_and_the_rest_go_in(make_course, add_files, monkeypatch):
    course, read = make_course(), IsolatedReader.read
    add_files(course, {"a-deadly.md": PARKING, "exam.md": EXAM}, build=False)

    def deadly(reader, source):
        if "deadly" in source.name:
            raise SystemExit
        return read(reader, source)

    monkeypatch.setattr(IsolatedReader, "read", deadly)
    for _ in range(2):
        with pytest.raises(SystemExit):
            build_runner.build_now(course)
    build_runner.build_now(course)

    assert "stopped 2 times" in course.materials.get(name="a-deadly.md").current.error
    assert "Z91" in answer()


def test_deleting_a_course_deletes_its_files(make_course, home, django_capture_on_commit_callbacks):
    course = make_course({"exam.md": EXAM})
    ask("CS101", WHERE)

    with django_capture_on_commit_callbacks(execute=True):
        courses.delete_course(course)

    assert not [path for path in home.rglob("*") if path.is_file()]
    assert not IndexBuild.objects.exists()


def test_uploads_work_on_a_storage_with_no_local_paths(make_course, settings):
    settings.STORAGES = settings.STORAGES | {"default": {"BACKEND": "django.core.files.storage.InMemoryStorage"}}
    make_course({"exam.md": EXAM})
    assert "Z91" in answer()
