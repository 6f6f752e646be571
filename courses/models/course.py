import unicodedata
import zoneinfo
from datetime import date
from typing import Any

from django.conf import settings
from django.core.exceptions import ValidationError
from django.core.validators import RegexValidator
from django.db import models


def fold_code(code: str) -> str:
    # Databases fold only some scripts, and each its own way.
    return unicodedata.normalize("NFC", code.strip()).casefold()


def site_time_zone() -> str:
    return settings.TIME_ZONE


def validate_time_zone(name: str) -> None:
    try:
        zoneinfo.ZoneInfo(name)
    except (KeyError, ValueError, OSError):
        raise ValidationError("This is not a time zone such as Europe/Berlin.") from None


class Course(models.Model):
    code = models.CharField(
        max_length=100,
        validators=[
            RegexValidator(r"\A\w[^/\\\x00-\x1f\ud800-\udfff]*\Z", "Start with a letter or digit, and use no slash.")
        ],
        help_text="A short name, such as CS101. It matches in any letter case.",
    )
    folded_code = models.CharField(max_length=300, unique=True, editable=False)
    title = models.CharField(max_length=300, blank=True)
    language = models.CharField(
        max_length=3,
        blank=True,
        validators=[
            RegexValidator(r"\A([a-z]{2}|mul)\Z", "Give a two-letter code such as en or de, or mul for mixed.")
        ],
        help_text="Such as en or de, or mul for mixed. Leave it empty to have it detected.",
    )
    time_zone = models.CharField(
        max_length=64,
        default=site_time_zone,
        validators=[validate_time_zone],
        help_text="Release and withdrawal times are read in this zone.",
    )
    term_start = models.DateField(null=True, blank=True)
    term_end = models.DateField(null=True, blank=True)
    configuration = models.JSONField(default=dict, editable=False)  # a layer, as in ragcore.config.configuration
    active_build = models.ForeignKey(
        "IndexBuild", null=True, editable=False, on_delete=models.SET_NULL, related_name="+"
    )
    is_sample = models.BooleanField(default=False, editable=False)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["folded_code"]

    def __str__(self) -> str:
        return self.code

    def save(self, *args: Any, **kwargs: Any) -> None:
        self.folded_code = fold_code(self.code)
        super().save(*args, **kwargs)

    @property
    def zone(self) -> zoneinfo.ZoneInfo:
        return zoneinfo.ZoneInfo(self.time_zone)

    @property
    def mid_term(self) -> date | None:
        """The middle of the term, or whichever of its ends is known."""
        if self.term_start and self.term_end:
            return self.term_start + (self.term_end - self.term_start) / 2
        return self.term_start or self.term_end

    def clean(self) -> None:
        if self.term_start and self.term_end and self.term_end < self.term_start:
            raise ValidationError("The term's last day is before its first.")

    def validate_unique(self, exclude: Any = None) -> None:
        super().validate_unique(exclude)
        others = Course.objects.exclude(pk=self.pk)
        if "code" not in (exclude or ()) and others.filter(folded_code=fold_code(self.code)).exists():
            raise ValidationError({"code": "There is already a course with this code."})

    def clear_cache(self) -> int:
        """The number of answers dropped. The claims of questions that are being answered stay."""
        return self.cache_entries.filter(is_claim=False).delete()[0]
