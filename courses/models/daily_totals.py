from django.db import models


class DailyTotals(models.Model):
    """One past day of students' outcomes, added up. It is derived: any row may be deleted, and is made again."""

    course = models.ForeignKey("Course", on_delete=models.CASCADE, related_name="daily_totals", db_index=False)
    start = models.DateTimeField()  # midnight in UTC, since a course can change its time zone
    sums = models.JSONField()  # as in services.totals
    times_ms = models.BinaryField()  # of each question, since percentiles cannot be added up

    class Meta:
        constraints = [models.UniqueConstraint(fields=["course", "start"], name="one_total_a_day")]

    def __str__(self) -> str:
        return f"Totals of {self.start:%Y-%m-%d} UTC"
