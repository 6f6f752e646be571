from django.core.exceptions import ValidationError
from django.db import models


class Timed(models.Model):
    """Something that students get only between its release and its withdrawal."""

    release_at = models.DateTimeField("release time", null=True, blank=True, help_text="Not used before this time.")
    withdraw_at = models.DateTimeField("withdrawal time", null=True, blank=True, help_text="Not used from this time.")

    class Meta:
        abstract = True

    def clean(self) -> None:
        if self.is_withdrawn_before_release:
            raise ValidationError({"withdraw_at": "The withdrawal time must be after the release time."})

    @property
    def is_withdrawn_before_release(self) -> bool:
        return bool(self.release_at and self.withdraw_at and self.withdraw_at <= self.release_at)
