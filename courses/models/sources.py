"""The places that a course's materials follow, and their syncs."""

from django.db import models

from courses.models.jobs import Job

ADDRESS_LENGTH = 2000


class CourseSource(models.Model):
    course = models.ForeignKey("Course", on_delete=models.CASCADE, related_name="sources")
    kind = models.CharField(max_length=60)  # the component's name
    address = models.CharField(max_length=ADDRESS_LENGTH)  # as it may be shown: of a secret one, only its host
    credentials = models.TextField(blank=True)  # encrypted, as in services.sources.credentials
    # Where the address led when the operator added it. This source may read there, whatever staff's may.
    granted_folder = models.TextField(blank=True, default="")
    options = models.JSONField(default=dict)
    memory = models.JSONField(default=dict)  # the component's own
    expires = models.BooleanField(default=False)  # as the component said, so that it holds once that is uninstalled
    created_at = models.DateTimeField(auto_now_add=True)
    synced_at = models.DateTimeField(null=True)  # when the last whole listing was followed

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return f"{self.kind} {self.address}"


class SyncedItem(models.Model):
    """Ties an item of a source to its material. Without one, it recalls that staff removed that."""

    source = models.ForeignKey("CourseSource", on_delete=models.CASCADE, related_name="items", db_index=False)
    key = models.CharField(max_length=64)  # a digest of the source's own, like the stamp
    material = models.OneToOneField("Material", null=True, on_delete=models.SET_NULL, related_name="synced_item")
    stamp = models.CharField(max_length=64, blank=True)
    checksum = models.CharField(
        max_length=64
    )  # of the file that was fetched. If the material has another, it is staff's.
    described = models.JSONField(default=dict)  # what the source last said of its name, title and so on
    is_behind = models.BooleanField(default=False)  # the source has newer content, which is not stored yet

    class Meta:
        constraints = [models.UniqueConstraint(fields=["source", "key"], name="one_item_a_key")]

    def __str__(self) -> str:
        return self.described.get("name", "")


class SourceSync(Job):
    task = "courses.tasks.sync_source"
    resumable = True

    course = models.ForeignKey("Course", on_delete=models.CASCADE, related_name="syncs")
    source = models.ForeignKey("CourseSource", on_delete=models.CASCADE, related_name="syncs")
    is_permanent = models.BooleanField(default=False)  # its error will not pass by itself
    changes = models.JSONField(default=list)  # [name, what happened]
    failures = models.JSONField(default=list)  # [name, why it could not be fetched]
    warnings = models.JSONField(default=list)

    class Meta:
        ordering = ["-pk"]
        constraints = [
            models.UniqueConstraint(
                fields=["source", "state"],
                condition=models.Q(state__in=["queued", "running"]),
                name="one_queued_and_one_running_sync",
            )
        ]

    def __str__(self) -> str:
        return f"Sync {self.pk}"

    @property
    def task_argument(self) -> int:
        return self.source_id
