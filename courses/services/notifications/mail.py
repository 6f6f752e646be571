"""A notification as an email."""

from contextlib import suppress
from smtplib import SMTPRecipientsRefused, SMTPResponseException
from urllib.parse import urlsplit

from django.conf import settings
from django.contrib.auth.models import User
from django.core.mail import EmailMessage, get_connection
from django.urls import reverse

from courses.access import when_in
from courses.models import Delivery, Notification
from courses.services.notifications import recipients
from courses.services.notifications.errors import NotDelivered
from courses.services.review import waiting

MAY_HAVE_ARRIVED = "It may have arrived, so it is not sent again."


def send(delivery: Delivery, user: User) -> None:
    message, connection = _message(delivery, user), get_connection()
    try:
        try:
            connection.open()
        except OSError as error:
            raise NotDelivered(f"The mail server cannot be used: {error}") from None
        connection.send_messages([message])
    except SMTPRecipientsRefused as error:
        raise _refusal(*next(iter(error.recipients.values()))) from None
    except SMTPResponseException as error:
        raise _refusal(error.smtp_code, error.smtp_error) from None
    except OSError as error:
        raise NotDelivered(f"The mail server broke off ({error}). {MAY_HAVE_ARRIVED}", permanent=True) from None
    finally:
        with suppress(OSError):  # a failed goodbye does not unsend it
            connection.close()


def _refusal(code: int, reply: bytes | str) -> NotDelivered:
    text = reply.decode(errors="replace") if isinstance(reply, bytes) else reply
    return NotDelivered(f"The mail server refused it: {code} {text}", permanent=code >= 500)


def _message(delivery: Delivery, user: User) -> EmailMessage:
    notification, course, site = delivery.notification, delivery.notification.course, settings.ASKCOURSE_URL
    items = waiting.items(course, notification.counts)
    paragraphs = [
        f"In {course.code}, as of {when_in(notification.created_at, course.zone)}:",
        *(f"{item.text}.\n{site}{item.path}" for item in items),
    ]
    if notification.kind == Notification.Kind.DISTRESS:
        subject = "a student may be in distress"
        paragraphs.append(
            "Students who write so are shown the course's support message. A program picks such messages out, and "
            "can be mistaken. Please read them, and follow your institution's procedure."
        )
        choice = "To change your address"
    else:
        subject = items[0].text + (", and more" if len(items) > 1 else "")
        choice = "To change your address, or turn this daily digest off"
    paragraphs.append(f"{choice}:\n{site}{reverse('admin:courses_course_notifications', args=[course.pk])}")
    headers = {"Message-ID": f"<{delivery.pk}@{urlsplit(site).hostname}>", "Auto-Submitted": "auto-generated"}
    subject = " ".join(f"{course.code}: {subject}".split())
    return EmailMessage(subject, "\n\n".join(paragraphs) + "\n", to=[recipients.address_of(user)], headers=headers)
