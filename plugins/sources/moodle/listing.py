"""Lists a Moodle course's items, each with who may see it."""

import functools
import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import timedelta
from html import escape
from urllib.parse import unquote

from plugins.sources.lms import addresses_in, has_text, name_from, page_of, parsed, withheld_if
from plugins.sources.moodle.api import MoodleApi
from plugins.sources.moodle.records import Assignments, Chapter, Discussions, Events, File, Forum, Module
from plugins.sources.moodle.visibility import Place, Visibility
from ragcore import Access, SourceError, SourceItem, SourceRequest, due_html, event_html

Items = Iterator[SourceItem]
_DEADLINES = ("due", "close")
_ALL_GROUPS = (-1, 0)
_PAGE = "index.html"
_MEDIA = ("image/", "video/", "audio/")


class Listing:
    def __init__(self, request: SourceRequest, api: MoodleApi, visibility: Visibility) -> None:
        self._request, self._api, self._visibility = request, api, visibility
        self._linked_before, self._linked = request.memory.get("linked", {}), dict[str, list[str]]()
        self._modules: dict[int, tuple[Module, SourceItem]] = {}

    def items(self) -> Items:
        for section in self._api.sections:
            place = self._visibility.of_section(section)
            url = f"{self._request.address}#section-{section.section}"
            summary = _blank(f"section/{section.id}", "Summary", section.name, url, place)
            yield from _text(summary, section.summary)
            for module in section.modules:
                own = self._visibility.of_module(module, place)
                item = _blank(f"module/{module.id}", module.name, module.name, module.url or url, own)
                if module.uservisible:
                    self._modules[module.id] = module, item
                    yield from self._contents(module, item)
                else:
                    yield replace(item, key=f"restricted/{module.id}", name=f"{item.name}.html")
        yield from self._assignments()
        yield from self._announcements()
        yield from self._events()
        self._request.memory["linked"] = self._linked

    def _contents(self, module: Module, item: SourceItem) -> Items:
        files = [file for file in module.contents if file.type == "file" and file.fileurl]
        if module.modname == "url":  # its address is another site's, and is never fetched
            address = "".join(f"<p>{escape(one.fileurl or '')}</p>" for one in module.contents)
            yield from _text(item, module.description + address) if has_text(module.description) else ()
        elif module.modname != "assign":
            name = item.name if module.modname == "label" else f"{item.name} (description)"
            yield from _text(replace(item, key=f"{item.key}/description", name=name), module.description)
        if module.modname == "page":
            yield from self._page(item, files, _PAGE)
        elif module.modname == "book":
            structure = next((one.content for one in module.contents if one.filename == "structure"), None)
            yield from self._chapters(item, _chapters_in(structure), files)
        elif module.modname == "folder":
            yield from (self._attachment(item, file) for file in files)
        elif module.modname == "resource" and files:
            # Students are given one file. The others are parts of it if it is a web page, and else often old copies.
            main = max(files, key=lambda file: file.sortorder or 0)
            yield self._file(replace(item, name=f"{item.name.rpartition('/')[0]}/{main.filename}"), main)
            others = withheld_if(not main.path.endswith((".html", ".htm")), "It is not the main file of its item.")
            yield from (self._attachment(item, file, others) for file in files if file is not main)

    def _chapters(self, book: SourceItem, chapters: Sequence[Chapter], files: Sequence[File]) -> Items:
        for chapter in chapters:
            hidden = withheld_if(chapter.hidden or not chapter.href, "The chapter, or the one above it, is hidden.")
            shown, number = replace(book, access=book.access & hidden), chapter.href.partition("/")[0]
            item = replace(
                shown,
                key=f"{book.key}/chapter/{number}",
                name=f"{book.name}/{name_from(chapter.title)}",
                title=f"{book.title}: {chapter.title}",
                url=f"{book.url}&chapterid={number}",
            )
            yield from self._page(item, [file for file in files if file.path.startswith(f"{number}/")], chapter.href)
            yield from self._chapters(shown, chapter.subitems, files)

    def _page(self, item: SourceItem, files: Sequence[File], path: str) -> Items:
        if text := next((file for file in files if file.path == path and not file.filesize), None):
            yield (page := self._file(replace(item, name=f"{item.name}.html"), text))
            stored = [file for file in files if file is not text and not (file.mimetype or "").startswith(_MEDIA)]
            yield from self._embedded(item, stored, self._links_of(page, text) if stored else [])

    def _links_of(self, page: SourceItem, text: File) -> list[str]:
        """Remembered, so that a page is downloaded for this only when it has changed."""
        version = f"{page.key} {page.stamp}"
        if (links := self._linked_before.get(version)) is None or not page.stamp:
            try:
                self._api.download(text, path := self._request.scratch / _PAGE)
            except SourceError as error:  # one broken page must not hold up what is being hidden elsewhere
                self._request.warn(f"{page.name} cannot be read, so its files are withheld. {error}")
                return []
            links = _links_in(path.read_text("utf-8", "replace"))
        self._linked[version] = links
        return links

    def _embedded(self, item: SourceItem, files: Sequence[File], links: Sequence[str]) -> Items:
        """Files that are stored with a text stay there when the teacher deletes the link to them."""
        for file in files:
            unlinked = withheld_if(file.filename not in links, "The text that it is stored with has no link to it.")
            yield self._attachment(replace(item, key=f"{item.key}/embedded"), file, unlinked)

    def _attachment(self, item: SourceItem, file: File, access: Access | None = None) -> SourceItem:
        own = replace(item, key=f"{item.key}/file/{file.path}", name=f"{item.name}/{file.path}", title="")
        return self._file(replace(own, access=item.access & (access or Access())), file)

    def _file(self, item: SourceItem, file: File) -> SourceItem:
        stamp = f"{file.path} {file.filesize} {file.timemodified.isoformat()}" if file.timemodified else ""
        content = functools.partial(self._api.download, file)
        return replace(item, content=content, stamp=stamp, issued_at=item.issued_at or file.timemodified)

    def _assignments(self) -> Items:
        courses = self._api.call(Assignments, "mod_assign_get_assignments", self._course).courses
        if not courses:  # the denial is only a warning
            raise SourceError("Moodle does not list the course's assignments. Enrol the token's account as a student.")
        for work in (one for course in courses for one in course.assignments if one.cmid in self._modules):
            item = replace(self._modules[work.cmid][1], issued_at=work.timemodified)
            yield from _text(item, (due_html(item.title, work.duedate) if work.duedate else "") + work.intro)
            yield from self._embedded(item, work.introfiles, _links_in(work.intro))
            only_then = withheld_if(work.submissionattachments, "It is shown only while a student is submitting.")
            yield from (self._attachment(item, file, only_then) for file in work.introattachments)

    def _announcements(self) -> Items:
        for forum in self._api.call(list[Forum], "mod_forum_get_forums_by_courses", self._course):
            if forum.type != "news" or forum.cmid not in self._modules:
                continue
            posts = self._api.call(Discussions, "mod_forum_get_forum_discussions", {"forumid": forum.id})
            for post in posts.discussions:
                access = self._modules[forum.cmid][1].access & Access((), post.timestart, post.timeend)
                item = SourceItem(
                    f"announcement/{post.discussion}",
                    f"announcements/{name_from(post.subject)}",
                    None,
                    title=post.subject,
                    url=f"{self._api.site}/mod/forum/discuss.php?d={post.discussion}",
                    issued_at=max(filter(None, (post.created, post.timestart)), default=None),
                    access=access & withheld_if(post.groupid not in _ALL_GROUPS, "It is for one group only."),
                )
                yield from _text(item, post.message)
                yield from self._embedded(item, post.messageinlinefiles, _links_in(post.message))
                yield from (self._attachment(item, file) for file in post.attachments)

    def _events(self) -> Items:
        arguments = {"events[courseids][0]": self._api.course_id, "options[userevents]": 0, "options[siteevents]": 0}
        listed = self._api.call(Events, "core_calendar_get_calendar_events", arguments)
        if any(denial.item == "course" for denial in listed.warnings):
            raise SourceError("Moodle does not list the course's events. Enrol the token's account as a student.")
        activities = {(module.modname, module.instance): item for module, item in self._modules.values()}
        for event in listed.events:
            if str(event.courseid) != self._api.course_id or event.groupid or not (event.visible and event.timestart):
                continue
            key, activity = f"event/{event.id}", activities.get((event.modulename or "", event.instance))
            if event.eventtype == "course":
                url = f"{self._api.site}/calendar/view.php?view=day&course={event.courseid}"
                url += f"&time={event.timestart.timestamp():.0f}"
                item = SourceItem(key, f"events/{name_from(event.name)}", None, "", event.name, url, event.timemodified)
                when = event_html(event.name, event.timestart, event.timestart + timedelta(seconds=event.timeduration))
                yield from _text(item, when + (event.description or ""))
            elif activity and event.eventtype in _DEADLINES and event.modulename != "assign":
                item = replace(activity, key=key, issued_at=event.timemodified)
                yield from _text(item, due_html(item.title, event.timestart))

    @property
    def _course(self) -> dict[str, str]:
        return {"courseids[0]": self._api.course_id}


def _blank(key: str, name: str, title: str, url: str, place: Place) -> SourceItem:
    """What an item's texts and files have in common. Its name has no suffix yet."""
    name, metadata = f"{place.folder}/{name_from(name)}", {"module": place.module}
    return SourceItem(key, name, None, title=title, url=url, metadata=metadata, access=place.access)


def _text(item: SourceItem, body: str) -> Items:
    if has_text(body):
        yield replace(item, name=f"{item.name}.html", content=page_of(item.title, body))


def _links_in(markup: str) -> list[str]:
    """The names of the files that a reader is led to."""
    addresses = (address for address, is_seen in addresses_in(markup) if is_seen)
    return [unquote(re.split("[?#]", address)[0].rpartition("/")[2]) for address in addresses]


def _chapters_in(structure: str | None) -> list[Chapter]:
    try:
        entries = json.loads(structure or "[]")
    except ValueError:
        entries = None
    return parsed(list[Chapter], entries, "The table of contents of a Moodle book")
