"""Lists a Canvas course's items, each with who may see it."""

import functools
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import UTC, datetime
from html import escape
from typing import Any

from plugins.sources.canvas import visibility
from plugins.sources.canvas.api import CanvasApi
from plugins.sources.canvas.links import Node, follow_links, links_in, without_verifiers
from plugins.sources.canvas.participation import course_access
from plugins.sources.canvas.records import (
    Announcement,
    Assignment,
    Course,
    DateDetails,
    Event,
    File,
    Folder,
    Module,
    ModuleItem,
    Page,
    Tab,
)
from plugins.sources.lms import has_text, name_from, page_of, withheld_if
from ragcore import Access, SourceError, SourceItem, SourceRequest, canvas_blocks_html, due_html, event_html, most_open

_STAFF = {"teacher", "ta", "designer"}
_WITH_QUESTIONS_OR_POSTS = {"online_quiz", "discussion_topic"}
_TABS = {"syllabus", "pages", "files", "modules"}
_WITHOUT_CONTENT = {"SubHeader", "ExternalUrl"}
_ALWAYS = {"start_date": "2000-01-01", "end_date": "2199-12-31"}  # or Canvas gives four weeks

Outline = tuple[Module, Access, list[tuple[ModuleItem, Access]]]


class Listing:
    def __init__(self, request: SourceRequest) -> None:
        self._api, self._warn = CanvasApi(request), request.warn
        self._course = course = self._api.record(Course, "", {"include[]": "syllabus_body"})
        if course.enrollments and _STAFF.isdisjoint(one.type for one in course.enrollments):
            raise SourceError(
                "This Canvas account is not one of the course's teachers, so it cannot show what every student sees. "
                "Connect to Canvas again as a teacher.",
                permanent=True,
            )
        if "syllabus_body" not in course.model_fields_set:
            raise SourceError(
                "Canvas leaves out the text of pages. Ask its administrator to turn on “Allow Include Parameters” "
                "for the developer key.",
                permanent=True,
            )
        shown_tabs = {tab.id for tab in self._api.listing(Tab, "tabs") if not tab.hidden}
        self._hidden_tabs = _TABS - shown_tabs - {course.default_view}
        self._outlines = list(map(self._outline, self._api.listing(Module, "modules", {"include[]": "items"})))
        self._placements: dict[str, dict[Access, str]] = defaultdict(dict)  # each with its module's name
        for module, _, items in self._outlines:
            for item, access in items:
                self._placements[_target(item)].setdefault(access, module.name)

    def items(self) -> list[SourceItem]:
        kinds = (self._syllabus, self._pages, self._assignments, self._announcements, self._events, self._files)
        nodes = follow_links([self._in_modules(node) for kind in kinds for node in kind()])
        by_target = {target: node.item.access for node in nodes for target in node.targets}
        items = [*(node.item for node in nodes if node.item.name), *self._modules(by_target)]
        whole = course_access(self._api, self._course)
        return [replace(item, access=item.access & whole) for item in items]

    def _outline(self, module: Module) -> Outline:
        details = self._api.date_details("modules", module.id) if module.published else None
        items = self._api.listing(ModuleItem, f"modules/{module.id}/items") if module.items is None else module.items
        access = visibility.module_access(module, details)
        return module, access, list(visibility.placements(module, access, items))

    def _in_modules(self, node: Node) -> Node:
        """Canvas locks an item only if all its modules do."""
        places = {access: name for target in node.targets for access, name in self._placements.get(target, {}).items()}
        if not places:
            return node
        access = most_open(list(places))
        item = replace(node.item, access=node.item.access & access, metadata={"module": places[access]})
        if "modules" in self._hidden_tabs:
            return replace(node, item=item)
        return replace(node, item=item, unlisted="", follows_links=False)

    def _text(self, key: str, title: str, body: str | None, **facts: Any) -> Node:
        """One with no text gets no name, and only passes its restrictions on to the files that it shows."""
        body, folder = without_verifiers(body or ""), key.rpartition("/")[0]
        name = f"{folder}/{name_from(title)}.html".lstrip("/") if has_text(body) else ""
        item = SourceItem(key, name, page_of(title, body), title=title, **facts)
        return Node(item, links=links_in(body, self._api.address))

    def _syllabus(self) -> Iterator[Node]:
        access = withheld_if("syllabus" in self._hidden_tabs, "The course's Syllabus tab is hidden.")
        url = f"{self._api.address}/assignments/syllabus"
        yield self._text("syllabus", "Syllabus", self._course.syllabus_body, url=url, access=access)

    def _pages(self) -> Iterator[Node]:
        for page in self._api.listing(Page, "pages", {"include[]": "body"}):
            access = visibility.publication(page.published, "The page", page.publish_at)
            if not access.reasons:
                access &= visibility.audience(self._api.date_details("pages", page.url), "The page")
            access &= withheld_if(page.assignment, "The page is part of a mastery path, which only some follow.")
            facts = {"url": page.html_url, "issued_at": page.updated_at, "access": access}
            node = self._text(f"pages/{page.id}", page.title, self._body(page), **facts)
            is_home = page.front_page and self._course.default_view == "wiki"
            unlisted = "The course's Pages tab is hidden" if "pages" in self._hidden_tabs and not is_home else ""
            yield replace(node, targets=(f"Page/{page.url}",), unlisted=unlisted)

    def _body(self, page: Page) -> str | None:
        blocks = page.block_editor_attributes.blocks if page.block_editor_attributes else page.block_editor_data
        if page.locked_for_user:
            self._warn(f'The page "{page.title}" is locked for the connected account, and is left out.')
            return None
        if blocks is None and "body" not in page.model_fields_set:
            raise SourceError(f'Canvas leaves out the text of the page "{page.title}", so nothing was changed.')
        try:
            return page.body if blocks is None else canvas_blocks_html(blocks)
        except ValueError:
            self._warn(f'The block-editor page "{page.title}" cannot be read. Print it as a PDF and upload that.')
            return None

    def _assignments(self) -> Iterator[Node]:
        for work in self._api.listing(Assignment, "assignments", {"override_assignment_dates": "false"}):
            if "wiki_page" in work.submission_types:  # it only carries a page's mastery path
                continue
            base = DateDetails(due_at=work.due_at, unlock_at=work.unlock_at, visible_to_everyone=True, overrides=[])
            is_plain = work.visible_to_everyone and not work.has_overrides
            details = base if is_plain or not work.published else self._api.date_details("assignments", work.id)
            access = visibility.publication(work.published, "The assignment")
            access &= visibility.audience(details, "The assignment", ends=False)
            due, varies = visibility.due_for_all(details or base)
            body = due_html(work.name, due, varies=varies) if due and not work.in_paced_course else ""
            if not work.is_quiz_lti_assignment and _WITH_QUESTIONS_OR_POSTS.isdisjoint(work.submission_types):
                body += work.description or ""
            facts = {"url": work.html_url, "issued_at": work.updated_at, "access": access}
            topic = work.discussion_topic and work.discussion_topic.id
            ids = {"Assignment": work.id, "Quiz": work.quiz_id, "Discussion": topic}
            targets = [f"{kind}/{identifier}" for kind, identifier in ids.items() if identifier]
            yield replace(self._text(f"assignments/{work.id}", work.name, body, **facts), targets=targets)

    def _announcements(self) -> Iterator[Node]:
        """Only `active_only` tells which are posted. The others are listed for their times and their files."""
        listing = functools.partial(self._api.listing, Announcement, "/api/v1/announcements")
        posts = listing(self._context | _ALWAYS)
        active = {post.id for post in listing(self._context | _ALWAYS | {"active_only": "true"})}
        for post in posts:
            posted = max(filter(None, (post.posted_at, post.delayed_post_at)), default=None)
            access = visibility.announcement_access(post, post.id in active)
            facts = {"url": post.html_url, "issued_at": posted, "access": access}
            node = self._text(f"announcements/{post.id}", post.title, post.message, **facts)
            yield replace(node, links={**node.links, **{f"File/{file.id}": True for file in post.attachments}})

    def _events(self) -> Iterator[Node]:
        for event in self._api.listing(Event, "/api/v1/calendar_events", self._context | {"all_events": "true"}):
            start = (event.all_day and event.all_day_date) or event.start_at
            if start and not event.appointment_group_id and event.workflow_state == "active":
                is_for_some = event.hidden or event.context_code not in self._context.values()
                access = withheld_if(is_for_some, "The event is for one section, or has another time for each.")
                title = event.title or "Event"
                body = event_html(title, start, event.end_at, event.location_name or "") + (event.description or "")
                facts = {"url": event.html_url, "issued_at": event.updated_at, "access": access}
                yield self._text(f"events/{event.id}", title, body, **facts)

    @property
    def _context(self) -> dict[str, str]:
        return {"context_codes[]": f"course_{self._api.course_id}"}

    def _files(self) -> Iterator[Node]:
        files = self._api.listing(File, "files")
        folders = {folder.id: folder for folder in self._api.listing(Folder, "folders")}
        for file in files:
            above = _folders_above(file, folders)
            access = visibility.lock(file, "The file") & visibility.folder_access(above)
            access &= withheld_if(file.locked_for_user or not file.url, "Canvas does not hand the file out.")
            if not access.reasons:
                access &= visibility.audience(self._api.date_details("files", file.id), "The file")
            changed = file.modified_at or file.updated_at
            item = SourceItem(
                f"files/{file.id}",
                "/".join(["files", *(name_from(folder.name) for folder in (above or [])[1:]), file.display_name]),
                functools.partial(self._api.download, file) if file.url else None,
                stamp=f"{file.size} {changed.isoformat()}" if changed else "",
                url=f"{self._api.address}/files/{file.id}",
                issued_at=changed,
                access=access,
            )
            unlisted = "The course's Files tab is hidden" if "files" in self._hidden_tabs else ""
            if any(holder.hidden for holder in (file, *(above or ()))):
                unlisted = "The file is available only with a link"
            yield Node(item, (f"File/{file.id}",), unlisted=unlisted, follows_links=True)

    def _modules(self, contents: dict[str, Access]) -> Iterator[SourceItem]:
        """Each module's list of titles, without those that are any less open than the module itself."""
        for module, access, items in self._outlines:
            lines = [
                f"<li>{escape(item.title)} {escape(item.external_url or '')}</li>"
                for item, placed in items
                if (own := placed if item.type in _WITHOUT_CONTENT else contents.get(_target(item)))
                and _is_as_open(placed & own, access)
            ]
            if lines:
                yield SourceItem(
                    f"modules/{module.id}",
                    f"modules/{name_from(module.name)}.html",
                    page_of(module.name, f"<h1>{escape(module.name)}</h1>\n<ul>{''.join(lines)}</ul>"),
                    title=module.name,
                    url=f"{self._api.address}/modules/{module.id}",
                    metadata={"module": module.name},
                    access=access & withheld_if("modules" in self._hidden_tabs, "The course's Modules tab is hidden."),
                )


def _target(item: ModuleItem) -> str:
    return f"{item.type}/{item.page_url or item.content_id}"


def _is_as_open(part: Access, whole: Access) -> bool:
    opens_later = part.release_at != whole.release_at and part.release_at and part.release_at > datetime.now(UTC)
    return not (part.reasons or opens_later or part.withdraw_at)


def _folders_above(file: File, folders: dict[int, Folder]) -> Sequence[Folder] | None:
    """From the root down, or None if one is missing."""
    above: list[Folder] = []
    folder = folders.get(file.folder_id or 0)
    while folder and folder not in above:
        above.insert(0, folder)
        if folder.parent_folder_id is None:
            return above
        folder = folders.get(folder.parent_folder_id)
    return None
