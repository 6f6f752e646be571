"""An operator's invitations, each of which lets one LMS register itself."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.utils import timezone

from courses.models import LtiInvitation
from ragcore import InvalidInput


@contextmanager
def accepting(secret: str) -> Iterator[LtiInvitation]:
    """It is used up from the start, so that no second request gets it, and given back if the block raises."""
    now, named = timezone.now(), LtiInvitation.objects.filter(secret=secret)
    invitation = named.first()
    if invitation is None or not named.filter(used_at=None, expires_at__gt=now).update(used_at=now):
        raise InvalidInput("This invitation has been used, or has expired. Ask askcourse's operator for a new one.")
    try:
        yield invitation
    except BaseException:
        named.update(used_at=None)
        raise
