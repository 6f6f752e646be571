from django.db import models

from courses.models.material import NAME_LENGTH
from courses.models.timed import Timed


class ApprovedAnswer(Timed):
    """Staff write it once, and whoever asks one of its questions later gets it."""

    course = models.ForeignKey("Course", on_delete=models.CASCADE, related_name="approved_answers")
    questions = models.JSONField(default=list)
    text = models.TextField("answer")
    copied = models.BooleanField(default=False, editable=False)  # from an earlier term, and not yet confirmed
    updated_at = models.DateTimeField("last changed", auto_now=True)

    def __str__(self) -> str:
        return self.questions[0] if self.questions else self.text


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
