"""The sections of a Moodle backup, each with what it inherits from those above it."""

from dataclasses import dataclass

from ragcore.ingest.archives.access import OPEN, Access, withheld
from ragcore.ingest.archives.collector import Collector, Place
from ragcore.ingest.archives.lms.markup import Element, read_xml, text_of, title_of
from ragcore.ingest.archives.lms.moodle_access import access_of
from ragcore.ingest.archives.members import Members
from ragcore.ingest.archives.names import name_from_title, safe_path, week_in

UNKNOWN_SECTION = withheld("Its section cannot be read, so it may be hidden.")


@dataclass
class Section:
    element: Element
    title: str
    week: int | None
    access: Access
    parent: "Section | None" = None

    def place_in(self, course: Place) -> Place:
        line = [self]
        while (parent := line[-1].parent) and not any(parent is seen for seen in line):
            line.append(parent)
        for section in reversed(line):
            course = course.inside(access=section.access, week=section.week)
        # Named by the outermost and innermost titles only, which keeps the names in deep outlines short.
        for section in [line[-1], self] if len(line) > 1 else line:
            course = course.inside(name_from_title(section.title))
        return course.inside(module=line[-1].title)


def read_sections(backup: Element, members: Members, place: Place, collector: Collector) -> dict[str, Section]:
    """By identifier. One that cannot be read is reported and left out."""
    weekly = text_of(backup, "information/original_course_format") == "weeks"
    last_shown = ""
    if "course/course.xml" in members:
        with collector.attempt(place, "course/course.xml"):
            course = read_xml(members, "course/course.xml")
            weekly, last_shown = weekly or text_of(course, "format") == "weeks", text_of(course, "numsections")
    sections = {}
    for listing in backup.iterfind("information/contents/sections/section"):
        with collector.attempt(place, name_from_title(title_of(listing))):
            element = read_xml(members, safe_path(f"{text_of(listing, 'directory')}/section.xml"))
            sections[text_of(listing, "sectionid")] = _section(element, weekly, _number(last_shown))
    _link_flexible_sections(sections)
    _link_subsections(backup, members, sections, place, collector)
    return sections


def _number(text: str) -> int | None:
    return int(text) if text.isdecimal() and len(text) < 10 else None


def _section(element: Element, weekly: bool, last_shown: int | None) -> Section:
    number = _number(text_of(element, "number")) or 0
    is_subsection = bool(text_of(element, "component"))
    default_title = f"{'Week' if weekly else 'Section'} {number}" if number else "General"
    title = title_of(element, "name") or ("Subsection" if is_subsection else default_title)
    access = access_of(element, f'The section "{title}"')
    if last_shown and number > last_shown and not is_subsection:
        access &= withheld(f'The section "{title}" lies beyond the last section that the course shows.')
    week = week_in(title)
    if week is None and weekly and number and not is_subsection:
        week = number
    return Section(element, title, week, access)


def _link_flexible_sections(sections: dict[str, Section]) -> None:
    """The "flexible sections" course format nests sections by giving the parent's number."""
    by_number = {text_of(section.element, "number"): section for section in sections.values()}
    for section in sections.values():
        for option in section.element.iterfind("course_format_options"):
            if text_of(option, "name") == "parent" and (number := text_of(option, "value")) not in ("", "0"):
                section.parent = by_number.get(number)
                section.access &= OPEN if section.parent else UNKNOWN_SECTION


def _link_subsections(
    backup: Element, members: Members, sections: dict[str, Section], place: Place, collector: Collector
) -> None:
    """Since Moodle 4.5 a section may belong to a "subsection" activity, which stands in another section."""
    holders = {}
    for listing in backup.iterfind("information/contents/activities/activity"):
        if text_of(listing, "modulename") == "subsection":
            with collector.attempt(place, name_from_title(title_of(listing))):
                folder = safe_path(text_of(listing, "directory"))
                access = access_of(read_xml(members, f"{folder}/module.xml"), f'The section "{title_of(listing)}"')
                instance = read_xml(members, f"{folder}/subsection.xml").get("id")
                holders[instance] = (sections.get(text_of(listing, "sectionid")), access)
    for section in sections.values():
        if text_of(section.element, "component"):
            section.parent, access = holders.get(text_of(section.element, "itemid"), (None, OPEN))
            section.access &= access if section.parent else UNKNOWN_SECTION
