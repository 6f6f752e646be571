"""Index snapshots on disk. The database holds all that is needed to make one again."""

import shutil
from pathlib import Path

from django.conf import settings
from django.db.models import QuerySet

import ragcore
from courses.models import Course, Embedding, IndexBuild, MaterialVersion, Passage
from courses.storage import vectors
from courses.storage.lru_map import PerCourse
from courses.storage.retriever_indexes import BuildLedger, builds_in_use
from ragcore.index.snapshot import Snapshot, mapped_file_stamp, tokenised_in

open_snapshots: PerCourse[Snapshot] = PerCourse()


class IndexReplaced(ragcore.Unavailable):
    """The course changed under a question. Asking again will work."""

    def __init__(self) -> None:
        super().__init__("The course's materials changed just now. Please try again.")


def course_folder(course_id: int) -> Path:
    return settings.ASKCOURSE_HOME / "indexes" / str(course_id)


def cited_versions(build: IndexBuild) -> QuerySet[MaterialVersion]:
    return MaterialVersion.objects.current(build.course_id).filter(state=MaterialVersion.State.READY)


def passages_of(versions: QuerySet[MaterialVersion], build: IndexBuild) -> QuerySet[Passage]:
    """As this build cuts them."""
    return Passage.objects.filter(version__in=versions.values("pk"), chunking=build.chunking)


def active_snapshot(build: IndexBuild) -> Snapshot:
    def remake() -> ragcore.Corpus:
        corpus = stored_corpus(build, cited_versions(build))
        if corpus is None or not Course.objects.filter(active_build=build).exists():
            raise IndexReplaced
        drop_old_snapshots(build.course_id)  # on a machine that runs no builds, nothing else would
        return corpus

    def load() -> Snapshot:
        try:
            return Snapshot.open(snapshot_folder(build), build.model, remake, BuildLedger(build.pk))
        except FileNotFoundError as error:
            raise IndexReplaced from error
        except OSError as error:
            raise ragcore.Unavailable(f"The course's index cannot be opened: {error.strerror}.") from error

    return open_snapshots.get(build.course_id, (build.pk, mapped_file_stamp(snapshot_folder(build))), load)


def snapshot_folder(build: IndexBuild) -> Path:
    return course_folder(build.course_id) / build.pk.hex


def drop_snapshot(build: IndexBuild) -> None:
    shutil.rmtree(snapshot_folder(build), ignore_errors=True)


def stored_corpus(build: IndexBuild, versions: QuerySet[MaterialVersion]) -> ragcore.Corpus | None:
    """None if there is no passage."""
    columns = ("digest", "text", "layout", "trail", "kind", "version")
    rows = list(passages_of(versions, build).order_by("version__material__name", "number").values_list(*columns))
    embeddings = Embedding.objects.filter(course=build.course_id, model=vectors.model_key(build.model))
    stored = dict(embeddings.values_list("digest", "vector"))
    if not rows:
        return None
    if any(row[0] not in stored for row in rows):
        raise IndexReplaced
    matrix = [vectors.rows_from_bytes(stored[row[0]]) for row in rows]
    active = build.course.active_build
    earlier = tokenised_in(snapshot_folder(active), build.language) if active else None
    return ragcore.Corpus.of([ragcore.Passage.from_stored(*row[1:]) for row in rows], matrix, build.language, earlier)


def drop_old_snapshots(course_id: int) -> None:
    folders = list(course_folder(course_id).glob("*"))  # listed first, so that a build that starts now is spared
    kept = {pk.hex for pk in builds_in_use().filter(course=course_id).values_list("pk", flat=True)}
    for folder in folders:
        if folder.name not in kept:
            shutil.rmtree(folder, ignore_errors=True)
