from django.db import models

from courses.models.material import TITLE_LENGTH


class MaterialVersion(models.Model):
    """One reading of one uploaded file. Its text never changes: reading the file again makes a new version."""

    class State(models.TextChoices):
        PENDING = "pending", "Waiting to be read"
        READ = "read", "Waiting to be indexed"
        READY = "ready", "Ready"
        FAILED = "failed", "Failed"

    material = models.ForeignKey("Material", on_delete=models.CASCADE, related_name="versions")
    file = models.FileField(max_length=200, db_index=True)  # versions of the same upload share it
    checksum = models.CharField(max_length=64)
    state = models.CharField(max_length=8, choices=State, default=State.PENDING)
    error = models.TextField(blank=True)
    attempts = models.PositiveSmallIntegerField(default=0)  # readings that were begun and never came back
    reading = models.CharField(max_length=64, blank=True)  # a digest of the options that it was read with
    title = models.CharField(max_length=TITLE_LENGTH, blank=True)
    languages = models.JSONField(default=dict)  # characters of prose, by language
    warnings = models.JSONField(default=list)
    withheld = models.JSONField(default=list)
    created_at = models.DateTimeField(auto_now_add=True)
    document = models.JSONField(null=True)  # as in ragcore.reading.stored; large, so defer it

    def __str__(self) -> str:
        return self.material.name
