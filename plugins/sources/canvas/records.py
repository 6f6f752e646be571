"""Canvas's JSON. Where a field that shows an item to be open is missing, the default closes the item."""

from datetime import date
from typing import Any

from pydantic import AwareDatetime, Field

from plugins.sources.lms import Record


class Enrollment(Record):
    type: str


class Period(Record):
    start_at: AwareDatetime | None = None
    end_at: AwareDatetime | None = None


class Term(Period):
    overrides: dict[str, Period] = {}  # by the type of enrolment


class Section(Period):
    id: int
    restrict_enrollments_to_section_dates: bool | None = None
    total_students: int | None = None


class Settings(Record):
    restrict_student_future_view: bool | None = True
    restrict_student_past_view: bool | None = True


class Course(Period):
    root_account_id: int
    enrollment_term_id: int
    workflow_state: str = ""
    default_view: str | None = None
    syllabus_body: str | None = None
    restrict_enrollments_to_course_dates: bool | None = None
    enrollments: list[Enrollment] | None = None


class Tab(Record):
    id: str
    hidden: bool = False


class Dated(Record):
    due_at: AwareDatetime | None = None
    unlock_at: AwareDatetime | None = None
    lock_at: AwareDatetime | None = None


class Override(Dated):
    """A date that is absent is inherited, and one that is null is cleared."""

    course_id: int | None = None  # "everyone else"
    student_ids: list[int] | None = None
    unassign_item: bool | None = None


class DateDetails(Dated):
    visible_to_everyone: bool | None = None
    only_visible_to_overrides: bool | None = None
    overrides: list[Override]


class ModuleItem(Record):
    id: int
    type: str
    title: str = ""
    published: bool = False
    content_id: int | None = None
    publish_at: AwareDatetime | None = None
    page_url: str = ""
    external_url: str | None = None
    completion_requirement: Record | None = None


class Module(Record):
    id: int
    name: str
    published: bool = False
    unlock_at: AwareDatetime | None = None
    prerequisite_module_ids: list[int] = []
    require_sequential_progress: bool | None = None
    items: list[ModuleItem] | None = None  # left out of a large module


class Blocks(Record):
    blocks: Any = None


class Page(Record):
    id: int = Field(alias="page_id")
    url: str  # its name in addresses, which follows the title
    title: str
    html_url: str = ""
    published: bool = False
    publish_at: AwareDatetime | None = None
    front_page: bool = False
    locked_for_user: bool = False
    updated_at: AwareDatetime | None = None
    body: str | None = None
    block_editor_attributes: Blocks | None = None
    block_editor_data: Any = None
    assignment: Any = None


class Reference(Record):
    id: int


class Assignment(Dated):
    id: int
    name: str
    description: str | None = None
    html_url: str = ""
    published: bool = False
    has_overrides: bool = True
    visible_to_everyone: bool = False
    submission_types: list[str] = []
    is_quiz_lti_assignment: bool = False
    in_paced_course: bool = False  # each student then has their own due date
    quiz_id: int | None = None
    discussion_topic: Reference | None = None
    updated_at: AwareDatetime | None = None


class Lockable(Dated):
    id: int
    locked: bool | None = None  # unpublished
    hidden: bool | None = None  # available only with a link


class Folder(Lockable):
    name: str
    parent_folder_id: int | None = None


class File(Lockable):
    display_name: str
    folder_id: int | None = None
    url: str = Field("", repr=False)  # its verifier grants access
    size: int | None = None
    content_type: str = Field("", alias="content-type")
    locked_for_user: bool = False
    modified_at: AwareDatetime | None = None
    updated_at: AwareDatetime | None = None


class Announcement(Record):
    id: int
    title: str
    message: str | None = None
    html_url: str = ""
    posted_at: AwareDatetime | None = None
    delayed_post_at: AwareDatetime | None = None
    lock_at: AwareDatetime | None = None
    is_section_specific: bool | None = True
    attachments: list[Reference] = []


class Event(Record):
    id: int
    title: str | None = None
    description: str | None = None
    html_url: str = ""
    context_code: str = ""
    workflow_state: str = "active"
    hidden: bool = False  # each section has its own time
    appointment_group_id: int | None = None
    start_at: AwareDatetime | None = None
    end_at: AwareDatetime | None = None
    all_day: bool | None = None
    all_day_date: date | None = None
    location_name: str | None = None
    updated_at: AwareDatetime | None = None


class Tokens(Record):
    access_token: str = Field(repr=False)
    refresh_token: str = Field("", repr=False)
