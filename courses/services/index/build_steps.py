"""The steps of one build: unpack, read, cut, embed, write the snapshot, switch to it, tidy up."""

import logging
from contextlib import suppress
from dataclasses import asdict

from django.db import IntegrityError, transaction
from django.db.models import Exists, OuterRef, Q, QuerySet

from courses import components
from courses.models import Course, Embedding, IndexBuild, MaterialVersion, Passage
from courses.services.course import languages
from courses.services.index import build_queue
from courses.services.materials import ingest, upload_storage, versions
from courses.services.materials.parsing import read_pending
from courses.storage import retriever_indexes, snapshots, vectors
from courses.storage.index_embedder import embedder_of, fingerprints_of, identity_of
from courses.worker import jobs
from courses.worker.progress import Progress
from ragcore import AskcourseError
from ragcore.config.components import Components
from ragcore.extension import preparation
from ragcore.extension.component import Kind
from ragcore.extension.embedder_checks import passage_vectors
from ragcore.index.atomic_folders import digest
from ragcore.index.chunking import CHUNKER_VERSION, Chunker
from ragcore.index.snapshot import Snapshot
from ragcore.ingest.reading import document_from_json

logger = logging.getLogger(__name__)

State = MaterialVersion.State
EMBEDDING_BATCH = 128
BUILDS_KEPT = 20
_MADE_WITH = (
    "recipe",
    "language",
    "embedder",
    "embedder_labels",
    "embedder_model",
    "fingerprints",
    "model",
    "chunking",
)


def make_index(build: IndexBuild, progress: Progress) -> None:
    """However this ends, the active index is either the old one or the whole new one."""
    course = build.course
    with components.reader_for(course) as reader:
        ingest.unpack_archives(course, reader, progress)
        read_pending(course, reader, progress)
    chosen = _choose_components(build, progress)
    _cut(build, chosen, progress)
    _embed(build, chosen, progress)
    progress("Writing the index", 0, 1)
    try:
        _write_snapshot(build, chosen)
        _switch(build)
    except BaseException:
        snapshots.drop_snapshot(build)  # it fills a full disk, or lies over that of the process that took over
        retriever_indexes.discard_unused(failed=build)
        raise
    snapshots.drop_old_snapshots(course.pk)
    retriever_indexes.discard_unused()
    upload_storage.discard_strays(course)


def _indexed(build: IndexBuild) -> QuerySet[MaterialVersion]:
    return MaterialVersion.objects.newest(build.course_id).filter(state__in=[State.READ, State.READY])


def _choose_components(build: IndexBuild, progress: Progress) -> Components:
    course = build.course
    written_in = dict(_indexed(build).values_list("material__name", "languages"))
    build.language = course.language or languages.course_language(written_in)
    progress("Preparing the models", 0, 1)
    preparation.prepare(components.components_for(course, build.language).models() if written_in else ())
    chosen = components.components_for(course, build.language)
    embedder = chosen.build(Kind.EMBEDDER)
    build.recipe = build_queue.recipe(course)
    build.embedder = asdict(chosen.configuration.components[Kind.EMBEDDER][0])
    build.embedder_labels = chosen.setup.models.get(components.EMBEDDER_ROLE, {})
    build.embedder_model, build.fingerprints = identity_of(embedder, chosen), fingerprints_of(chosen)
    build.model = _name_of_vectors(course, build.embedder_model)
    sizes = chosen.configuration.stages.chunking.model_dump()
    build.chunking = digest([CHUNKER_VERSION, sizes, build.language, build.model])
    build.warnings = languages.language_warnings(written_in, build.language, getattr(embedder.options, "model", ""))
    return chosen


def _name_of_vectors(course: Course, embedder_model: str) -> str:
    """Those that release 0.1.0 stored under a model's name keep it, for as long as the model is the same."""
    if (active := course.active_build) and not active.embedder_model:
        with suppress(AskcourseError):
            embedder_of(active, components.pipeline_for(course).components)
    return active.model if active and active.embedder_model == embedder_model else embedder_model


