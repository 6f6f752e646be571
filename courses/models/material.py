from django.db import models

from courses.models.timed import Timed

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
