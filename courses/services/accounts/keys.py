"""API keys. They are long and random, so a plain hash keeps them safe."""

import hashlib
import secrets
from collections.abc import Iterable

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from courses.models import ApiKey, Course
from ragcore import InvalidInput
from ragcore.text.cleaning import clean_text

NAME_LENGTH = 100


def create_key(name: str, courses: Iterable[Course], *, manage: bool = False) -> str:
    """The new key. This is the only time that it can be seen."""
    name = clean_text(name).strip()
    if not 0 < len(name) <= NAME_LENGTH:
        raise InvalidInput(f"A key's name needs 1 to {NAME_LENGTH} characters.")
    secret = f"ac_{secrets.token_urlsafe(32)}"
    with transaction.atomic():
        ApiKey.objects.create(name=name, prefix=secret[:9], hashed=_hashed(secret), manage=manage).courses.set(courses)
    return secret


def find_key(secret: str) -> ApiKey | None:
    return ApiKey.objects.filter(hashed=_hashed(secret), revoked_at=None).first()


def revoke(keys: QuerySet[ApiKey]) -> int:
    return keys.filter(revoked_at=None).update(revoked_at=timezone.now())


def _hashed(secret: str) -> str:
    return hashlib.sha256(secret.encode()).hexdigest()
