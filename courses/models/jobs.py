"""Background work, and the workers that do it."""

from django.db import models


class Job(models.Model):
    """Long work on a course, in the worker or in a command, and how far it is."""

    class State(models.TextChoices):
        QUEUED = "queued", "Waiting"
        RUNNING = "running"
        DONE = "done"
        FAILED = "failed"

    state = models.CharField(max_length=8, choices=State, default=State.QUEUED, db_index=True)
    step = models.CharField(max_length=40, blank=True)
    done = models.PositiveIntegerField(default=0)
    total = models.PositiveIntegerField(default=0)
    error = models.TextField(blank=True)
    created_at = models.DateTimeField("started", auto_now_add=True)
    seen_at = models.DateTimeField("last sign of life", null=True)

    class Meta:
        abstract = True
        ordering = ["-pk"]

    @property
    def is_open(self) -> bool:
        return self.state in (self.State.QUEUED, self.State.RUNNING)


class Worker(models.Model):
    """When a node's django-q2 cluster last gave a sign of life."""

    node = models.CharField(max_length=300, primary_key=True)  # the host's name, and a digest of its data folder
    seen_at = models.DateTimeField()

    def __str__(self) -> str:
        return self.node
