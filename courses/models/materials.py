"""Materials, their versions, and the archives that they came in."""

from django.core.exceptions import ValidationError
from django.db import models


class Timed(models.Model):
    """Something that students get only between its release and its withdrawal."""

    release_at = models.DateTimeField("release time", null=True, blank=True, help_text="Not used before this time.")
    withdraw_at = models.DateTimeField("withdrawal time", null=True, blank=True, help_text="Not used from this time.")

    class Meta:
        abstract = True

    def clean(self) -> None:
        if self.is_withdrawn_before_release:
            raise ValidationError({"withdraw_at": "The withdrawal time must be after the release time."})

    @property
    def is_withdrawn_before_release(self) -> bool:
        return bool(self.release_at and self.withdraw_at and self.withdraw_at <= self.release_at)


NAME_LENGTH = 500
TITLE_LENGTH = 300
EXTERNAL_ID_LENGTH = 255


class Material(Timed):
    """A named file of a course, and who may see it. Its content is in its current version."""

    course = models.ForeignKey("Course", on_delete=models.CASCADE, related_name="materials")
    name = models.CharField(max_length=NAME_LENGTH, help_text="Uploading a file of this name replaces the material.")
    title = models.CharField(
        max_length=TITLE_LENGTH, blank=True, help_text="Shown in citations. If empty, the file's own title is used."
    )
    metadata = models.JSONField(default=dict, blank=True)
    staff_only = models.BooleanField(default=False, help_text="Never used to answer students.")
    include_notes = models.BooleanField(
        "include speaker notes", default=False, help_text="Let students see the notes under slides."
    )
    external_id = models.CharField("id in the LMS", max_length=EXTERNAL_ID_LENGTH, blank=True, default="")
    origin = models.JSONField(default=dict, editable=False)  # the export that it came from: see services.origins
    current = models.ForeignKey(
        "MaterialVersion", null=True, editable=False, on_delete=models.SET_NULL, related_name="+"
    )
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["course", "name"], name="one_material_a_name"),
            models.UniqueConstraint(
                fields=["course", "external_id"], condition=~models.Q(external_id=""), name="one_material_an_id"
            ),
        ]

    def __str__(self) -> str:
        return self.name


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
    document = models.JSONField(null=True)  # as in ragcore.ingest.reading.stored; large, so defer it

    def __str__(self) -> str:
        return self.material.name


class Archive(models.Model):
    """An uploaded ZIP or course export. The next build unpacks it, and then only its report is kept."""

    course = models.ForeignKey("Course", on_delete=models.CASCADE, related_name="archives")
    name = models.CharField(max_length=NAME_LENGTH)
    file = models.FileField(max_length=200, blank=True)
    settings = models.JSONField(default=dict)  # the MaterialSettings that came with it
    receipts = models.JSONField(default=list)
    created_at = models.DateTimeField(auto_now_add=True)
    unpacked_at = models.DateTimeField(null=True)

    class Meta:
        ordering = ["-created_at"]

    def __str__(self) -> str:
        return self.name
