from django.db import models


class QuestionCount(models.Model):
    """How much of one limit has been used in its present minute, hour or day."""

    name = models.CharField(max_length=64, primary_key=True)  # the limit, and a key's id or a student's pseudonym
    used = models.IntegerField()
    ends = models.BigIntegerField()  # Unix time

    def __str__(self) -> str:
        return self.name
