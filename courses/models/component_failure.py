from django.db import models


class ComponentFailure(models.Model):
    """The latest failure of one component in one course. An answer names the part that failed; this keeps why."""

    course = models.ForeignKey("Course", on_delete=models.CASCADE, related_name="component_failures")
    kind = models.CharField(max_length=20)
    name = models.CharField(max_length=60)
    error = models.TextField()  # a plugin's own message, which may quote the question
    count = models.PositiveIntegerField("questions affected", default=1)
    last_at = models.DateTimeField("last seen")

    class Meta:
        verbose_name_plural = "plugins"  # its list in the admin is the page of plugins
        constraints = [models.UniqueConstraint(fields=["course", "kind", "name"], name="one_failure_a_component")]

    def __str__(self) -> str:
        return f"{self.kind} {self.name}"
