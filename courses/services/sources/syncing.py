"""One sync of a source, and the queue of them."""

from collections import defaultdict
from datetime import timedelta

from django.conf import settings
from django.db.models import Q
from django.utils import timezone

from courses.models import CourseSource, SourceSync
from courses.services.index import build_queue
from courses.services.sources import expiry
from courses.services.sources.calling import Call, calling
from courses.services.sources.entries import Entry, entry_of
from courses.services.sources.mirror import Mirror
from courses.worker import jobs, runner
from courses.worker.progress import Progress, quietly
from ragcore import ConfigurationError, InvalidInput, SourceError, Unavailable
from ragcore.sources.listing import fetch, whole_listing

State = SourceSync.State
OPEN = (State.QUEUED, State.RUNNING)
CHECK_MINUTES = 5
FAILURES_IN_A_ROW = 3  # after which the source is taken to be down, and is asked for no more
NOT_TRIED = "It was not tried, since several others had just failed."
SYNCS_KEPT = 10
NAMES_SHOWN = 3


def request_sync(source: CourseSource, *, notify_worker: bool = True) -> SourceSync:
    job, created = SourceSync.objects.get_or_create(source=source, course_id=source.course_id, state=State.QUEUED)
    if created and notify_worker:
        jobs.enqueue(job)
    return job


def ensure_schedule() -> None:
    from django_q.models import Schedule

    task = "courses.tasks.sync_due"
    if CourseSource.objects.exists() and not Schedule.objects.filter(func=task).exists():
        Schedule.objects.create(func=task, name="Sync sources", schedule_type=Schedule.MINUTES, minutes=CHECK_MINUTES)


def request_due() -> None:
    since = timezone.now() - timedelta(minutes=settings.ASKCOURSE_SYNC_MINUTES - CHECK_MINUTES / 2)
    recent = SourceSync.objects.filter(Q(state__in=OPEN) | Q(created_at__gt=since))
    for source in CourseSource.objects.exclude(pk__in=recent.values("source")).defer("memory"):
        request_sync(source)


def run_queued(source_id: int) -> None:
    runner.run_queued(SourceSync.objects.filter(source=source_id), _sync)


def sync_now(source: CourseSource, progress: Progress = quietly) -> SourceSync:
    """The sync, once it has ended, whichever process ran it. The caller sees to the build."""
    job = request_sync(source, notify_worker=False)
    try:
        runner.run_or_follow(job, SourceSync.objects.filter(source=source.pk), _sync, progress)
    except SourceSync.DoesNotExist:
        raise Unavailable(f"The source {source} was removed while it was being synced.") from None
    return job


def _sync(job: SourceSync, progress: Progress) -> None:
    source = CourseSource.objects.select_related("course").get(pk=job.source_id)
    _forget_old_syncs(source)
    try:
        with calling(source) as call:
            _follow(job, source, call, progress)
    except (SourceError, ConfigurationError) as error:  # the latter if its plugin was uninstalled
        jobs.update_own(job, is_permanent=not isinstance(error, SourceError) or error.permanent)
        expiry.apply_deadline(source)  # the operator may have changed the hours
        if isinstance(error, SourceError) and error.withholds:  # as for an empty listing, but nothing is removed
            Mirror(source, []).follow_rules()
        raise


def _follow(job: SourceSync, source: CourseSource, call: Call, progress: Progress) -> None:
    progress("Listing", 0, 1)
    began = timezone.now()
    with call.guarded():
        entries = [entry_of(item, call) for item in whole_listing(call.component, call.request)]
    mirror = Mirror(source, [entry for entry in entries if not entry.why_skipped])
    progress("Following what is hidden", 0, 1)
    try:
        mirror.follow_rules()
        source.synced_at = began
        CourseSource.objects.filter(pk=source.pk).update(synced_at=began, memory=call.request.memory)
        expiry.apply_deadline(source)
        failures = _fetch_all(_in_order(mirror.wanted(), source), mirror, call, progress)
        mirror.drop_gone()
    finally:
        if mirror.changes:
            jobs.update_own(job, changes=sorted(mirror.changes.items()))
            build_queue.request_if_needed(source.course, notify_worker=False)
    warnings = [*call.warnings, *mirror.warnings, *_passed_over(entries)]
    jobs.finish(job, failures=failures, warnings=list(dict.fromkeys(warnings)))


def _in_order(wanted: list[Entry], source: CourseSource) -> list[Entry]:
    """What failed last time comes last, or a few broken items would keep all others from being tried."""
    failures = source.syncs.filter(state=State.DONE).values_list("failures", flat=True).first() or ()
    broken = {name for name, why in failures if why != NOT_TRIED}
    return sorted(wanted, key=lambda entry: (entry.name in broken, not entry.stamp))


def _fetch_all(wanted: list[Entry], mirror: Mirror, call: Call, progress: Progress) -> list[tuple[str, str]]:
    """One that fails stops none of the others. Returns their names, each with the cause."""
    path, failures, in_a_row = call.request.scratch / "askcourse-item", [], 0
    for number, entry in enumerate(wanted):
        progress("Fetching", number, len(wanted))
        try:
            if in_a_row >= FAILURES_IN_A_ROW and callable(entry.item.content):
                raise SourceError(NOT_TRIED)
            with call.guarded():
                fetch(entry.item, path)
            mirror.store(entry, path)
            in_a_row = 0 if callable(entry.item.content) else in_a_row
        except (SourceError, InvalidInput) as error:
            in_a_row += isinstance(error, SourceError) and not error.permanent
            mirror.note_failure(entry)
            failures.append((entry.name, str(error)))
    return failures


def _passed_over(entries: list[Entry]) -> list[str]:
    names = defaultdict(list)
    for entry in entries:
        if why := entry.why_skipped or (entry.item.content is None and entry.origin.reason):
            names[why].append(entry.name)
    return [
        f"Passed over: {', '.join(some[:NAMES_SHOWN])}"
        + (f" and {len(some) - NAMES_SHOWN:,} more. {why}" if len(some) > NAMES_SHOWN else f". {why}")
        for why, some in names.items()
    ]


def _forget_old_syncs(source: CourseSource) -> None:
    """The latest stays, and the last few that changed something."""
    ended = source.syncs.exclude(state__in=OPEN)
    kept = [
        *ended.values_list("pk", flat=True)[:1],
        *ended.exclude(changes=[]).values_list("pk", flat=True)[:SYNCS_KEPT],
    ]
    ended.exclude(pk__in=kept).delete()
