"""Takes what teachers wrote or uploaded out of a Moodle backup. Only known places are read, so no student's work is."""

import html
import re
from collections import defaultdict
from contextlib import suppress
from dataclasses import replace
from unicodedata import normalize
from urllib.parse import unquote

from ragcore.errors import ParseError
from ragcore.ingest.archives.access import OPEN, withheld
from ragcore.ingest.archives.collector import DISCUSSION, LINK, NO_TEXT, QUIZ, Collector, Place
from ragcore.ingest.archives.lms.markup import Element, has_text, plain_to_html, read_xml, text_of, title_of
from ragcore.ingest.archives.lms.moodle_access import access_of, role_access
from ragcore.ingest.archives.lms.moodle_coursework import (
    DUE_FIELDS,
    announcements,
    description_access,
    due_date,
    time_of,
)
from ragcore.ingest.archives.lms.moodle_sections import UNKNOWN_SECTION, read_sections
from ragcore.ingest.archives.members import Members
from ragcore.ingest.archives.names import name_from_title, safe_path

_MANIFEST = "moodle_backup.xml"
_TAKEN = ("assign", "book", "folder", "label", "page", "resource", "url")
_NEVER_TAKEN = {"quiz": QUIZ, "qbank": QUIZ, "lesson": QUIZ, "forum": DISCUSSION, "hsuforum": DISCUSSION, "lti": LINK}
_AUTO_FORMAT, _PLAIN_FORMAT, _MARKDOWN_FORMAT = "0", "2", "4"
_UNLINKED = withheld("The text that it is stored with has no link to it.")
_NOT_MAIN = withheld("It is not the main file of its item, so students are not shown it.")
_NO_POSTS = "The backup holds no announcements. Moodle includes them only with “Include enrolled users”."
_AREAS_BY_ITEM = ("section", "chapter", "post", "attachment")
_PRINTS_INTRO = re.compile(r'"printintro";(?:[ib]:1|s:1:"1")')


def collect_moodle(members: Members, place: Place, collector: Collector) -> None:
    if _MANIFEST not in members:
        raise ParseError(f"The backup has no {_MANIFEST}, so what it hides is unknown. Back the course up again.")
    backup = read_xml(members, _MANIFEST)
    lms_id = "".join(text_of(backup, f"information/original_{name}") for name in ("site_identifier_hash", "course_id"))
    place = place.in_export(lms_id, title_of(backup, "information/original_course_fullname"))
    _Backup(members, place, collector).collect(backup)
    if text_of(backup, "information/details/detail/type") not in ("activity", "section"):
        collector.note_whole_course(place)


