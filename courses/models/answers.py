"""Answers that are kept: approved by staff, cached, or awaited from staff."""

from django.db import models
from django.utils import timezone

from courses.models.materials import NAME_LENGTH, Timed


class ApprovedAnswer(Timed):
    """Staff write it once, and whoever asks one of its questions later gets it."""

    course = models.ForeignKey("Course", on_delete=models.CASCADE, related_name="approved_answers")
    questions = models.JSONField(default=list)
    text = models.TextField("answer")
    copied = models.BooleanField(default=False, editable=False)  # from an earlier term, and not yet confirmed
    updated_at = models.DateTimeField("last changed", auto_now=True)
    updated_by = models.TextField(blank=True, default="", db_default="", editable=False)

    def __str__(self) -> str:
        return self.questions[0] if self.questions else self.text


class ApprovedRevision(Timed):
    """An approved answer as it was before a change."""

    answer = models.ForeignKey(ApprovedAnswer, on_delete=models.CASCADE, related_name="revisions")
    questions = models.JSONField(default=list)
    text = models.TextField()
    cited = models.JSONField(default=list)  # each with a material's name and a quote
    saved_at = models.DateTimeField()
    saved_by = models.TextField(blank=True)

    class Meta:
        ordering = ["-pk"]
        verbose_name, verbose_name_plural = "earlier version of an answer", "earlier versions of approved answers"

    def __str__(self) -> str:
        return self.text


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

    @property
    def material_name(self) -> str:
        return self.material.name if self.material else self.name


class CacheEntry(models.Model):
    """A cached answer; or a claim, which says that some process is working the answer out."""

    course = models.ForeignKey("Course", on_delete=models.CASCADE, related_name="cache_entries", db_index=False)
    key = models.CharField(max_length=64, unique=True)
    signature = models.CharField(max_length=64, blank=True, db_index=True)
    is_claim = models.BooleanField(default=False)
    status = models.CharField(max_length=8, blank=True)
    hits = models.PositiveIntegerField(default=0)
    used_at = models.DateTimeField("last used")
    expires_at = models.DateTimeField()
    question = models.TextField(blank=True)
    query_confidence = models.JSONField(default=dict)
    reply = models.JSONField(default=dict)
    vector = models.BinaryField(null=True)

    class Meta:
        verbose_name_plural = "cache entries"
        indexes = [
            models.Index(fields=["course", "is_claim", "used_at"], name="cache_by_use"),
            models.Index(fields=["course", "expires_at"], name="cache_by_expiry"),
        ]

    def __str__(self) -> str:
        return self.question


class StaffQuestion(models.Model):
    """A question that a student passed on to the staff: the head of a thread."""

    class State(models.TextChoices):
        WAITING = "waiting"  # the student has the last word
        REPLIED = "replied"
        DISMISSED = "dismissed"

    outcome = models.OneToOneField("RoutingOutcome", on_delete=models.CASCADE, related_name="staff_question")
    created_at = models.DateTimeField("sent", auto_now_add=True)
    updated_at = models.DateTimeField(auto_now=True)
    state = models.CharField(max_length=9, choices=State, default=State.WAITING)

    def __str__(self) -> str:
        return self.outcome.question


class StaffMessage(models.Model):
    """What the staff or the student wrote in a thread."""

    question = models.ForeignKey(StaffQuestion, on_delete=models.CASCADE, related_name="messages")
    from_staff = models.BooleanField()
    by = models.TextField(blank=True)  # who on the staff; students are not told
    text = models.TextField()
    support = models.TextField(blank=True, default="")  # what its writer was shown, if they seemed to be in distress
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return self.text
