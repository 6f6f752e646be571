from django.db import models


class StaffQuestion(models.Model):
    """A question that a student passed on to the staff."""

    outcome = models.OneToOneField("RoutingOutcome", on_delete=models.CASCADE, related_name="staff_question")
    created_at = models.DateTimeField("sent", auto_now_add=True)
    reply = models.TextField(blank=True)
    replied_at = models.DateTimeField(null=True)
    dismissed = models.BooleanField(default=False)

    def __str__(self) -> str:
        return self.outcome.question
