"""Passes to the student page. The page carries its pass, so it works in a frame that gets no cookies."""

import base64
import json
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from enum import StrEnum

from cryptography.fernet import Fernet, InvalidToken
from django.conf import settings
from django.utils import timezone
from django.utils.crypto import salted_hmac
from django.utils.translation import gettext as _

from courses.access import Caller, User
from courses.models import ClassLink, Course
from courses.services.students import class_links
from courses.services.students.rate_limits import Meter
from ragcore import AskcourseError, InvalidInput

PATH = "ask"
LOCAL_ORIGIN = "http://127.0.0.1:8000"


class PassRefused(AskcourseError):
    """The pass is wrong or too old, or its course or class link is gone."""


class Holder(StrEnum):
    STUDENT = "student"
    STAFF = "staff"  # previewing: they see what students see, and are left out of metrics
    VISITOR = "visitor"  # anyone with the class link, or on the sample course


@dataclass(frozen=True)
class Pass:
    course: Course
    user: str
    holder: Holder = Holder.STUDENT
    class_link: int | None = None  # the one by which a visitor came; the pass ends with it

    @property
    def caller(self) -> Caller:
        return Caller(user=self.user, trial=self.holder is Holder.STAFF)

    @property
    def meter(self) -> Meter:
        return Meter(demo=self.holder is Holder.VISITOR and not self.class_link, class_link=self.class_link)

    def issue(self) -> tuple[str, datetime]:
        """A token and its expiry. It is encrypted as well as signed, since addresses end up in proxies' logs."""
        expiry = timezone.now().replace(microsecond=0) + timedelta(hours=settings.ASKCOURSE_LINK_HOURS)
        facts = json.dumps([self.course.pk, self.user, self.holder, int(expiry.timestamp()), self.class_link])
        return _cipher().encrypt(facts.encode()).decode().rstrip("="), expiry

    def link(self, origin: str = "") -> tuple[str, datetime]:
        token, expiry = self.issue()
        return f"{site_origin(origin)}/{PATH}/{token}/", expiry


def student_link(course: Course, user: str, origin: str = "") -> tuple[str, datetime]:
    """The address of one student's page, and when it expires."""
    if not user.strip():
        raise InvalidInput("A link needs the student's id, so that their questions and feedback stay their own.")
    return Pass(course, user).link(origin)


def class_address(link: ClassLink, origin: str = "") -> str:
    return f"{site_origin(origin)}/{class_links.PATH}/{link.secret}/"


def visitor_pass(course: Course, name: str, class_link: int | None = None) -> Pass:
    """`name` is random, and only the visitor's browser knows it."""
    return Pass(course, f"askcourse-visitor#{name}", Holder.VISITOR, class_link)


def preview_pass(course: Course, staff: User) -> Pass:
    return Pass(course, f"askcourse-staff#{staff.pk}", Holder.STAFF)


def open_pass(token: str) -> Pass:
    try:
        course_id, user, holder, expiry, *more = json.loads(_cipher().decrypt(token + "=" * (-len(token) % 4)))
    except (InvalidToken, ValueError):
        raise PassRefused(_("This link is not valid. Open the page again from your course.")) from None
    class_link = more[0] if more else None  # the passes of earlier releases name none
    if class_link and not class_links.open_link(pk=class_link):
        raise PassRefused(class_link_is_gone())
    if datetime.fromtimestamp(expiry, UTC) <= timezone.now():
        raise PassRefused(_("This link has expired. Open the page again from your course."))
    course = Course.objects.filter(pk=course_id).first()
    if course is None or (holder == Holder.VISITOR and not class_link and not is_open_to_anyone(course)):
        raise PassRefused(_("This course is no longer available."))
    return Pass(course, user, Holder(holder), class_link)


def class_link_is_gone() -> str:
    return _("This class link has ended or has been replaced. Ask your instructor for the current one.")


def is_open_to_anyone(course: Course) -> bool:
    return settings.ASKCOURSE_DEMO and course.is_sample


def site_origin(origin: str = "") -> str:
    """The site's public address if it has one, or else the one by which it was reached."""
    return settings.ASKCOURSE_URL or origin.rstrip("/") or LOCAL_ORIGIN


def _cipher() -> Fernet:
    return Fernet(base64.urlsafe_b64encode(salted_hmac("askcourse.pass", "key", algorithm="sha256").digest()))
