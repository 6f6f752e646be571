"""Reads the settings of mail and of the webhook. No complaint quotes them, since they hold secrets."""

import base64
import binascii
from email.utils import parseaddr
from typing import Any
from urllib.parse import unquote, urlsplit

_MAIL_PORTS = {"smtp": 25, "smtp+tls": 587, "smtp+ssl": 465}
_SECRET_BYTES = range(24, 65)  # as Standard Webhooks has it


def mail_server(text: str) -> dict[str, Any]:
    parts = urlsplit(text)
    if parts.scheme not in _MAIL_PORTS or not parts.hostname or parts.path.strip("/") or parts.query or parts.fragment:
        raise ValueError(
            "it must be smtp://HOST:PORT, or smtp+tls:// or smtp+ssl:// followed by USER:PASSWORD@HOST:PORT, "
            "with signs in the password percent-encoded"
        )
    if parts.password and parts.scheme == "smtp":
        raise ValueError("smtp:// would send the password in the clear; use smtp+tls:// or smtp+ssl://")
    return {
        "scheme": parts.scheme,
        "host": parts.hostname,
        "port": _port(text) or _MAIL_PORTS[parts.scheme],
        "user": unquote(parts.username or ""),
        "password": unquote(parts.password or ""),
    }


def sender(text: str) -> str:
    name, _, domain = parseaddr(text)[1].rpartition("@")
    if not (name and domain and text.isprintable()):
        raise ValueError(f"'{text}' is not an email address")
    return text


def hour(text: str) -> int:
    if not (text.isascii() and text.isdigit() and int(text) < 24):
        raise ValueError(f"'{text}' is not an hour from 0 to 23")
    return int(text)


def webhook_address(text: str) -> str:
    parts = urlsplit(text)
    if parts.scheme not in ("http", "https") or not parts.hostname or len(text.split()) > 1:
        raise ValueError("it must be an address that starts with https:// or http://")
    _port(text)
    return text


def webhook_secret(text: str) -> str:
    try:
        key = base64.b64decode(text.removeprefix("whsec_"), validate=True)
    except binascii.Error:
        key = b""
    if len(key) not in _SECRET_BYTES:
        raise ValueError("it must be 24 to 64 bytes in base64, as `openssl rand -base64 32` prints them")
    return text


def _port(address: str) -> int | None:
    try:
        return urlsplit(address).port
    except ValueError:  # whose message could quote a password
        raise ValueError("its port is not a number up to 65535") from None
