"""API keys. They are long and random, so a plain hash keeps them safe."""

import hashlib
import secrets
from collections.abc import Iterable

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.http import urlsafe_base64_encode

from courses.models import ApiKey, Course
from ragcore import InvalidInput
from ragcore.text.cleaning import clean_text

NAME_LENGTH = 100


def create_key(name: str, courses: Iterable[Course], *, manage: bool = False, seed: str = "") -> str:
    """The new key, which is not stored. With a `seed` that is as secret, it is `key_from(seed)`."""
    name = clean_text(name).strip()
    if not 0 < len(name) <= NAME_LENGTH:
        raise InvalidInput(f"A key's name needs 1 to {NAME_LENGTH} characters.")
    secret = key_from(seed or secrets.token_urlsafe(32))
    with transaction.atomic():
        ApiKey.objects.create(name=name, prefix=secret[:9], hashed=_hashed(secret), manage=manage).courses.set(courses)
    return secret


def key_from(seed: str) -> str:
    return f"ac_{urlsafe_base64_encode(hashlib.sha256(seed.encode()).digest())}"


def find_key(secret: str) -> ApiKey | None:
    return ApiKey.objects.filter(hashed=_hashed(secret), revoked_at=None).first()


def revoke(keys: QuerySet[ApiKey]) -> int:
    return keys.filter(revoked_at=None).update(revoked_at=timezone.now())


def _hashed(secret: str) -> str:
    return hashlib.sha256(secret.encode()).hexdigest()
