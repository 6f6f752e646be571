"""Limits guesses at passwords. The count is in the database, so it holds across processes and restarts."""

import ipaddress
from datetime import timedelta

from django.db.models import Count, Q
from django.utils import timezone
from django.utils.crypto import salted_hmac

from courses.models import LoginAttempt

WINDOW = timedelta(minutes=15)
MOST_FOR_A_NAME_FROM_AN_ADDRESS = 5
MOST_FOR_A_NAME = 25
MOST_FROM_AN_ADDRESS = 50


def begin_attempt(username: str, address: str) -> bool:
    """Whether the password may be checked. It is counted first, so that guesses sent together cannot all pass."""
    LoginAttempt.objects.filter(created_at__lt=timezone.now() - WINDOW).delete()
    attempt = LoginAttempt.objects.create(**_keys(username, address))
    named, placed = Q(name=attempt.name), Q(address=attempt.address)
    counts = LoginAttempt.objects.filter(named | placed).aggregate(
        both=Count("pk", filter=named & placed), named=Count("pk", filter=named), placed=Count("pk", filter=placed)
    )
    allowed = (
        counts["both"] <= MOST_FOR_A_NAME_FROM_AN_ADDRESS
        and counts["named"] <= MOST_FOR_A_NAME
        and (counts["placed"] <= MOST_FROM_AN_ADDRESS or _may_be_a_proxy(address))
    )
    if not allowed:
        attempt.delete()
    return allowed


def succeeded(username: str, address: str) -> None:
    LoginAttempt.objects.filter(**_keys(username, address)).delete()


def _keys(username: str, address: str) -> dict[str, str]:
    values = {"name": username.casefold(), "address": address}
    return {
        key: salted_hmac("askcourse.login", text, algorithm="sha256").hexdigest()[:32] for key, text in values.items()
    }


def _may_be_a_proxy(address: str) -> bool:
    """Behind a proxy everybody has one address, and a limit on it would let anyone lock them all out."""
    try:
        return not ipaddress.ip_address(address).is_global
    except ValueError:
        return True
