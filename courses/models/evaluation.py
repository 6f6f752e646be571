from django.db import models

from courses.models.job import Job


class Evaluation(Job):
    """A run of a course's questions under its configuration, and under a proposed one."""

    class Questions(models.TextChoices):
        LABELLED = "labelled", "Labelled questions: those imported, and those that staff have judged"
        PAST = "past", "The latest questions that students asked"

    course = models.ForeignKey("Course", on_delete=models.CASCADE, related_name="evaluations")
    questions = models.CharField(max_length=8, choices=Questions, default=Questions.LABELLED)
    most = models.PositiveIntegerField(default=200)
    changes = models.JSONField(default=dict)  # a layer, to be laid over the course's own
    result = models.JSONField(default=dict)  # as `evaluate --json` prints it, without the students' words

    def __str__(self) -> str:
        return f"Evaluation of {self.created_at:%Y-%m-%d %H:%M} UTC"
