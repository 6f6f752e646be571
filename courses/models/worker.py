from django.db import models


class Worker(models.Model):
    """When a machine's django-q2 cluster last gave a sign of life."""

    host = models.CharField(max_length=255, primary_key=True)
    seen_at = models.DateTimeField()

    def __str__(self) -> str:
        return self.host
