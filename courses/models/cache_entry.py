from django.db import models


class CacheEntry(models.Model):
    """A cached answer; or a claim, which says that some process is working the answer out."""

    course = models.ForeignKey("Course", on_delete=models.CASCADE, related_name="cache_entries", db_index=False)
    key = models.CharField(max_length=64, unique=True)
    signature = models.CharField(max_length=64, blank=True, db_index=True)
    is_claim = models.BooleanField(default=False)
    status = models.CharField(max_length=8, blank=True)
    hits = models.PositiveIntegerField(default=0)
    used_at = models.DateTimeField("last used")
    expires_at = models.DateTimeField()
    question = models.TextField(blank=True)
    query_confidence = models.JSONField(default=dict)
    reply = models.JSONField(default=dict)
    vector = models.BinaryField(null=True)

    class Meta:
        verbose_name_plural = "cache entries"
        indexes = [
            models.Index(fields=["course", "is_claim", "used_at"], name="cache_by_use"),
            models.Index(fields=["course", "expires_at"], name="cache_by_expiry"),
        ]

    def __str__(self) -> str:
        return self.question
