"""When staff are told. It reads what questions left in the database, so asking does no work for it."""

from datetime import date, timedelta

from django.conf import settings
from django.db import IntegrityError, transaction
from django.db.models import Max
from django.utils import timezone

from courses.models import Course, Delivery, Notification
from courses.services.notifications import recipients
from courses.services.review import review, waiting

Kind = Notification.Kind
ALERT_GAP, LONG_ALERT_GAP = timedelta(minutes=15), timedelta(hours=1)
MANY_ALERTS = 4  # in a day; from then on the gap is the long one
ASLEEP_AFTER = timedelta(days=7)  # without a student's question
KEPT = timedelta(days=30)


def alert_distress() -> None:
    """A course's first message is told at once. Those that follow it closely are told together, after a gap."""
    untold = review.all_in_distress().filter(alerted=False)
    for course in Course.objects.filter(pk__in=untold.values("course")):
        if _must_wait(course):
            continue
        with transaction.atomic():
            # Another machine's worker may be here too.
            locked = Course.objects.select_for_update(no_key=True).filter(pk=course.pk).first()
            if locked and not _must_wait(course) and untold.filter(course=course).update(alerted=True):
                _notify(course, Kind.DISTRESS, {waiting.DISTRESS: review.in_distress(course).count()})


def _must_wait(course: Course) -> bool:
    now = timezone.now()
    alerts = course.notifications.filter(kind=Kind.DISTRESS, created_at__gt=now - timedelta(days=1))
    times = list(alerts.values_list("created_at", flat=True))
    return bool(times) and now - max(times) < (ALERT_GAP if len(times) < MANY_ALERTS else LONG_ALERT_GAP)


def queue_digests() -> None:
    """Each course is looked at once on each of its own days, at the digest's hour or as soon after it as can be."""
    for course in Course.objects.only("time_zone").annotate(last_day=Max("notifications__day")):
        now = timezone.localtime(timezone=course.zone)
        if now.hour >= settings.ASKCOURSE_DIGEST_HOUR and (course.last_day or date.min) < now.date():
            counts = waiting.counts([course])[course.pk]
            try:
                with transaction.atomic():
                    _notify(course, Kind.DIGEST, counts if _is_worth_telling(course, counts) else {}, now.date())
            except IntegrityError:  # another worker was quicker
                continue


def _is_worth_telling(course: Course, counts: dict[str, int]) -> bool:
    """Or what was left over at the end of a term would be told every day for ever."""
    asked_lately = course.outcomes.filter(trial=False, created_at__gt=timezone.now() - ASLEEP_AFTER)
    return waiting.DISTRESS in counts or waiting.QUESTIONS in counts or asked_lately.exists()


def _notify(course: Course, kind: Notification.Kind, counts: dict[str, int], day: date | None = None) -> None:
    # This one tells all that the earlier ones would, so a server that comes back gets no pile of them.
    unsent = Delivery.objects.filter(notification__in=course.notifications.filter(kind=kind))
    unsent.filter(state=Delivery.State.WAITING).update(state=Delivery.State.DROPPED)
    notification = Notification.objects.create(course=course, kind=kind, counts=counts, day=day)
    if counts and recipients.mail_is_on():
        for user in recipients.of(notification):
            notification.deliveries.create(channel=Delivery.Channel.EMAIL, user=user)
    if counts and settings.ASKCOURSE_WEBHOOK_URL:
        notification.deliveries.create(channel=Delivery.Channel.WEBHOOK)


def forget_old() -> None:
    Notification.objects.filter(created_at__lt=timezone.now() - KEPT).delete()
