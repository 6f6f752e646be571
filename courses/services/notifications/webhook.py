"""A notification as a request that is signed by the Standard Webhooks scheme."""

import json
import uuid
from collections.abc import Mapping
from datetime import datetime
from typing import Any

import httpx
from django.conf import settings
from django.utils import timezone
from standardwebhooks import Webhook

from courses.models import Delivery
from courses.services.notifications.errors import NotDelivered
from courses.services.review import waiting
from ragcore import ConfigurationError

TIMEOUT_SECONDS = 15


def send(delivery: Delivery) -> None:
    notification, course = delivery.notification, delivery.notification.course
    items = [
        {"kind": item.kind, "count": item.count, "text": item.text, "url": settings.ASKCOURSE_URL + item.path}
        for item in waiting.items(course, notification.counts)
    ]
    _post(
        delivery.pk, f"course.{notification.kind}", notification.created_at, {"course": course.code, "waiting": items}
    )


def send_test() -> None:
    if not settings.ASKCOURSE_WEBHOOK_URL:
        raise ConfigurationError("There is no webhook. Set ASKCOURSE_WEBHOOK_URL and ASKCOURSE_WEBHOOK_SECRET.")
    _post(uuid.uuid4(), "site.test", timezone.now(), {"url": settings.ASKCOURSE_URL})


def _post(key: uuid.UUID, event: str, at: datetime, data: Mapping[str, Any]) -> None:
    body = json.dumps({"type": event, "timestamp": at.isoformat(timespec="seconds"), "data": data})
    message_id, now = f"msg_{key.hex}", timezone.now()
    headers = {
        "content-type": "application/json",
        "webhook-id": message_id,
        "webhook-timestamp": str(int(now.timestamp())),
        "webhook-signature": Webhook(settings.ASKCOURSE_WEBHOOK_SECRET).sign(message_id, now, body),
    }
    url = settings.ASKCOURSE_WEBHOOK_URL
    try:
        # As a stream, so that the reply's body is never read.
        with httpx.stream("POST", url, content=body, headers=headers, timeout=TIMEOUT_SECONDS) as response:
            status = response.status_code
    except httpx.HTTPError as error:
        raise NotDelivered(f"The webhook's receiver cannot be reached ({type(error).__name__}: {error}).") from None
    if not httpx.codes.is_success(status):
        raise NotDelivered(f"The webhook's receiver answered {status}.", permanent=status == httpx.codes.GONE)
