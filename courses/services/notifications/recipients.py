"""Who gets a course's emails, and at which address."""

from django.conf import settings
from django.contrib.auth.models import User
from django.core.exceptions import ValidationError
from django.core.validators import validate_email
from django.db import transaction

from courses.models import Course, Notification


def mail_is_on() -> bool:
    return bool(settings.EMAIL_HOST)


def address_of(user: User) -> str:
    """Empty if there is none. Most staff have their address as their username."""
    address = user.email or user.username
    try:
        validate_email(address)
    except ValidationError:
        return ""
    return address


def reachable(course: Course) -> list[User]:
    """Its staff who have an address; or, so that no alert goes unheard, the operators who do."""
    active = User.objects.filter(is_active=True, is_staff=True).order_by("username")
    staff = [user for user in active.filter(memberships__course=course) if address_of(user)]
    return staff or [user for user in active.filter(is_superuser=True) if address_of(user)]


def of(notification: Notification) -> list[User]:
    """One for each address."""
    course, users = notification.course, reachable(notification.course)
    if notification.kind == Notification.Kind.DIGEST:
        opted_out = without_digest(course)
        users = [user for user in users if user.pk not in opted_out]
    return list({address_of(user).lower(): user for user in users}.values())


def without_digest(course: Course) -> set[int]:
    return set(course.digest_opt_outs.values_list("user", flat=True))


@transaction.atomic
def save_preferences(user: User, course: Course, *, address: str, digest: bool) -> None:
    if address != address_of(user):
        user.email = address
        user.save(update_fields=["email"])
    if digest:
        course.digest_opt_outs.filter(user=user).delete()
    else:
        course.digest_opt_outs.get_or_create(user=user)
