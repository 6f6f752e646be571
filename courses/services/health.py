"""Whether the service can answer, and whether uploads are being indexed."""

import socket
from datetime import timedelta

from django.utils import timezone

from courses.models import Worker

SILENCE = timedelta(seconds=35)


def note_worker() -> None:
    Worker.objects.update_or_create(host=socket.gethostname(), defaults={"seen_at": timezone.now()})


def forget_worker() -> None:
    Worker.objects.filter(host=socket.gethostname()).delete()


def worker_is_alive() -> bool:
    return Worker.objects.filter(seen_at__gt=timezone.now() - SILENCE).exists()
