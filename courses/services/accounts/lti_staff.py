"""Staff who come from an LMS: which account is theirs, and which course their LMS course leads to."""

import itertools
import secrets

import regex
from django.contrib.admin.models import LogEntry
from django.contrib.auth.hashers import UNUSABLE_PASSWORD_PREFIX
from django.contrib.auth.models import User
from django.db import transaction
from django.utils import timezone

from courses import access
from courses.models import Course, LtiAccount, LtiCourseLink, LtiPlatform, Membership
from courses.models.course import fold_code
from courses.services.accounts.lti import Launch, LaunchRefused, linked_course
from ragcore import InvalidInput

Role = Membership.Role


def user_of(launch: Launch) -> User | None:
    user = User.objects.filter(pk__in=LtiAccount.objects.filter(**launch.identity).values("user")).first()
    if user and not (user.is_active and user.is_staff):
        raise LaunchRefused("Your askcourse account has been switched off. Ask your administrator.")
    return user


def needs_password(user: User) -> bool:
    """An LMS's administrators can act as any of its users, which must not make them operators here."""
    return user.is_superuser and user.has_usable_password()


def is_replaceable(user: User) -> bool:
    """Whether a launch made this account, and it has become nothing more."""
    return not (user.has_usable_password() or user.is_superuser)


def known_course(launch: Launch) -> Course | None:
    return linked_course(launch) or _course_with_same_code(launch)


def may_choose_course(launch: Launch) -> bool:
    """While there is none; and while it is empty, since it may have been made in place of one that was prepared."""
    if (course := known_course(launch)) is None:
        return True
    only_assists = course.memberships.filter(user=user_of(launch), role=Role.ASSISTANT).exists()
    return launch.staff_role == Role.INSTRUCTOR and not only_assists and not course.materials.exists()


@transaction.atomic
def admit(launch: Launch) -> tuple[Course, User] | None:
    """None if they must first choose a course, or say whether one of its accounts is theirs."""
    _lock(launch)
    user, course = user_of(launch), known_course(launch)
    if course is None or (user is None and _has_staff_unknown_to_the_lms(course, launch)):
        return None
    return _join(launch, course)


@transaction.atomic
def admit_as_new(launch: Launch) -> tuple[Course, User]:
    """For someone who has nothing here to take up."""
    _lock(launch)
    course = known_course(launch)
    if course is None and launch.staff_role != Role.INSTRUCTOR:
        raise InvalidInput("Only an instructor can start the course.")
    return _join(launch, course or _new_course(launch))


@transaction.atomic
def admit_to(launch: Launch, course: Course) -> tuple[Course, User]:
    """Leads the LMS course to one that its teacher instructs here."""
    _lock(launch)
    if not ((user := user_of(launch)) and access.instructs(user, course)):
        raise InvalidInput("Choose one of the courses of which you are an instructor.")
    if not may_choose_course(launch) and linked_course(launch) != course:
        raise InvalidInput("A colleague has linked this course meanwhile.")
    LtiCourseLink.objects.filter(**launch.context).update(course=course)
    return _join(launch, course)


@transaction.atomic
def take_up_account(launch: Launch, user: User) -> None:
    """For someone who has given this account's password. One that an earlier launch made is merged into it."""
    _lock(launch)
    earlier = user_of(launch)
    if earlier is None:
        LtiAccount.objects.create(**launch.identity, user=user)
    elif earlier != user:
        if not is_replaceable(earlier):
            raise InvalidInput(f"Your LMS knows you as {earlier.username}. An operator can undo that.")
        instructed = earlier.memberships.filter(role=Role.INSTRUCTOR).values("course")
        user.memberships.filter(course__in=instructed, role=Role.ASSISTANT).delete()  # the higher role is kept
        earlier.memberships.exclude(course__in=user.memberships.values("course")).update(user=user)
        earlier.lti_accounts.update(user=user)
        LogEntry.objects.filter(user=earlier).update(user=user)
        earlier.delete()


def _lock(launch: Launch) -> None:
    """Two first launches at once make one course, and one account."""
    LtiPlatform.objects.select_for_update().get(pk=launch.platform.pk)


def _has_staff_unknown_to_the_lms(course: Course, launch: Launch) -> bool:
    staff = User.objects.filter(memberships__course=course, is_active=True)
    with_password = staff.exclude(password__startswith=UNUSABLE_PASSWORD_PREFIX)
    return with_password.exclude(lti_account__issuer=launch.platform.issuer).exists()


def _join(launch: Launch, course: Course) -> tuple[Course, User]:
    user = user_of(launch) or _new_user(launch)
    if launch.name and (is_replaceable(user) or not user.get_full_name()):
        user.first_name, user.last_name = launch.name[:150], ""
        user.save(update_fields=["first_name", "last_name"])
    title = (launch.title or launch.label)[:300]
    LtiCourseLink.objects.get_or_create(**launch.context, defaults={"title": title, "course": course})
    role = {"role": launch.staff_role}
    course.memberships.get_or_create(user=user, defaults={**role, "from_lms": True})
    course.memberships.filter(user=user, from_lms=True, role_is_fixed=False).update(**role)
    return course, user


def _new_user(launch: Launch) -> User:
    # It has no password. With no last login either, it would pass for an open invitation that a colleague may renew.
    user = User.objects.create_user(f"lti-{secrets.token_hex(6)}", is_staff=True, last_login=timezone.now())
    LtiAccount.objects.create(**launch.identity, user=user)
    return user


def _course_with_same_code(launch: Launch) -> Course | None:
    if not launch.platform.link_by_code:
        return None
    return Course.objects.filter(folded_code=fold_code(launch.label), lti_links=None, is_sample=False).first()


def _new_course(launch: Launch) -> Course:
    wanted = regex.sub(r"^[^\p{L}\p{N}]+", "", regex.sub(r"[/\\]", "-", launch.label or launch.title))
    wanted = wanted[:90].strip() or "course"
    codes = itertools.chain([wanted], (f"{wanted}-{number}" for number in itertools.count(2)))
    code = next(code for code in codes if not Course.objects.filter(folded_code=fold_code(code)).exists())
    return Course.objects.create(code=code, title=launch.title[:300])
