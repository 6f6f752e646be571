from django.core.exceptions import ValidationError
from django.db import models

from courses.models.material import NAME_LENGTH


class ApprovedAnswer(models.Model):
    """Staff write it once, and whoever asks one of its questions later gets it."""

    course = models.ForeignKey("Course", on_delete=models.CASCADE, related_name="approved_answers")
    questions = models.JSONField(default=list)
    text = models.TextField("answer")
    release_at = models.DateTimeField("release time", null=True, blank=True, help_text="Not given before this time.")
    withdraw_at = models.DateTimeField("withdrawal time", null=True, blank=True, help_text="Not given from this time.")
    copied = models.BooleanField(default=False, editable=False)  # from an earlier term, and not yet confirmed
    updated_at = models.DateTimeField("last changed", auto_now=True)

    def __str__(self) -> str:
        return self.questions[0] if self.questions else self.text

    def clean(self) -> None:
        if self.release_at and self.withdraw_at and self.withdraw_at <= self.release_at:
            raise ValidationError({"withdraw_at": "The withdrawal time must be after the release time."})


class ApprovedSource(models.Model):
    """Text that an approved answer rests on. It points at a material, since versions and passages come and go."""

    answer = models.ForeignKey(ApprovedAnswer, on_delete=models.CASCADE, related_name="sources")
    material = models.ForeignKey("Material", null=True, on_delete=models.SET_NULL, related_name="+")
    name = models.CharField(max_length=NAME_LENGTH)  # the material's, for when it has been removed
    quote = models.TextField()
    locator = models.JSONField(default=dict)
    # A version's text never changes, so the quote is looked for once in each.
    checked_version = models.BigIntegerField(null=True)
    found = models.BooleanField(default=False)

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return self.quote
