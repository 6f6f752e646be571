"""What staff are told by email or webhook. None of it holds a student's words."""

import uuid

from django.conf import settings
from django.db import models
from django.utils import timezone


class Notification(models.Model):
    class Kind(models.TextChoices):
        DIGEST = "digest", "Daily digest"
        DISTRESS = "distress", "Distress alert"

    course = models.ForeignKey("Course", on_delete=models.CASCADE, related_name="notifications")
    kind = models.CharField(max_length=16, choices=Kind)
    day = models.DateField(null=True)  # of a digest, in the course's time zone
    counts = models.JSONField(default=dict)  # as in services.review.waiting; empty for a day with nothing to tell
    created_at = models.DateTimeField(default=timezone.now, db_index=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["course", "day"], name="one_digest_a_day")]

    def __str__(self) -> str:
        return self.get_kind_display()


class Delivery(models.Model):
    """A notification on its way to one person, or to the webhook."""

    class Channel(models.TextChoices):
        EMAIL = "email"
        WEBHOOK = "webhook"

    class State(models.TextChoices):
        WAITING = "waiting"
        SENDING = "sending"
        SENT = "sent"
        FAILED = "failed", "Given up"
        DROPPED = "dropped", "No longer needed"

    id = models.UUIDField(primary_key=True, default=uuid.uuid4)  # by which a receiver knows a repeat
    notification = models.ForeignKey(Notification, on_delete=models.CASCADE, related_name="deliveries")
    channel = models.CharField(max_length=8, choices=Channel)
    user = models.ForeignKey(settings.AUTH_USER_MODEL, null=True, on_delete=models.CASCADE, related_name="+")
    state = models.CharField(max_length=8, choices=State, default=State.WAITING)
    attempts = models.PositiveSmallIntegerField(default=0)
    due_at = models.DateTimeField(default=timezone.now)
    tried_at = models.DateTimeField("last tried", null=True)
    error = models.TextField(blank=True)

    class Meta:
        verbose_name, verbose_name_plural = "email or webhook", "emails and webhooks"
        indexes = [models.Index(fields=["state", "due_at"], name="deliveries_by_state")]

    def __str__(self) -> str:
        return f"{self.notification} by {self.channel}"


class DigestOptOut(models.Model):
    """Someone who wants no daily digest of a course. Not part of a membership, since an operator needs none."""

    course = models.ForeignKey("Course", on_delete=models.CASCADE, related_name="digest_opt_outs")
    user = models.ForeignKey(settings.AUTH_USER_MODEL, on_delete=models.CASCADE, related_name="+")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["course", "user"], name="one_opt_out_a_course")]

    def __str__(self) -> str:
        return f"No digest for {self.user}"
