"""Counts that rate limits and budgets are held against."""

from django.db import models


class QuestionCount(models.Model):
    """How much of one limit has been used in its present minute, hour or day."""

    name = models.CharField(max_length=64, primary_key=True)  # the limit, and a key's id or a student's pseudonym
    used = models.IntegerField()
    ends = models.BigIntegerField()  # Unix time

    def __str__(self) -> str:
        return self.name


UNITS_A_DOLLAR = 10**9  # whole numbers, so that reserving and giving back leave no remainder


class MonthlySpending(models.Model):
    """What paid models cost a course in one month. It outlasts the outcomes, and counts staff's trials too."""

    course = models.ForeignKey("Course", on_delete=models.CASCADE, related_name="spending", db_index=False)
    month = models.DateField()  # its first day, in the course's time zone
    spent = models.BigIntegerField(default=0)  # with what the calls under way have reserved
    refused = models.BigIntegerField(default=0)  # what the latest call asked for, if it was turned down

    class Meta:
        constraints = [models.UniqueConstraint(fields=["course", "month"], name="one_spending_a_month")]

    def __str__(self) -> str:
        return f"{self.month:%Y-%m}: ${self.spent / UNITS_A_DOLLAR:.2f}"