def _cut(build: IndexBuild, chosen: Components, progress: Progress) -> None:
    cut_already = Passage.objects.filter(version=OuterRef("pk"), chunking=build.chunking)
    stale = list(_indexed(build).exclude(Exists(cut_already)).values_list("pk", flat=True))
    if not stale:
        return
    progress("Loading the model", 0, 1)
    embedder, sizes = embedder_of(build, chosen), chosen.configuration.stages.chunking
    chunker = Chunker(build.language, sizes.target, sizes.longest, embedder.max_tokens, embedder.count_tokens)
    for number, version_id in enumerate(stale):
        progress("Cutting passages", number, len(stale))
        _cut_version(version_id, chunker, build.chunking)


def _cut_version(version_id: int, chunker: Chunker, stamp: str) -> None:
    version = MaterialVersion.objects.filter(pk=version_id)
    if (stored := version.values_list("document", flat=True).first()) is None:
        return
    try:
        passages = chunker.passages(document_from_json(stored))
    except Exception as error:
        logger.exception("Version %s could not be cut into passages.", version_id)
        version.update(state=State.FAILED, error=f"The text could not be cut into passages ({type(error).__name__}).")
        return
    if not passages:
        version.update(state=State.FAILED, error="No text was found in the file.")
    rows = [
        Passage(
            version_id=version_id,
            chunking=stamp,
            number=number,
            digest=digest([passage.search_text, passage.search_spans]),
            kind=passage.kind,
            trail=passage.trail,
            text=passage.text,
            layout=passage.layout(),
        )
        for number, passage in enumerate(passages)
    ]
    try:
        with transaction.atomic():
            Passage.objects.bulk_create(rows, batch_size=500)
    except IntegrityError:
        logger.info("Version %s was removed while it was being cut.", version_id)


def _embed(build: IndexBuild, chosen: Components, progress: Progress) -> None:
    model = vectors.model_key(build.model)
    embedded = Embedding.objects.filter(course=build.course_id, model=model, digest=OuterRef("digest"))
    missing = snapshots.passages_of(_indexed(build), build).exclude(Exists(embedded))
    waiting = list({passage.digest: passage.as_value() for passage in missing.iterator()}.items())
    for start in range(0, len(waiting), EMBEDDING_BATCH):
        progress("Embedding passages", start, len(waiting))
        digests, batch = zip(*waiting[start : start + EMBEDDING_BATCH], strict=True)
        embeddings = [
            Embedding(course_id=build.course_id, model=model, digest=key, vector=vectors.rows_to_bytes(rows))
            for key, rows in zip(digests, passage_vectors(embedder_of(build, chosen), batch), strict=True)
        ]
        Embedding.objects.bulk_create(embeddings, ignore_conflicts=True)
    build.embedded_count = len(waiting)


def _write_snapshot(build: IndexBuild, chosen: Components) -> None:
    if (corpus := snapshots.stored_corpus(build, _indexed(build))) is None:
        return
    build.passage_count = len(corpus)
    folder = snapshots.snapshot_folder(build)
    snapshots.drop_snapshot(build)  # an earlier attempt may have left one, of other passages
    snapshot = Snapshot.open(folder, build.model, lambda: corpus, retriever_indexes.BuildLedger(build.pk))
    for name in chosen.names(Kind.RETRIEVER):
        try:
            snapshot.searcher(chosen.get(Kind.RETRIEVER, name))
        except OSError:
            raise
        except Exception as error:
            logger.warning("The retriever '%s' could not build its index.", name, exc_info=True)
            build.warnings.append(f"The retriever '{name}' could not build its index: {error}")


def _switch(build: IndexBuild) -> None:
    """One transaction makes the index active and its new versions ready, and deletes what they replace."""
    course = build.course
    results = {name: getattr(build, name) for name in (*_MADE_WITH, "warnings", "passage_count", "embedded_count")}
    with transaction.atomic():
        jobs.finish(build, **results)
        Course.objects.filter(pk=course.pk).update(active_build=build)
        versions.switch_to_upcoming(course.pk)
        MaterialVersion.objects.current(course.pk).filter(state=State.READ).update(state=State.READY)
        _tidy(build)


def _tidy(build: IndexBuild) -> None:
    course = build.course
    passages = Passage.objects.filter(version__material__course=course)
    passages.filter(~Q(chunking=build.chunking) | Q(version__replaced_at__isnull=False)).delete()
    course.embeddings.exclude(model=vectors.model_key(build.model), digest__in=passages.values("digest")).delete()
    course.clear_cache()
    course.builds.filter(pk__in=list(course.builds.values_list("pk", flat=True)[BUILDS_KEPT:])).exclude(
        pk=build.pk
    ).delete()
