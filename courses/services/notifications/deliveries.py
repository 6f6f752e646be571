"""Sends what is due, tries again what failed, and says whether delivery is failing."""

import logging
from datetime import timedelta

from django.conf import settings
from django.db.models import F, QuerySet
from django.utils import timezone

from courses.models import Delivery
from courses.services.notifications import mail, recipients, webhook
from courses.services.notifications.errors import NotDelivered
from courses.services.review import waiting
from ragcore.text.cleaning import clean_text

logger = logging.getLogger(__name__)

Channel, State = Delivery.Channel, Delivery.State
RETRY_AFTER = [timedelta(seconds=10), *(timedelta(minutes=minutes) for minutes in (1, 5, 15, 30, *[60] * 23))]
CUT_OFF_AFTER = timedelta(minutes=5)
FAILURE_SHOWN = timedelta(days=1)
ERROR_LENGTH = 500


def channels() -> list[Delivery.Channel]:
    """Those that the operator has set up."""
    is_on = {Channel.EMAIL: recipients.mail_is_on(), Channel.WEBHOOK: settings.ASKCOURSE_WEBHOOK_URL}
    return [channel for channel in Channel if is_on[channel]]


def send_due(channel: Delivery.Channel) -> None:
    """One at a time, so that a new alert goes ahead of the digests that are left."""
    own = Delivery.objects.filter(channel=channel)
    for cut_off in own.filter(state=State.SENDING, tried_at__lt=timezone.now() - CUT_OFF_AFTER):
        # A webhook's receiver knows a repeat by its id. A person would read it twice.
        is_mail = channel == Channel.EMAIL
        why = f"The worker stopped while sending it. {mail.MAY_HAVE_ARRIVED if is_mail else ''}".strip()
        _note_failure(cut_off, NotDelivered(why, permanent=is_mail))
    alerts_first = F("notification__day").asc(nulls_first=True)
    queue = own.filter(state=State.WAITING).select_related("notification__course", "user")
    while delivery := queue.filter(due_at__lte=timezone.now()).order_by(alerts_first, "due_at").first():
        is_needed = _is_needed(delivery)
        unclaimed = own.filter(pk=delivery.pk, state=State.WAITING, attempts=delivery.attempts)
        if not is_needed:
            unclaimed.update(state=State.DROPPED)
        elif unclaimed.update(state=State.SENDING, attempts=F("attempts") + 1, tried_at=timezone.now()):
            delivery.attempts += 1
            _attempt(delivery)


def _is_needed(delivery: Delivery) -> bool:
    """Meanwhile staff may have dealt with it all, or its recipient may have left them."""
    notification = delivery.notification
    still_waiting = waiting.counts([notification.course])[notification.course_id]
    is_recipient = delivery.user is None or delivery.user in recipients.of(notification)
    return is_recipient and bool(notification.counts.keys() & still_waiting.keys())


def _attempt(delivery: Delivery) -> None:
    try:
        if delivery.user:
            mail.send(delivery, delivery.user)
        else:
            webhook.send(delivery)
    except NotDelivered as error:
        _note_failure(delivery, error)
    except Exception as error:  # such as an address that cannot be encoded; the next delivery must still go
        _note_failure(delivery, NotDelivered(f"{type(error).__name__}: {error}", permanent=True))
    else:
        Delivery.objects.filter(pk=delivery.pk).update(state=State.SENT, error="")


def _note_failure(delivery: Delivery, error: NotDelivered) -> None:
    why, ours = clean_text(str(error))[:ERROR_LENGTH], Delivery.objects.filter(pk=delivery.pk, state=State.SENDING)
    if error.permanent or delivery.attempts > len(RETRY_AFTER):
        ours.update(state=State.FAILED, error=why)
    else:
        ours.update(state=State.WAITING, error=why, due_at=timezone.now() + RETRY_AFTER[delivery.attempts - 1])
    logger.warning("A notification was not delivered by %s at attempt %d. %s", delivery.channel, delivery.attempts, why)


def failing() -> QuerySet[Delivery]:
    """Those that are being tried again, or were given up lately. The latest first."""
    unsent = Delivery.objects.filter(channel__in=channels(), state__in=[State.WAITING, State.SENDING, State.FAILED])
    return unsent.filter(tried_at__gt=timezone.now() - FAILURE_SHOWN).exclude(error="").order_by("-tried_at")


def send_again(deliveries: QuerySet[Delivery]) -> int:
    unsent = deliveries.filter(state__in=[State.WAITING, State.FAILED])
    return unsent.update(state=State.WAITING, due_at=timezone.now())
