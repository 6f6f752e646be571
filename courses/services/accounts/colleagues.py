"""Adding, naming and removing a course's staff, with no mail server."""

from datetime import datetime

from django.contrib.auth.models import User
from django.contrib.auth.tokens import PasswordResetTokenGenerator
from django.db import transaction
from django.urls import reverse
from django.utils.http import urlsafe_base64_encode

from courses import access
from courses.models import Course, Membership
from courses.services.students.links import site_origin
from ragcore import InvalidInput


def add_colleague(course: Course, username: str, role: str, *, has_account: bool) -> Membership:
    """`has_account` must be true to the facts, so that a stranger of the same name is never let in by mistake."""
    with transaction.atomic():
        named = User.objects.filter(username__iexact=username)
        user = named.filter(username=username).first() or named.first()
        if user and course.memberships.filter(user=user).exists():
            raise InvalidInput(f"{user.username} is already on the staff of {course.code}.")
        if user and not has_account:
            raise InvalidInput("This name is taken. If the account is your colleague's, tick the box below.")
        if has_account and not (user and user.is_active and user.is_staff):
            raise InvalidInput("No account of this name can sign in here. Check the spelling, or clear the box below.")
        user = user or User.objects.create_user(username, is_staff=True)
        return Membership.objects.create(course=course, user=user, role=role)


def comes_by_lms_alone(user: User) -> bool:
    """Then its username was made up, and means nothing to anyone."""
    return not user.has_usable_password() and user.lti_accounts.exists()


def name_of(user: User) -> str:
    if comes_by_lms_alone(user):
        return user.get_full_name() or f"Unnamed LMS colleague {user.pk}"
    return user.username


def rename(user: User, name: str) -> None:
    user.first_name, user.last_name = name, ""
    user.save(update_fields=["first_name", "last_name"])


def is_invited(user: User) -> bool:
    return user.last_login is None and not user.has_usable_password()


def may_issue_link(issuer: access.User, user: User) -> bool:
    """Whoever holds a link can take the account, so it must give no course that the issuer does not run."""
    if access.is_operator(issuer):
        return True
    others = user.memberships.exclude(course__in=access.instructed_courses(issuer))
    return is_invited(user) and not user.is_superuser and not others.exists()


def end_invitation(user: User) -> None:
    if not user.has_usable_password():
        user.set_unusable_password()  # a new random value, and links depend on it
        user.save(update_fields=["password"])


def password_link(user: User, origin: str, issued_at: datetime) -> str:
    """It works once, and is the same for the same moment."""

    class Tokens(PasswordResetTokenGenerator):
        def _now(self) -> datetime:
            return datetime.fromtimestamp(issued_at.timestamp())  # noqa: DTZ006 (Django's own is local time)

    address = reverse("welcome", args=[urlsafe_base64_encode(b"%d" % user.pk), Tokens().make_token(user)])
    return site_origin(origin) + address


def change_role(membership: Membership, role: str) -> None:
    with transaction.atomic():
        if role != Membership.Role.INSTRUCTOR:
            _keep_an_instructor(membership)
        Membership.objects.filter(pk=membership.pk).update(role=role, role_is_fixed=True)


def _keep_an_instructor(leaving: Membership) -> None:
    instructors = leaving.course.memberships.select_for_update().filter(role=Membership.Role.INSTRUCTOR)
    if list(instructors.order_by("pk")) == [leaving]:
        raise InvalidInput("A course keeps at least one instructor. Add another first.")


def remove_colleague(membership: Membership) -> None:
    user = membership.user
    with transaction.atomic():
        _keep_an_instructor(membership)
        membership.delete()
        if is_invited(user) and not user.is_superuser and not user.memberships.exists():
            user.delete()  # and its link with it
