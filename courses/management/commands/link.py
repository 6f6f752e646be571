from datetime import date
from typing import Any

from django.conf import settings
from django.core.management import CommandError, CommandParser
from django.db import transaction

from courses.management import base
from courses.services.course.courses import find_course
from courses.services.students import class_links, links


class Command(base.Command):
    help = "Prints a course's class link as its last line, making one if there is none."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("course", metavar="COURSE")
        parser.add_argument("--renew", action="store_true", help="Make a new link. The old one stops working.")
        parser.add_argument("--revoke", action="store_true", help="End the link, and make no other.")
        parser.add_argument("--until", metavar="DAY", help="Its last day in the course's time zone, or 'none'.")

    def handle(self, *args: Any, **options: Any) -> None:
        course, until = find_course(options["course"]), options["until"]
        if options["revoke"]:
            if options["renew"] or until is not None:
                raise CommandError("--revoke goes with no other option. --renew ends the old link too.")
            had_one = class_links.revoke(course)
            self.stdout.write(f"Revoked the class link of {course}." if had_one else f"{course} has no class link.")
            return
        with transaction.atomic():
            link = class_links.renew(course) if options["renew"] else class_links.ensure_link(course)
            if until is not None:
                class_links.set_last_day(link, _day(until))
        if link.has_ended:
            self.warn(f"This link ended on {link.last_day}. Give it another day with --until, or use --renew.")
        elif link.last_day:
            self.warn(f"It works through {link.last_day} ({course.time_zone}).")
        if not settings.ASKCOURSE_URL:
            self.warn("ASKCOURSE_URL is not set, so this address works only on this computer.")
        self.stdout.write(links.class_address(link))


def _day(text: str) -> date | None:
    try:
        return None if text.lower() == "none" else date.fromisoformat(text)
    except ValueError:
        raise CommandError(f"--until needs a day such as 2027-06-30, or 'none', and not '{text}'.") from None
