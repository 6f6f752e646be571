"""A source's secrets, encrypted under the site's secret key."""

import base64
import json
from dataclasses import asdict, dataclass, field

from cryptography.fernet import Fernet, InvalidToken
from django.utils.crypto import salted_hmac

from ragcore import SourceError


@dataclass(frozen=True)
class Credentials:
    secret: str = field(default="", repr=False)
    address: str = field(default="", repr=False)  # only one that is itself a secret


def encrypted(credentials: Credentials) -> str:
    if credentials == Credentials():
        return ""
    return _cipher().encrypt(json.dumps(asdict(credentials)).encode()).decode()


def decrypted(stored: str) -> Credentials:
    try:
        return Credentials(**json.loads(_cipher().decrypt(stored))) if stored else Credentials()
    except InvalidToken:
        raise SourceError(
            "Its credentials cannot be read, since the site's secret key has changed. Give them again.", permanent=True
        ) from None


def _cipher() -> Fernet:
    return Fernet(base64.urlsafe_b64encode(salted_hmac("askcourse.source", "key", algorithm="sha256").digest()))
