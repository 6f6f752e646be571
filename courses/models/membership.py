from django.conf import settings
from django.db import models


class Membership(models.Model):
    """Makes a user one of a course's staff. Students have no accounts."""

    class Role(models.TextChoices):
        INSTRUCTOR = "instructor"
        ASSISTANT = "assistant"

    course = models.ForeignKey("Course", on_delete=models.CASCADE, related_name="memberships")
    user = models.ForeignKey(settings.AUTH_USER_MODEL, on_delete=models.CASCADE, related_name="memberships")
    role = models.CharField(max_length=16, choices=Role, default=Role.INSTRUCTOR)

    class Meta:
        verbose_name = "staff member"
        constraints = [models.UniqueConstraint(fields=["course", "user"], name="one_membership_a_course")]

    def __str__(self) -> str:
        return f"{self.user} ({self.role})"
