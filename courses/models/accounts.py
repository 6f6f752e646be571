"""Who may use the site: memberships, class links, API keys and attempts to sign in."""

import secrets
from typing import Any

from django.conf import settings
from django.db import models
from django.utils import timezone

from courses.models.course import Course


class Membership(models.Model):
    """Makes a user one of a course's staff. Students have no accounts."""

    class Role(models.TextChoices):
        INSTRUCTOR = "instructor"
        ASSISTANT = "assistant"

    course = models.ForeignKey("Course", on_delete=models.CASCADE, related_name="memberships")
    user = models.ForeignKey(settings.AUTH_USER_MODEL, on_delete=models.CASCADE, related_name="memberships")
    role = models.CharField(max_length=16, choices=Role, default=Role.INSTRUCTOR)
    from_lms = models.BooleanField(default=False)  # a launch made it, and a launch as a learner ends it
    role_is_fixed = models.BooleanField(default=False)  # it was changed here, so launches leave it alone

    class Meta:
        verbose_name = "staff member"
        constraints = [models.UniqueConstraint(fields=["course", "user"], name="one_membership_a_course")]

    def __str__(self) -> str:
        return f"{self.user} ({self.role})"

    def save(self, *args: Any, **kwargs: Any) -> None:
        """Whoever holds an unused invitation can take the account, so a further course ends the invitation."""
        if self._state.adding and self.user.last_login is None and not self.user.has_usable_password():
            self.user.set_unusable_password()  # a new random value, and links depend on it
            self.user.save(update_fields=["password"])
        super().save(*args, **kwargs)


def new_link_secret() -> str:
    return secrets.token_hex(16)


class ClassLink(models.Model):
    """Lets whoever holds it ask a course. Passes and citations name its id, so a renewed link is a new row."""

    course = models.OneToOneField("Course", on_delete=models.CASCADE, related_name="class_link")
    secret = models.CharField(max_length=32, unique=True, default=new_link_secret, editable=False)
    last_day = models.DateField(null=True)  # in the course's time zone

    def __str__(self) -> str:
        return f"Class link of {self.course}"

    @property
    def has_ended(self) -> bool:
        return self.last_day is not None and self.last_day < timezone.localdate(timezone=self.course.zone)


class ApiKey(models.Model):
    """Only a hash of the key is kept."""

    name = models.CharField(max_length=100)
    prefix = models.CharField("starts with", max_length=12, editable=False)
    hashed = models.CharField(max_length=64, unique=True, editable=False)
    courses = models.ManyToManyField(Course, related_name="api_keys")
    manage = models.BooleanField("may manage", default=False)
    created_at = models.DateTimeField(auto_now_add=True)
    revoked_at = models.DateTimeField(null=True, editable=False)

    class Meta:
        verbose_name = "API key"

    def __str__(self) -> str:
        return self.name


class Submission(models.Model):
    """A form that has had its effect, so that sending it again has none."""

    digest = models.CharField(max_length=64, primary_key=True)
    created_at = models.DateTimeField(default=timezone.now, db_index=True)

    def __str__(self) -> str:
        return f"Submission of {self.created_at:%Y-%m-%d %H:%M} UTC"


class LoginAttempt(models.Model):
    """A recent sign-in that failed, or is still being checked. Name and address are keyed digests."""

    name = models.CharField(max_length=32, db_index=True)
    address = models.CharField(max_length=32, db_index=True)
    created_at = models.DateTimeField(default=timezone.now, db_index=True)

    def __str__(self) -> str:
        return f"Attempt of {self.created_at:%Y-%m-%d %H:%M} UTC"
