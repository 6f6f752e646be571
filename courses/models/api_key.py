from django.db import models

from courses.models.course import Course


class ApiKey(models.Model):
    """Only a hash of the key is kept."""

    name = models.CharField(max_length=100)
    prefix = models.CharField("starts with", max_length=12, editable=False)
    hashed = models.CharField(max_length=64, unique=True, editable=False)
    courses = models.ManyToManyField(Course, related_name="api_keys")
    manage = models.BooleanField("may manage", default=False)
    created_at = models.DateTimeField(auto_now_add=True)
    revoked_at = models.DateTimeField(null=True, editable=False)

    class Meta:
        verbose_name = "API key"

    def __str__(self) -> str:
        return self.name
