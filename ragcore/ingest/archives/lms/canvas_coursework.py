"""A Canvas export's announcements, and the due dates of its assignments, quizzes and graded discussions."""

import html

from ragcore.ingest.archives.access import Access, withheld
from ragcore.ingest.archives.lms.canvas import access_from, time_of
from ragcore.ingest.archives.lms.canvas_links import links_in
from ragcore.ingest.archives.lms.manifest import Material, Resource
from ragcore.ingest.archives.lms.markup import Element, fields_of, text_of, title_of
from ragcore.ingest.archives.names import name_from_title
from ragcore.ingest.dated_html import due_html

_OVERRIDES = "assignment_overrides/override"


def assignment_access(settings: Element) -> Access:
    """It stays readable after `lock_at`, which only ends submissions. It opens when it has opened for all."""
    fields = fields_of(settings) | {"lock_at": ""}
    access = access_from(fields, "The assignment")
    for override in settings.iterfind(_OVERRIDES):
        access &= access_from({"unlock_at": override.get("unlock_at", "")}, "The assignment")
        if override.get("unassign_item") == "true":
            access &= withheld("The assignment is assigned to some students only.")
    return access


def due_date(title: str, settings: Element) -> str:
    """As HTML, or empty."""
    due = time_of(settings, "due_at")
    others = (one for one in settings.iterfind(_OVERRIDES) if one.get("set_type") != "ADHOC")
    return due_html(title, due, varies=any("due_at" in one.attrib for one in others)) if due else ""


def deadline_of(resource: Resource, settings: Element, access: Access) -> list[Material]:
    """Of a quiz or a graded discussion, only the title and the due date are taken."""
    title, assignment = title_of(settings), settings.find("assignment")
    holders = [settings] if assignment is None else [settings, assignment]
    if not (body := next(filter(None, (due_date(title, holder) for holder in holders)), "")):
        return []
    if settings.tag == "quiz":
        access &= assignment_access(settings)
        if text_of(settings, "available") != "true" and (assignment is None or text_of(settings, "available")):
            access &= withheld("The quiz is unpublished.")
    else:
        access &= _topic_access(settings, "The discussion", ends=False)
    if assignment is not None:
        access &= assignment_access(assignment)
    return [Material(f"assignments/{name_from_title(title)}.html", resource, access, title, body=body)]


def announcement(resource: Resource, topic: Element, settings: Element, access: Access) -> Material:
    title, body = title_of(topic) or title_of(settings), text_of(topic, "text")
    attached = (f'<embed src="{html.escape(file.get("href", ""))}">' for file in topic.iter("attachment"))
    return Material(
        f"announcements/{name_from_title(title)}.html",
        resource,
        access & _topic_access(settings, "The announcement", ends=True),
        title,
        body=body,
        links=links_in(body + "".join(attached)),
        issued_at=time_of(settings, "delayed_post_at") or time_of(settings, "posted_at"),
    )


def _topic_access(settings: Element, subject: str, *, ends: bool) -> Access:
    fields = fields_of(settings) | {"locked": ""}  # that only closes it for comments
    state, delayed = fields.get("workflow_state"), fields.get("delayed_post_at", "")
    if state == "locked" or (state == "post_delayed" and delayed):
        fields["workflow_state"] = "active"
    access = access_from(fields if ends else fields | {"lock_at": ""}, subject)
    return access & access_from({"unlock_at": delayed}, subject)
