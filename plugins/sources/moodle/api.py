"""Calls to one Moodle course's web services, whose errors arrive with the status 200."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any, TypeVar

from plugins.sources.lms import parsed
from plugins.sources.moodle.records import AdministrationOptions, File, Section, SiteInfo
from ragcore import SourceError, SourceRequest

T = TypeVar("T")
COURSE_PATH = "/course/view.php?id="
_OPTIONS = "core_course_get_user_administration_options"
_STAFF_OPTIONS = {"update", "reports", "backup"}  # a non-editing teacher has the reports
_SHUT_OUT = (
    "The token's account cannot open the course, so its materials are withheld. Check that the course is shown, that "
    "the account is enrolled as a student, and that signing in as it asks for no policy, profile or new password."
)
_OFF = "Moodle refuses web service requests. Ask its administrator to turn them on, with REST."
_REMEDIES = {
    "invalidtoken": "Moodle does not accept the token, which may have expired. Give a new one.",
    "accessexception": "The token has expired, or its service may not call {function}. Give a new one.",
    "enablewsdescription": _OFF,
    "invalidrecord": "Moodle has no such course. Check the address.",
}
_ERROR_CODE = re.compile(rb'\s*\{.*"errorcode"\s*:\s*"(\w{1,60})"', re.DOTALL)


class MoodleApi:
    def __init__(self, request: SourceRequest, token: str) -> None:
        self._web, self._token = request.web, token
        self.site, _, self.course_id = request.address.partition(COURSE_PATH)
        self.info = self.call(SiteInfo, "core_webservice_get_site_info", {})
        self.sections = self.call(list[Section], "core_course_get_contents", {"courseid": self.course_id})
        if not self.sections:  # every course has one
            raise SourceError(_SHUT_OUT, permanent=True, withholds=True)

    def call(self, shape: type[T], function: str, arguments: Mapping[str, Any]) -> T:
        # Filters are on, as for a student's browser: some take out what is for teachers only.
        form = {"wsfunction": function, "moodlewsrestformat": "json", "moodlewssettingfilter": "1", **arguments}
        url = f"{self.site}/webservice/rest/server.php"
        response = self._web.request("POST", url, data=form | {"wstoken": self._token})
        if response.status == 403:
            raise SourceError(_OFF, permanent=True)
        data = response.check().json()
        if isinstance(data, dict) and ("exception" in data or "errorcode" in data):
            raise _error(str(data.get("errorcode")), function)
        return parsed(shape, data, f"Moodle's answer to {function}")

    def is_staff(self) -> bool:
        """By its rights where the service tells them, and by what Moodle shows to staff alone."""
        modules = [module for section in self.sections for module in section.modules]
        if self.info.userissiteadmin or any("availability" in module.model_fields_set for module in modules):
            return True
        if any(one.uservisible and not one.visible and "visible" in one.model_fields_set for one in modules):
            return True
        if _OPTIONS not in (function.name for function in self.info.functions or ()):
            return False
        courses = self.call(AdministrationOptions, _OPTIONS, {"courseids[0]": self.course_id}).courses
        return any(option.available and option.name in _STAFF_OPTIONS for one in courses for option in one.options)

    def download(self, file: File, to: Path) -> None:
        """A page or chapter has no size to check, so it may not come from elsewhere, as a sign-in page does."""
        is_stored = bool(file.filesize)
        token = {"token": self._token}
        response = self._web.request("GET", file.fileurl or "", secret_params=token, to=to, follow_redirects=is_stored)
        if response.check() and is_stored and to.stat().st_size == file.filesize:
            return
        if code := _ERROR_CODE.match(response.content):
            raise _error(code[1].decode(), "downloads")
        is_page = response.headers.get("content-type", "").startswith("text/html")
        if is_stored and (is_page or not file.isexternalfile):  # a linked file's size may be out of date
            raise SourceError("Moodle sent something else than the file, such as a sign-in page.")


def _error(code: str, function: str) -> SourceError:
    """Without Moodle's own message, which with debugging on quotes the request."""
    if code in _REMEDIES:
        return SourceError(_REMEDIES[code].format(function=function), permanent=True)
    if code == "errorcoursecontextnotvalid":  # all that a student is told of a course that its teacher has hidden
        return SourceError(_SHUT_OUT, permanent=True, withholds=True)
    if code == "sitemaintenance":
        return SourceError("Moodle is down for maintenance.")
    return SourceError(f"Moodle answered {function} with the error “{code[:60]}”.")
