"""Moodle's JSON. Where a field that shows an item to be open is missing, the default closes the item."""

from typing import Annotated

from pydantic import AfterValidator, AwareDatetime, BeforeValidator

from plugins.sources.lms import Record, plain_text

Time = Annotated[AwareDatetime | None, BeforeValidator(lambda seconds: seconds or None)]  # Unix seconds; 0 is none
Name = Annotated[str, AfterValidator(plain_text)]  # Moodle gives names as HTML


class Function(Record):
    name: str


class SiteInfo(Record):
    userid: int
    userissiteadmin: bool = False
    downloadfiles: bool = True
    functions: list[Function] | None = None


class Denial(Record):
    item: str | int | None = None


class Groups(Record):
    groups: list[Record]


class Option(Record):
    name: str
    available: bool


class CourseOptions(Record):
    options: list[Option]


class AdministrationOptions(Record):
    courses: list[CourseOptions]


class File(Record):
    type: str = "file"  # or "url", or "content" for a book's structure
    filename: str | None = None
    filepath: str | None = None
    filesize: int = 0
    fileurl: str | None = None
    mimetype: str | None = None
    isexternalfile: bool = False
    content: str | None = None
    sortorder: int | None = None
    timemodified: Time = None

    @property
    def path(self) -> str:
        return f"{self.filepath or ''}{self.filename or ''}".lstrip("/")


class Chapter(Record):
    """A subchapter whose chapter is hidden stands in an entry with no title."""

    title: Name = ""
    href: str = ""
    hidden: bool = False
    subitems: list["Chapter"] = []


class Module(Record):
    id: int
    name: Name
    modname: str
    instance: int | None = None
    url: str = ""
    description: str = ""
    visible: bool = False
    visibleoncoursepage: bool = True
    uservisible: bool = True
    availabilityinfo: str | None = None
    availability: str | None = None  # sent to staff alone
    contents: list[File] = []


class Section(Record):
    id: int
    name: Name
    section: int = 0
    summary: str = ""
    visible: bool = False
    uservisible: bool = True
    hiddenbynumsections: bool = False
    availabilityinfo: str | None = None
    component: str | None = None
    itemid: int | None = None
    modules: list[Module]


class Assignment(Record):
    cmid: int
    duedate: Time = None
    timemodified: Time = None
    intro: str = ""  # left out until it is released
    introfiles: list[File] = []
    introattachments: list[File] = []
    submissionattachments: bool = False


class CourseAssignments(Record):
    assignments: list[Assignment]


class Assignments(Record):
    courses: list[CourseAssignments]


class Forum(Record):
    id: int
    cmid: int
    type: str


class Discussion(Record):
    discussion: int
    subject: Name
    message: str = ""
    groupid: int | None = None
    created: Time = None
    timestart: Time = None
    timeend: Time = None
    messageinlinefiles: list[File] = []
    attachments: list[File] = []


class Discussions(Record):
    discussions: list[Discussion]


class Event(Record):
    id: int
    name: Name
    description: str | None = None
    eventtype: str
    courseid: int | None = None
    groupid: int | None = None
    modulename: str | None = None
    instance: int | None = None
    timestart: Time = None
    timeduration: int = 0
    visible: bool = False
    timemodified: Time = None


class Events(Record):
    events: list[Event]
    warnings: list[Denial] = []
