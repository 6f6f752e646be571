from django.db import models
from django.utils import timezone


class SplitTest(models.Model):
    """A live A/B test. Arm A has the course's configuration, and arm B that with some changes."""

    course = models.ForeignKey("Course", on_delete=models.CASCADE, related_name="split_tests")
    changes = models.JSONField(default=dict)  # a layer, to be laid over the course's own
    started_at = models.DateTimeField("started", default=timezone.now)
    ended_at = models.DateTimeField("ended", null=True)
    adopted = models.BooleanField(default=False)

    class Meta:
        verbose_name = "A/B test"
        ordering = ["-pk"]
        constraints = [
            models.UniqueConstraint(fields=["course"], condition=models.Q(ended_at=None), name="one_running_split_test")
        ]

    def __str__(self) -> str:
        return f"A/B test of {self.started_at:%Y-%m-%d %H:%M} UTC"
