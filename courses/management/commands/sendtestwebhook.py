from typing import Any

from courses.management import base
from courses.services.notifications import webhook


class Command(base.Command):
    help = "Sends a signed test event to the site's webhook."

    def handle(self, *args: Any, **options: Any) -> None:
        webhook.send_test()
        self.stdout.write("The receiver took it.")
