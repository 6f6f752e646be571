"""What a verified LTI launch changes: course links, staff accounts and used nonces."""

import itertools
import secrets
from dataclasses import dataclass
from datetime import timedelta
from typing import cast

import regex
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import rsa
from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from courses.models import Course, LtiAccount, LtiCourseLink, LtiKey, LtiNonce, LtiPlatform, Membership
from courses.models.course import fold_code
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


def use_once(nonce: str, life: timedelta) -> bool:
    """False if any process has used this nonce before."""
    now = timezone.now()
    LtiNonce.objects.filter(expires_at__lt=now).delete()
    return LtiNonce.objects.get_or_create(value=nonce, defaults={"expires_at": now + life})[1]


def admit_learner(launch: Launch) -> Course | None:
    """None until one of the course's staff has launched."""
    if course := _linked_course(launch):
        Membership.objects.filter(course=course, user__in=_account(launch).values("user")).delete()  # staff no longer
    return course


@transaction.atomic
def admit_staff(launch: Launch, role: Membership.Role) -> tuple[Course, User]:
    LtiPlatform.objects.select_for_update().get(pk=launch.platform.pk)  # two first launches at once make one course
    user = _staff_user(launch)
    if not (user.is_active and user.is_staff):
        raise LaunchRefused("Your askcourse account has been switched off. Ask your administrator.")
    if not (course := _linked_course(launch)):
        course = _course_with_same_code(launch) or _new_course(launch)
        LtiCourseLink.objects.create(**_context(launch), title=(launch.title or launch.label)[:300], course=course)
    Membership.objects.update_or_create(course=course, user=user, defaults={"role": role})
    return course, user


def _context(launch: Launch) -> dict[str, object]:
    return {"platform": launch.platform, "deployment_id": launch.deployment_id, "context_id": launch.context_id}


def _linked_course(launch: Launch) -> Course | None:
    link = LtiCourseLink.objects.filter(**_context(launch)).select_related("course").first()
    return link.course if link else None


def _account(launch: Launch) -> QuerySet[LtiAccount]:
    return LtiAccount.objects.filter(issuer=launch.platform.issuer, subject=launch.subject)


def _staff_user(launch: Launch) -> User:
    if account := _account(launch).first():
        return account.user
    username = f"lti-{secrets.token_hex(6)}"
    # It has no password. With no last login either, it would pass for an open invitation that a colleague may renew.
    user = User.objects.create_user(username, first_name=launch.name[:150], is_staff=True, last_login=timezone.now())
    LtiAccount.objects.create(issuer=launch.platform.issuer, subject=launch.subject, user=user)
    return user


def _course_with_same_code(launch: Launch) -> Course | None:
    if not launch.platform.link_by_code:
        return None
    return Course.objects.filter(folded_code=fold_code(launch.label), lti_links=None, is_sample=False).first()


def _new_course(launch: Launch) -> Course:
    wanted = regex.sub(r"^[^\p{L}\p{N}]+", "", regex.sub(r"[/\\]", "-", launch.label or launch.title))
    wanted = wanted[:90].strip() or "course"
    codes = itertools.chain([wanted], (f"{wanted}-{number}" for number in itertools.count(2)))
    code = next(code for code in codes if not Course.objects.filter(folded_code=fold_code(code)).exists())
    return Course.objects.create(code=code, title=launch.title[:300])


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