class _Backup:
    def __init__(self, members: Members, place: Place, collector: Collector) -> None:
        self._members = members
        self._course = place
        self._collector = collector
        # By component, file area and owner. Each list is removed when it is taken.
        self._files: dict[tuple[str, str, str], list[Element]] = defaultdict(list)

    def collect(self, backup: Element) -> None:
        self._index_files()
        if "course/course.xml" in self._members:
            with suppress(ParseError):  # reading the sections reports it
                course = read_xml(self._members, "course/course.xml")
                self._add_text(self._course, "Course summary", title_of(course, "fullname"), course, "summary")
        places = {}
        for identifier, section in read_sections(backup, self._members, self._course, self._collector).items():
            places[identifier] = place = section.place_in(self._course).in_item(f"section_{identifier}")
            self._add_text(place, "Summary", section.title, section.element, "summary")
            self._add_files(place, "course", "section", identifier, text_of(section.element, "summary"))
        # The backup of a single activity has no sections.
        has_sections = backup.find("information/contents/sections/section") is not None
        unplaced = self._course.inside(access=UNKNOWN_SECTION if has_sections else OPEN)
        for listing in backup.iterfind("information/contents/activities/activity"):
            place = places.get(text_of(listing, "sectionid"), unplaced)
            kind, name = text_of(listing, "modulename"), name_from_title(title_of(listing))
            if kind in _TAKEN or kind in DUE_FIELDS:
                with self._collector.attempt(place, name):
                    self._add_activity(place, kind, safe_path(text_of(listing, "directory")))
            elif kind != "subsection":
                reason = _NEVER_TAKEN.get(kind, f"A kind of activity ({kind}) that is not imported.")
                self._collector.skip(place, name, reason)
        self._report_the_rest()

    def _index_files(self) -> None:
        with self._collector.attempt(self._course, "files.xml"):
            for file in read_xml(self._members, "files.xml").iterfind("file") if "files.xml" in self._members else ():
                if text_of(file, "filename") != ".":  # a folder
                    area = text_of(file, "filearea")
                    owner = text_of(file, "itemid" if area in _AREAS_BY_ITEM else "contextid")
                    self._files[text_of(file, "component"), area, owner].append(file)

    def _report_the_rest(self) -> None:
        # Counted and not named, since the name of a submission often holds a student's.
        if others := sum(map(len, self._files.values())):
            reason = f"Files outside the imported items, such as submissions and quiz pictures ({others:,} in all)."
            self._collector.skip(self._course, "files", reason)
        if "questions.xml" in self._members:
            self._collector.skip(self._course, "questions.xml", QUIZ)
        if "users.xml" in self._members:
            self._collector.skip(self._course, "users.xml", "Students' data is never imported.")

    def _add_activity(self, place: Place, kind: str, folder: str) -> None:
        module = read_xml(self._members, f"{folder}/module.xml")
        root = read_xml(self._members, f"{folder}/{kind}.xml")
        activity, context = root.find(kind), root.get("contextid", "")
        if activity is None:
            raise ParseError(f"{folder}/{kind}.xml describes no {kind}. Back the course up again.")
        place = place.inside(access=access_of(module, "It")).in_item(folder)
        if f"{folder}/roles.xml" in self._members:
            place = place.inside(access=role_access(read_xml(self._members, f"{folder}/roles.xml")))
        if kind == "assign":
            place = place.inside(access=description_access(activity))
        if kind in _TAKEN:
            self._add_content(place, kind, module, activity, context)
        elif kind == "forum" and text_of(activity, "type") == "news":
            self._add_announcements(place, activity)
        else:
            title = title_of(activity, "name")
            self._collector.skip(place, name_from_title(title), _NEVER_TAKEN[kind])
            if due := due_date(activity):
                self._collector.add_page(_dated(place, activity), f"{name_from_title(title)}.html", title, due)

    def _add_announcements(self, forum: Place, activity: Element) -> None:
        posts = list(announcements(activity))
        if not posts:
            self._collector.skip(forum, name_from_title(title_of(activity, "name")), _NO_POSTS)
        # Whatever the forum is called, this folder marks them as news.
        forum = replace(forum, folder=self._course.folder).inside("announcements")
        for post, access, posted in posts:
            title, identifier = title_of(post, "subject"), post.get("id", "")
            name = name_from_title(title)
            place = replace(forum.inside(access=access).in_item(f"post_{identifier}"), issued_at=posted)
            self._add_text(place, name, title, post, "message")
            self._add_files(place.inside(name), "mod_forum", "post", identifier, text_of(post, "message"))
            self._add_files(place.inside(name), "mod_forum", "attachment", identifier)

    def _add_content(self, place: Place, kind: str, module: Element, activity: Element, context: str) -> None:
        title = title_of(activity, "name")
        name = name_from_title(title)
        inside = place.inside(name)

        shows_intro = kind not in ("page", "resource", "url") or _shows_description(module, activity)
        described = False
        if shows_intro:
            address = text_of(activity, "externalurl")
            intro_name = f"{name} (description)" if kind in ("page", "resource") else name
            described = self._add_text(place, intro_name, title, activity, "intro", address)
            self._add_files(inside, f"mod_{kind}", "intro", context, text_of(activity, "intro"))

        if kind == "page":
            described |= self._add_text(place, name, title, activity, "content")
            self._add_files(inside, "mod_page", "content", context, text_of(activity, "content"))
        elif kind == "book":
            described |= self._add_chapters(inside, title, activity)
        elif kind == "resource":
            self._add_resource(place, title, context)
            described = True
        elif kind == "folder":
            described |= self._add_files(inside, "mod_folder", "content", context)
        elif kind == "assign":
            if text_of(activity, "submissionattachments") == "1":
                inside = inside.inside(access=withheld("It is shown only while a student is submitting."))
            described |= self._add_files(inside, "mod_assign", "introattachment", context)
        if not described:
            self._collector.skip(place, name, LINK if kind == "url" else NO_TEXT)

    def _add_resource(self, place: Place, title: str, context: str) -> None:
        """Students are given one file. The others are parts of it if it is a web page, and else often old copies."""
        files = self._files.pop(("mod_resource", "content", context), [])
        if not files:
            raise ParseError("The backup does not contain its file. Back the course up again, with files included.")
        main = max(files, key=lambda file: text_of(file, "sortorder").zfill(10))
        is_site = _name_of(main).lower().endswith((".html", ".htm"))
        if is_site and len(files) > 1:
            place = place.inside(name_from_title(title))
        self._add_file(place, main, title)
        for file in files:
            if file is not main:
                self._add_file(place if is_site else place.inside(name_from_title(title), _NOT_MAIN), file)

    def _add_chapters(self, book: Place, book_title: str, activity: Element) -> bool:
        chapters = activity.findall("chapters/chapter")
        chapters.sort(key=lambda chapter: text_of(chapter, "pagenum").zfill(10))
        above = book
        for chapter in chapters:
            title = title_of(chapter)
            hidden = withheld(f'The chapter "{title}" is hidden.') if text_of(chapter, "hidden") == "1" else OPEN
            name = name_from_title(title)
            if text_of(chapter, "subchapter") == "1":
                place = above.inside(access=hidden)
            else:
                place, above = book.inside(access=hidden), book.inside(name, hidden)
            self._add_text(place, name, f"{book_title}: {title}", chapter, "content")
            self._add_files(
                place.inside(name), "mod_book", "chapter", chapter.get("id", ""), text_of(chapter, "content")
            )
        return bool(chapters)

    def _add_text(self, place: Place, name: str, title: str, element: Element, field: str, address: str = "") -> bool:
        text, text_format = text_of(element, field), text_of(element, f"{field}format")
        if text_format == _PLAIN_FORMAT:
            text = plain_to_html(text)
        elif text_format == _AUTO_FORMAT:
            text = text.replace("\n", "<br>")
        due = due_date(element)
        if not has_text(due + text):
            return False
        place = _dated(place, element)
        if due and text_format == _MARKDOWN_FORMAT:
            self._collector.add_page(place, f"{name} (due date).html", title, due)
        if text_format == _MARKDOWN_FORMAT:
            self._collector.add_text(place, f"{name}.md", title, f"{text}\n\n{address}".strip() + "\n")
        else:
            link = f"\n<p>{html.escape(address)}</p>" if address else ""
            self._collector.add_page(place, f"{name}.html", title, due + text + link)
        return True

    def _add_files(self, place: Place, component: str, area: str, owner: str, text: str | None = None) -> bool:
        """Files that are stored with a text stay there when the teacher deletes the link to them."""
        files = self._files.pop((component, area, owner), [])
        links = None if text is None else normalize("NFC", unquote(html.unescape(text)))
        for file in files:
            is_shown = links is None or f"@@PLUGINFILE@@/{_name_of(file)}" in links
            self._add_file(place.inside(access=OPEN if is_shown else _UNLINKED), file)
        return bool(files)

    def _add_file(self, place: Place, file: Element, title: str = "") -> None:
        checksum, place = text_of(file, "contenthash"), _dated(place, file)
        self._collector.add_member(place, _name_of(file), self._members, f"files/{checksum[:2]}/{checksum}", title)


def _dated(place: Place, element: Element) -> Place:
    return replace(place, issued_at=place.issued_at or time_of(element, "timemodified"))


def _name_of(file: Element) -> str:
    return safe_path(f"{text_of(file, 'filepath')}/{text_of(file, 'filename')}") or "Untitled"


def _shows_description(module: Element, activity: Element) -> bool:
    return text_of(module, "showdescription") == "1" or bool(_PRINTS_INTRO.search(text_of(activity, "displayoptions")))
