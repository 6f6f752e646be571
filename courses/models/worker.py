from django.db import models


class Worker(models.Model):
    """When a node's django-q2 cluster last gave a sign of life."""

    node = models.CharField(max_length=300, primary_key=True)  # the host's name, and a digest of its data folder
    seen_at = models.DateTimeField()

    def __str__(self) -> str:
        return self.node
