"""Materials, their versions and history, and the archives that they came in."""

from datetime import datetime

from django.core.exceptions import ValidationError
from django.core.validators import RegexValidator
from django.db import models
from django.db.models import F, Q
from django.utils import timezone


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
    """A named file of a course, and who may see it. Its content is in its current version.

    Three things say who may see it, and none overwrites another: the staff's schedule (`staff_only`, `release_at`,
    `withdraw_at`), a person's `override` of the dates, and the rule of its source. courses.access puts them together.
    """

    class Override(models.TextChoices):
        NONE = "", "Follow the schedule"
        RELEASED = "released", "Released now"
        HIDDEN = "hidden", "Withdrawn now"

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
    source_url = models.CharField(
        "address",
        max_length=2000,
        blank=True,
        default="",
        validators=[
            RegexValidator(
                r"(?ai)\Ahttps?://[\w.-]+(:\d{1,5})?([/?#](?u:[^\s\x00-\x1f\ud800-\udfff])*)?\Z",
                "Give an address that starts with https:// or http://, with no spaces or password.",
            )
        ],
        help_text="Its page, or the recording that these captions belong to. Citations link to it.",
    )
    issued_at = models.DateTimeField(
        "date of issue",
        null=True,
        blank=True,
        help_text="Where materials differ, the later comes first. If empty, a date in its text or name is used.",
    )
    override = models.CharField(
        "by hand",
        max_length=8,
        choices=Override,
        blank=True,
        default="",
        help_text="Sets the dates aside, and keeps them. A withdrawal time that is still to come applies all the same.",
    )
    override_at = models.DateTimeField(null=True, editable=False)  # None if it is from an earlier term
    # The source's rule, but for any part that staff have set aside. All of it is in `origin`.
    source_staff_only = models.BooleanField(default=False, editable=False)
    source_release_at = models.DateTimeField(null=True, editable=False)
    source_withdraw_at = models.DateTimeField(null=True, editable=False)
    origin = models.JSONField(default=dict, editable=False)  # as in services.materials.source_rules
    outdated_at = models.DateTimeField(null=True, editable=False)  # withheld from then, until a sync confirms it
    current = models.ForeignKey(
        "MaterialVersion", null=True, editable=False, on_delete=models.SET_NULL, related_name="+"
    )
    # A new reading of the current file, which takes its place once it is indexed.
    upcoming = models.ForeignKey(
        "MaterialVersion", null=True, editable=False, on_delete=models.SET_NULL, related_name="+"
    )
    created_at = models.DateTimeField(auto_now_add=True)
    # When someone last gave it a file, and last did anything to it: an archive that has waited longer gives way.
    file_given_at = models.DateTimeField(null=True, editable=False)
    edited_at = models.DateTimeField(null=True, editable=False)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["course", "name"], name="one_material_a_name"),
            models.UniqueConstraint(
                fields=["course", "external_id"], condition=~models.Q(external_id=""), name="one_material_an_id"
            ),
        ]

    def __str__(self) -> str:
        return self.name

    @property
    def is_staff_only(self) -> bool:
        return self.staff_only or self.source_staff_only

    @property
    def opens_at(self) -> datetime | None:
        """By the staff's schedule and the source's rule together, whatever the override."""
        return max(filter(None, (self.release_at, self.source_release_at)), default=None)

    @property
    def closes_at(self) -> datetime | None:
        """The same, but a release by hand outlasts the withdrawal times that had passed by then."""
        lifted = self.override_at if self.override == self.Override.RELEASED else None
        times = filter(None, (self.withdraw_at, self.source_withdraw_at))
        return min((time for time in times if lifted is None or time > lifted), default=None)

    @property
    def is_withdrawn_before_release(self) -> bool:
        return self.override != self.Override.RELEASED and super().is_withdrawn_before_release


class MaterialEvent(models.Model):
    """An entry of a material's history."""

    material = models.ForeignKey("Material", on_delete=models.CASCADE, related_name="events")
    by = models.CharField(max_length=200, blank=True)  # in words, since users and keys can be deleted
    changes = models.JSONField()  # sentences
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["-pk"]

    def __str__(self) -> str:
        return " ".join(self.changes)


class VersionQuerySet(models.QuerySet):
    def current(self, course_id: int) -> "VersionQuerySet":
        return self.filter(material__course=course_id, material__current=F("pk"))

    def newest(self, course_id: int) -> "VersionQuerySet":
        """What a build works on: the current versions, each until its upcoming one has been read, and those."""
        stays = Q(material__upcoming=None) | Q(material__upcoming__state=MaterialVersion.State.PENDING)
        either = Q(material__upcoming=F("pk")) | (Q(material__current=F("pk")) & stays)
        return self.filter(either, material__course=course_id)

    def earlier(self) -> "VersionQuerySet":
        return self.exclude(replaced_at=None).order_by("-replaced_at", "-pk")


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
    uploaded_at = models.DateTimeField(default=timezone.now)  # of its file, however often that has been read
    replaced_at = models.DateTimeField(null=True, db_index=True)  # by another file; only its own file is then kept
    document = models.JSONField(null=True)  # as in ragcore.ingest.reading.stored; large, so defer it

    objects = VersionQuerySet.as_manager()

    def __str__(self) -> str:
        return self.material.name


class SourceConflict(models.Model):
    """Two quotations that an answer found to differ. It holds nothing of the question or of who asked."""

    later = models.ForeignKey("MaterialVersion", on_delete=models.CASCADE, related_name="+")
    later_quote = models.TextField()
    later_date = models.DateField(null=True)
    earlier = models.ForeignKey("MaterialVersion", on_delete=models.CASCADE, related_name="+")
    earlier_quote = models.TextField()
    earlier_date = models.DateField(null=True)
    quotes_digest = models.CharField(max_length=64)
    dismissed = models.BooleanField(default=False)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["later", "earlier", "quotes_digest"], name="each_conflict_once")]

    def __str__(self) -> str:
        return self.later_quote


class Archive(models.Model):
    """An uploaded ZIP or course export. The next build unpacks it, and then only its report is kept."""

    course = models.ForeignKey("Course", on_delete=models.CASCADE, related_name="archives")
    name = models.CharField(max_length=NAME_LENGTH)
    file = models.FileField(max_length=200, blank=True)
    settings = models.JSONField(default=dict)  # the MaterialSettings that came with it
    removed = models.JSONField(default=list)  # [name, checksum] of each material that was removed while it waited
    receipts = models.JSONField(default=list)
    created_at = models.DateTimeField(auto_now_add=True)
    unpacked_at = models.DateTimeField(null=True)

    class Meta:
        ordering = ["-created_at"]

    def __str__(self) -> str:
        return self.name
