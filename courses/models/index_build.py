import uuid

from django.db import models

from courses.models.job import Job


class IndexBuild(Job):
    """One run that reads what is new in a course and makes its next index."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)  # also names its folder
    course = models.ForeignKey("Course", on_delete=models.CASCADE, related_name="builds")
    warnings = models.JSONField(default=list)
    attempts = models.PositiveSmallIntegerField(default=0)
    runner = models.CharField(max_length=300, blank=True)  # HOST:PID
    finished_at = models.DateTimeField(null=True)

    # What it was made with. Questions are embedded the same way for as long as it is active.
    recipe = models.CharField(max_length=64, blank=True)
    language = models.CharField(max_length=3, blank=True)
    embedder = models.JSONField(default=dict)  # {"name", "options"}
    embedder_labels = models.JSONField(default=dict)  # the operator's, at that time
    model = models.TextField("embedding model", blank=True)
    chunking = models.CharField(max_length=64, blank=True)
    passage_count = models.PositiveIntegerField("passages", default=0)
    embedded_count = models.PositiveIntegerField("newly embedded", default=0)

    class Meta:
        ordering = ["-created_at"]
        constraints = [
            models.UniqueConstraint(
                fields=["course", "state"],
                condition=models.Q(state__in=["queued", "running"]),
                name="one_queued_and_one_running_build",
            )
        ]

    def __str__(self) -> str:
        return f"Build of {self.created_at:%Y-%m-%d %H:%M} UTC"
