from typing import Any

from django.core.management import CommandError
from django.core.management.commands import sendtestemail

from courses.services.notifications import recipients


class Command(sendtestemail.Command):
    """Django's own, with one line for what went wrong."""

    help = "Sends a test email through the site's mail server."
    requires_system_checks: list[str] = []

    def handle(self, *args: Any, **options: Any) -> None:
        if not recipients.mail_is_on():
            raise CommandError("There is no mail server. Set ASKCOURSE_EMAIL_URL and ASKCOURSE_EMAIL_FROM.")
        try:
            super().handle(*args, **options)
        except (OSError, ValueError) as error:
            raise CommandError(f"The email was not sent: {error}") from None
        self.stdout.write("The mail server took it.")
