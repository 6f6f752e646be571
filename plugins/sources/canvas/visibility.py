"""When every student may see an item. Canvas shows a teacher everything, so that is worked out from the settings."""

from collections.abc import Iterator, Sequence
from datetime import UTC, datetime

from plugins.sources.canvas.records import Announcement, DateDetails, Folder, Lockable, Module, ModuleItem
from plugins.sources.lms import withheld_if
from ragcore import Access


def publication(is_published: bool, subject: str, scheduled: datetime | None = None) -> Access:
    if scheduled and scheduled > datetime.now(UTC):
        return Access(release_at=scheduled)
    return withheld_if(not is_published, f"{subject} is unpublished.")


def audience(details: DateDetails | None, subject: str, *, ends: bool = True) -> Access:
    """From the last opening to the first closing. An assignment stays readable after it closes."""
    if details is None:
        return withheld_if(True, f"{subject} may be for some students only: Canvas does not say who it is assigned to.")
    is_for_all = details.visible_to_everyone and not any(override.unassign_item for override in details.overrides)
    access = withheld_if(not is_for_all, f"{subject} is assigned to some students only.")
    for dates in (details, *details.overrides):
        access &= Access((), dates.unlock_at, dates.lock_at if ends else None)
    return access


def due_for_all(details: DateDetails) -> tuple[datetime | None, bool]:
    """The class's due date, and whether a section or group has another. One student's extension is private."""
    dated = [override for override in details.overrides if "due_at" in override.model_fields_set]
    due = next((override.due_at for override in dated if override.course_id), details.due_at)
    return due, any(override.due_at != due for override in dated if override.student_ids is None)


def module_access(module: Module, details: DateDetails | None) -> Access:
    subject = f'The module "{module.name}"'
    if not module.published:
        return publication(False, subject)
    return (
        Access(release_at=module.unlock_at)
        & withheld_if(module.prerequisite_module_ids, f"{subject} opens only when other modules are completed.")
        & withheld_if(details is None, f"{subject} may be for some students only: Canvas does not say.")
        & withheld_if(details and details.overrides, f"{subject} is assigned to some students only.")
    )


def placements(module: Module, access: Access, items: Sequence[ModuleItem]) -> Iterator[tuple[ModuleItem, Access]]:
    in_order = f'The module "{module.name}" opens it only when the items before it are completed.'
    for item in items:
        yield item, access & publication(item.published, "Its item in the module", item.publish_at)
        access &= withheld_if(module.require_sequential_progress and item.completion_requirement, in_order)


def lock(holder: Lockable, subject: str) -> Access:
    return publication(holder.locked is False, subject) & Access((), holder.unlock_at, holder.lock_at)


def folder_access(folders: Sequence[Folder] | None) -> Access:
    """A folder's lock never shows on its files."""
    access = withheld_if(folders is None, "Canvas does not list its folder, which may be locked.")
    for folder in folders or ():
        access &= lock(folder, f'The folder "{folder.name}"')
    return access


def announcement_access(post: Announcement, is_posted: bool) -> Access:
    return (
        publication(is_posted, "The announcement", post.delayed_post_at)
        & Access((), post.delayed_post_at, post.lock_at)
        & withheld_if(post.is_section_specific, "The announcement is for some sections only.")
    )
