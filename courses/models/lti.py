"""What LTI 1.3 needs kept. Learners leave no row here."""

from datetime import datetime, timedelta
from urllib.parse import urlsplit

from django.conf import settings
from django.core.exceptions import ValidationError
from django.db import models
from django.utils import timezone

from courses.models.accounts import new_link_secret

ID_LENGTH = 255  # LTI's limit for its identifiers
INVITATION_LIFE = timedelta(days=7)


def validate_secure(address: str) -> None:
    try:
        parts = urlsplit(address)
    except ValueError:
        raise ValidationError("This is not a web address.") from None
    on_this_machine = parts.scheme == "http" and parts.hostname in ("localhost", "127.0.0.1", "::1")
    if parts.scheme != "https" and not on_this_machine:
        raise ValidationError("The address must start with https://.")


class LtiPlatform(models.Model):
    """One registration in an LMS. Hosted Canvas has one issuer for all its customers, so the client ID counts too."""

    name = models.CharField(max_length=100, help_text="Your own name for it, such as Canvas.")
    issuer = models.CharField(
        max_length=ID_LENGTH, help_text="Hosted Canvas: https://canvas.instructure.com. Moodle: the Platform ID."
    )
    client_id = models.CharField("client ID", max_length=ID_LENGTH)
    deployment_ids = models.TextField(
        "deployment IDs", blank=True, help_text="One a line. A launch from any other deployment is refused."
    )
    any_deployment = models.BooleanField(
        "accept every deployment",
        default=False,
        help_text="For a client ID that only your institution can install, such as that of your own key in Canvas.",
    )
    authorization_url = models.URLField(
        "authentication request URL",
        max_length=500,
        validators=[validate_secure],
        help_text="Hosted Canvas: https://sso.canvaslms.com/api/lti/authorize_redirect",
    )
    key_set_url = models.URLField(
        "public key set URL",
        max_length=500,
        validators=[validate_secure],
        help_text="The LMS's own keys. Hosted Canvas: https://sso.canvaslms.com/api/lti/security/jwks",
    )
    link_by_code = models.BooleanField(
        "link courses by their code",
        default=False,
        help_text="A first launch joins the course here that has the same code, unless that one is linked already. "
        "Leave this off if instructors can change their course's code in the LMS: they could take over another.",
    )
    by_invitation = models.BooleanField(default=False, editable=False)  # so no operator chose its addresses

    class Meta:
        verbose_name = "LTI platform"
        constraints = [models.UniqueConstraint(fields=["issuer", "client_id"], name="one_platform_a_client")]

    def __str__(self) -> str:
        return self.name

    @property
    def deployments(self) -> list[str]:
        return [line.strip() for line in self.deployment_ids.splitlines() if line.strip()]


def invitation_expiry() -> datetime:
    return timezone.now() + INVITATION_LIFE


class LtiInvitation(models.Model):
    """Lets an LMS register itself as a platform, once."""

    name = models.CharField(max_length=100, help_text="Your own name for the LMS, such as Canvas.")
    secret = models.CharField(max_length=32, unique=True, default=new_link_secret, editable=False)
    expires_at = models.DateTimeField(default=invitation_expiry, editable=False)
    used_at = models.DateTimeField(null=True, editable=False)

    class Meta:
        verbose_name = "LTI invitation"

    def __str__(self) -> str:
        return self.name


class LtiCourseLink(models.Model):
    """Leads a course of the LMS to one of ours. Several sections may share one."""

    platform = models.ForeignKey(LtiPlatform, on_delete=models.CASCADE, related_name="course_links")
    deployment_id = models.CharField("deployment ID", max_length=ID_LENGTH)
    context_id = models.CharField("context ID", max_length=ID_LENGTH, help_text="The LMS's own id for its course.")
    title = models.CharField("title in the LMS", max_length=300, blank=True)
    course = models.ForeignKey(
        "Course",
        on_delete=models.CASCADE,
        related_name="lti_links",
        help_text="Learners of the LMS course ask this course, and its teachers join this course's staff.",
    )

    class Meta:
        verbose_name = "LTI course link"
        constraints = [
            models.UniqueConstraint(fields=["platform", "deployment_id", "context_id"], name="one_link_a_context")
        ]

    def __str__(self) -> str:
        return self.title or self.context_id


class LtiAccount(models.Model):
    """Ties a member of staff, as their LMS knows them, to a user of the admin."""

    issuer = models.CharField(max_length=ID_LENGTH)
    subject = models.CharField(max_length=ID_LENGTH)
    user = models.ForeignKey(
        settings.AUTH_USER_MODEL,
        on_delete=models.CASCADE,
        related_name="lti_accounts",
        related_query_name="lti_account",
    )

    class Meta:
        verbose_name = "LTI account"
        constraints = [models.UniqueConstraint(fields=["issuer", "subject"], name="one_account_a_subject")]

    def __str__(self) -> str:
        return str(self.user)


class LtiNonce(models.Model):
    """A value that has been used, kept until it would have expired anyway."""

    value = models.CharField(max_length=64, primary_key=True)
    expires_at = models.DateTimeField(db_index=True)

    def __str__(self) -> str:
        return self.value


class LtiKey(models.Model):
    """This site's key pair, whose public half a platform asks for at registration."""

    private_pem = models.TextField()

    def __str__(self) -> str:
        return f"LTI key {self.pk}"
