from django.db import models

from courses.models.material import NAME_LENGTH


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
