"""An archive can wait long for the worker. What staff did meanwhile is newer, and the archive gives way to it."""

from courses.models import Archive, Material
from ragcore import InvalidInput


class Outdated(InvalidInput):
    """A file of a queued archive is not wanted any more."""


def note_removal(material: Material) -> None:
    """Of the material, or of its name."""
    checksum = material.versions.filter(pk=material.current_id or 0).values_list("checksum", flat=True).first()
    for archive in material.course.archives.filter(unpacked_at=None).select_for_update():
        archive.removed.append([material.name, checksum])
        archive.save(update_fields=["removed"])


def check_not_removed(archive: Archive, name: str, checksum: str | None) -> None:
    """With a checksum, a file is known under another name too, as an export's item that was moved must be."""
    for removed in Archive.objects.filter(pk=archive.pk).values_list("removed", flat=True):
        if any(name == gone or (checksum and checksum == content) for gone, content in removed):
            raise Outdated("It was removed or renamed after this archive was uploaded.")


def has_newer_file(material: Material, archive: Archive) -> bool:
    return material.file_given_at is not None and material.file_given_at > archive.created_at


def has_newer_settings(material: Material, archive: Archive) -> bool:
    return material.edited_at is not None and material.edited_at > archive.created_at
