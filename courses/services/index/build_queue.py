"""When a course needs an index build. It has at most one that is running and one that is waiting."""

from dataclasses import asdict
from datetime import timedelta

from django.conf import settings
from django.db.models import Exists, F, OuterRef, Q
from django.utils import timezone

from courses import components
from courses.models import Archive, Course, IndexBuild, Material, MaterialVersion
from courses.storage.index_embedder import fingerprints_of, identity_of
from courses.worker import jobs
from ragcore.extension.component import Kind
from ragcore.index.atomic_folders import digest
from ragcore.index.chunking import CHUNKER_VERSION

State = IndexBuild.State
RETRY_AFTER = timedelta(hours=1)


def recipe(course: Course) -> str:
    """A digest of the settings that an index depends on. Thresholds and the like are not among them."""
    configuration = components.configuration_of(course)
    kinds = (Kind.PARSER, Kind.EMBEDDER, Kind.RETRIEVER)
    chosen = [asdict(choice) for kind in kinds for choice in configuration.components[kind]]
    labels = settings.ASKCOURSE_MODELS.get(components.EMBEDDER_ROLE, {})
    code = [CHUNKER_VERSION, components.parser_versions()]
    return digest([chosen, labels, configuration.stages.chunking.model_dump(), code, course.language, course.time_zone])


def needs_build(course: Course) -> bool:
    unfinished = [MaterialVersion.State.PENDING, MaterialVersion.State.READ]
    active = IndexBuild.objects.filter(course=course, course__active_build=F("pk")).first()
    return (
        (active is not None and (active.recipe != recipe(course) or embedder_has_changed(course, active)))
        or course.materials.filter(current__state__in=unfinished).exists()
        or course.materials.exclude(upcoming=None).exists()
        or course.archives.filter(unpacked_at=None).exists()
    )


def embedder_has_changed(course: Course, active: IndexBuild) -> bool:
    try:
        present = components.components_for(course, active.language)
        is_here = all(fingerprints_of(present).values())
        return is_here and active.embedder_model not in ("", identity_of(present.build(Kind.EMBEDDER), present))
    except Exception:  # a build could not mend that
        return False


def request_build(course: Course, *, notify_worker: bool = True) -> IndexBuild:
    """The waiting build, which will see everything that has been stored so far."""
    build, created = IndexBuild.objects.get_or_create(course=course, state=State.QUEUED)
    if created and notify_worker:
        jobs.enqueue(build)
    return build


def request_if_needed(course: Course, *, notify_worker: bool = True) -> None:
    if needs_build(course):
        request_build(course, notify_worker=notify_worker)


def request_forgotten() -> None:
    """A process that was killed between storing a file and asking for its build left it waiting."""
    given_up = IndexBuild.objects.filter(
        course=OuterRef("course"), state=State.FAILED, finished_at__gt=OuterRef("stored_at")
    )
    waiting = (
        Material.objects.filter(current__state=MaterialVersion.State.PENDING).alias(stored_at=F("current__created_at")),
        Archive.objects.filter(unpacked_at=None).alias(stored_at=F("created_at")),
    )
    busy = IndexBuild.objects.filter(state__in=[State.QUEUED, State.RUNNING]).values("course")
    for rows in waiting:
        for course_id in set(rows.exclude(Exists(given_up)).exclude(course__in=busy).values_list("course", flat=True)):
            IndexBuild.objects.get_or_create(course_id=course_id, state=State.QUEUED)


def request_for_changed_embedders() -> None:
    """Nothing announces that a model was retrained in its folder."""
    open_or_failed = Q(state__in=[State.QUEUED, State.RUNNING]) | Q(
        state=State.FAILED, finished_at__gt=timezone.now() - RETRY_AFTER
    )
    settled = Course.objects.exclude(pk__in=IndexBuild.objects.filter(open_or_failed).values("course"))
    for course in settled.select_related("active_build"):
        if course.active_build and embedder_has_changed(course, course.active_build):
            request_build(course)


def latest(course: Course) -> IndexBuild | None:
    """The build that is running, or else the newest."""
    return course.builds.filter(state=State.RUNNING).first() or course.builds.first()
