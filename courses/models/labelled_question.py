from django.db import models


class LabelledQuestion(models.Model):
    """A row of an imported question set."""

    course = models.ForeignKey("Course", on_delete=models.CASCADE, related_name="labelled_questions")
    key = models.CharField(max_length=64)  # a digest of the question
    question = models.TextField()
    material = models.TextField(blank=True)  # by name, which outlasts versions; empty if there is no answer
    evidence = models.JSONField(default=list)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["course", "key"], name="one_label_a_question")]

    def __str__(self) -> str:
        return self.question
