"""Background work, and the workers that do it."""

from typing import ClassVar

from django.db import models


class Job(models.Model):
    """Long work on a course, in the worker or in a command, and how far it is. Each kind has a field `course`."""

    task: ClassVar[str]  # the function in courses.tasks that runs it
    resumable: ClassVar[bool] = False  # whether one that was cut off is queued again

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
    attempts = models.PositiveSmallIntegerField(default=0)
    runner = models.CharField(max_length=300, blank=True)  # HOST:PID
    finished_at = models.DateTimeField(null=True)

    class Meta:
        abstract = True
        ordering = ["-pk"]

    @property
    def is_open(self) -> bool:
        return self.state in (self.State.QUEUED, self.State.RUNNING)

    @property
    def task_argument(self) -> object:
        return self.pk


class Worker(models.Model):
    """When a node's django-q2 cluster last gave a sign of life."""

    node = models.CharField(max_length=300, primary_key=True)  # the host's name, and a digest of its data folder
    seen_at = models.DateTimeField()

    def __str__(self) -> str:
        return self.node
