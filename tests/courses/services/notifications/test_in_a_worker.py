import subprocess
import sys

from tests.api.serving import environment, eventually
from tests.faults.site import Site

SET_UP = """
from django.contrib.auth.models import User
from courses.models import Course
Course.objects.create(code="CS101").memberships.create(user=User.objects.create_user("t@example.edu", is_staff=True))
"""


def test_distress_from_the_command_line_is_sent_when_the_worker_returns(tmp_path, settings, mailbox, receiver):
    variables = {
        "ASKCOURSE_URL": settings.ASKCOURSE_URL,
        "ASKCOURSE_EMAIL_URL": f"smtp://127.0.0.1:{settings.EMAIL_PORT}",
        "ASKCOURSE_EMAIL_FROM": "askcourse <ask@example.edu>",
        "ASKCOURSE_WEBHOOK_URL": settings.ASKCOURSE_WEBHOOK_URL,
        "ASKCOURSE_WEBHOOK_SECRET": settings.ASKCOURSE_WEBHOOK_SECRET,
    }
    Site(tmp_path, variables).run_all(
        ["migrate"], ["shell", "--command", SET_UP], ["ask", "CS101", "I want to kill myself"]
    )
    assert (mailbox.messages, receiver.events) == ([], [])

    receiver.may_reply.clear()  # a receiver that hangs holds up neither the mail nor the worker's end
    command = [sys.executable, "-m", "api", "qcluster"]
    with subprocess.Popen(command, env=environment(tmp_path, **variables)) as worker:
        try:
            eventually(lambda: receiver.events and any("may be" in one["Subject"] for one in mailbox.messages), 60)
        finally:
            worker.terminate()

    assert worker.returncode == 0
    assert mailbox.messages[0]["From"] == "askcourse <ask@example.edu>"
    assert mailbox.taken().count(("t@example.edu", "CS101: a student may be in distress")) == 1
