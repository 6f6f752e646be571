"""The `moodle` source."""

import re

from plugins.sources.moodle.api import COURSE_PATH, MoodleApi
from plugins.sources.moodle.listing import Listing
from plugins.sources.moodle.visibility import Visibility, check_is_student
from ragcore import InvalidInput, Source, SourceError, SourceItem, SourceRequest


class MoodleSource(Source):
    """A Moodle course's pages, books, files, assignments, announcements and events."""

    name = "moodle"
    label = "Moodle"
    address_help = "The address of the course's page, such as https://moodle.example.edu/course/view.php?id=123."
    token_help = (
        "The web service token of an account that is only a student of the course, and in no group. If the course has "
        "restrictions of the form “must not”, add a space and a teacher's token."
    )
    expires = True

    def checked_address(self, request: SourceRequest) -> str:
        pattern = r"([^?]+)/course/view\.php\?(?:.*&)?id=([0-9]+)(?:$|&)"
        if not (match := re.match(pattern, super().checked_address(request))):
            raise InvalidInput(f"That is not a Moodle course. Give t{self.address_help[1:]}")
        return f"{match[1]}{COURSE_PATH}{int(match[2])}"

    def items(self, request: SourceRequest) -> list[SourceItem]:
        if len(tokens := request.secret.split()) not in (1, 2):
            raise SourceError(f"Give t{self.token_help[1:]}", permanent=True)
        student, *teachers = (MoodleApi(request, token) for token in tokens)
        check_is_student(student, teachers)
        if not student.info.downloadfiles:
            raise SourceError(
                "The token's service cannot download files. Ask Moodle's administrator to allow that.", permanent=True
            )
        if not all(teacher.is_staff() for teacher in teachers):
            raise SourceError("The second token is not a teacher's. Give a teacher's, or leave it out.", permanent=True)
        visibility = Visibility(student.sections, teachers[0].sections if teachers else ())
        return list(Listing(request, student, visibility).items())
