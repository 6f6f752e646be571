"""Makes a form take effect once, though a reload or a double click sends it again."""

import json
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime, timedelta

from django.db import transaction
from django.http import HttpRequest
from django.utils import timezone
from django.utils.crypto import salted_hmac

from courses.models import Submission

REMEMBERED = timedelta(days=30)  # longer than a sign-in lasts, and the next one makes older forms invalid


@dataclass(frozen=True)
class Sent:
    is_first: bool
    first_at: datetime
    seed: str  # secret, and the same each time that this form is sent


@contextmanager
def once(request: HttpRequest) -> Iterator[Sent]:
    """A second request waits for the first to end. If the block raises, the form counts as never sent."""
    # Django masks the CSRF token anew for each page, so it tells one showing of a form from the next.
    nonce = request.POST.get("csrfmiddlewaretoken") or secrets.token_hex()
    form = json.dumps([nonce, request.user.pk, request.path, sorted(request.POST.lists())])
    digest, seed = (
        salted_hmac(f"askcourse.form.{use}", form, algorithm="sha256").hexdigest() for use in ("id", "seed")
    )
    with transaction.atomic():
        Submission.objects.filter(created_at__lt=timezone.now() - REMEMBERED).delete()
        row, is_first = Submission.objects.get_or_create(digest=digest)
        yield Sent(is_first, row.created_at, seed)
