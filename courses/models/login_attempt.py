from django.db import models
from django.utils import timezone


class LoginAttempt(models.Model):
    """A recent sign-in that failed, or is still being checked. Name and address are keyed digests."""

    name = models.CharField(max_length=32, db_index=True)
    address = models.CharField(max_length=32, db_index=True)
    created_at = models.DateTimeField(default=timezone.now, db_index=True)

    def __str__(self) -> str:
        return f"Attempt of {self.created_at:%Y-%m-%d %H:%M} UTC"
