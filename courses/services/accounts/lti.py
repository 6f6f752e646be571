"""A verified LTI launch, its course and its learner; used nonces; and the site's own key."""

from dataclasses import dataclass
from datetime import timedelta
from typing import Any, cast

from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import rsa
from django.utils import timezone

from courses.models import Course, LtiAccount, LtiCourseLink, LtiKey, LtiNonce, LtiPlatform, Membership
from ragcore import AskcourseError


class LaunchRefused(AskcourseError):
    """The launch cannot be trusted, or its user has no place in the course."""


@dataclass(frozen=True)
class Launch:
    platform: LtiPlatform
    deployment_id: str
    context_id: str
    label: str
    title: str
    subject: str
    name: str
    staff_role: Membership.Role | None  # None for a learner

    @property
    def user(self) -> str:
        """The student's id, as REST's `user`. A subject is unique only within its issuer."""
        return f"{self.platform.issuer}#{self.subject}"

    @property
    def identity(self) -> dict[str, Any]:
        """The fields that name its LtiAccount."""
        return {"issuer": self.platform.issuer, "subject": self.subject}

    @property
    def context(self) -> dict[str, Any]:
        """The fields that name its LtiCourseLink."""
        return {"platform": self.platform, "deployment_id": self.deployment_id, "context_id": self.context_id}


def use_once(nonce: str, life: timedelta) -> bool:
    """False if any process has used this nonce before."""
    now = timezone.now()
    LtiNonce.objects.filter(expires_at__lt=now).delete()
    return LtiNonce.objects.get_or_create(value=nonce, defaults={"expires_at": now + life})[1]


def linked_course(launch: Launch) -> Course | None:
    link = LtiCourseLink.objects.filter(**launch.context).select_related("course").first()
    return link.course if link else None


def admit_learner(launch: Launch) -> Course | None:
    """None until one of the staff has chosen the course."""
    if course := linked_course(launch):
        accounts = LtiAccount.objects.filter(**launch.identity)
        course.memberships.filter(from_lms=True, user__in=accounts.values("user")).delete()  # staff no longer
    return course


def public_key() -> rsa.RSAPublicKey:
    """Of the site's key pair, which is made when it is first asked for."""
    stored = LtiKey.objects.first() or LtiKey.objects.get_or_create(pk=1, defaults={"private_pem": _new_pem()})[0]
    # Checking a key that we made ourselves would take most of the request's time.
    key = serialization.load_pem_private_key(stored.private_pem.encode(), None, unsafe_skip_rsa_key_validation=True)
    return cast(rsa.RSAPrivateKey, key).public_key()


def _new_pem() -> str:
    key = rsa.generate_private_key(public_exponent=65537, key_size=2048)
    form = serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
    return key.private_bytes(*form).decode()
