"""A material's versions: the one that is cited, a new reading that is on its way, and the files that were replaced."""

from datetime import datetime, timedelta

from django.db import transaction
from django.db.models import F, QuerySet
from django.utils import timezone

from courses.models import Material, MaterialVersion
from courses.services.materials import upload_storage

State = MaterialVersion.State
KEPT = timedelta(days=30)  # a file that was replaced


def replace_file(material: Material, stored: str, checksum: str, uploaded_at: datetime | None = None) -> None:
    """Of a locked material. Its old text stops being cited at once."""
    now = timezone.now()
    delete(material.versions.filter(pk=material.upcoming_id or 0))
    material.upcoming = None
    material.current = material.versions.create(file=stored, checksum=checksum, uploaded_at=uploaded_at or now)
    material.save(update_fields=["current", "upcoming"])
    others = material.versions.exclude(pk=material.current.pk)
    delete(others.filter(checksum=checksum))
    others.filter(replaced_at=None).update(replaced_at=now, document=None)


@transaction.atomic
def read_again(material: Material, *, cite_meanwhile: bool = True) -> None:
    """Give the current file a new version, which the next build reads."""
    rows = Material.objects.select_for_update().filter(pk=material.pk)
    if (locked := rows.first()) is None or locked.current_id is None:
        return
    current = MaterialVersion.objects.defer("document").get(pk=locked.current_id)
    if not cite_meanwhile or current.state != State.READY:
        replace_file(locked, str(current.file), current.checksum, current.uploaded_at)
    elif locked.upcoming_id is None:
        same = {"file": current.file, "checksum": current.checksum, "uploaded_at": current.uploaded_at}
        rows.update(upcoming=locked.versions.create(**same))


def switch_to_upcoming(course_id: int) -> None:
    """A reading that failed takes over too, since the old text may hold what a mended parser withholds."""
    done = Material.objects.filter(course=course_id, upcoming__state__in=[State.READ, State.FAILED])
    old = dict(done.select_for_update(of=["self"]).values_list("pk", "current"))
    Material.objects.filter(pk__in=old).update(current=F("upcoming"), upcoming=None)
    delete(MaterialVersion.objects.filter(pk__in=old.values()))


def earlier(material: Material) -> QuerySet[MaterialVersion]:
    return MaterialVersion.objects.filter(material=material).earlier()


def last_good(material: Material) -> MaterialVersion | None:
    """The version that a failed upload replaced."""
    if material.current is None or material.current.state != State.FAILED:
        return None
    return earlier(material).filter(state=State.READY).first()


def delete_expired() -> None:
    """While the file that replaced them cannot be read, they are all that there is."""
    expired = MaterialVersion.objects.filter(replaced_at__lt=timezone.now() - KEPT)
    delete(expired.filter(material__current__state=State.READY))


def delete(versions: QuerySet[MaterialVersion]) -> None:
    if stored := list(versions.values_list("file", flat=True)):
        versions.defer("document").delete()
        upload_storage.discard(stored)
