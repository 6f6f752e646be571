"""Makes a small site with a row in every table, and keeps its data folder and its backup beside this file.

    python -m tests.courses.released.make

Run it once for each release that changes a stored format. The files of earlier releases are never made again.
"""

import importlib.metadata
import io
import os
import shutil
import tempfile
from datetime import UTC, datetime, timedelta
from pathlib import Path

import django

from tests.courses.services.materials.archives import EXPORT, zipped

FOLDER = Path(__file__).parent
SECRET_KEY = "no-secret-but-the-key-of-a-site-that-was-made-for-the-tests"
API_KEY, PASSWORD = "ac_made-for-the-tests", "seven green teapots"
WHERE, PARKING, TRIP = "Where is the botany exam held?", "Where can I park my car?", "Where does the field trip go?"
EMPTY = {"LoginAttempt", "LtiKey", "LtiNonce", "RetrieverIndex", "Submission"}  # of no use later, or a private key


def add_materials():
    from django.core.files.uploadedfile import SimpleUploadedFile

    from courses.services.course import courses
    from courses.services.index import build_runner
    from courses.services.materials import ingest
    from courses.services.materials.materials import MaterialSettings
    from tests.courses.services.quality.rooms import FILES

    course = courses.ensure_course("CS101", "en")
    courses.configure(course, ["evidence_scorer.reader=never", "cache.size=50"])
    for files, settings in [
        (FILES, MaterialSettings(metadata={"week": 1})),
        ({"export.imscc": zipped(EXPORT)}, MaterialSettings()),
        (
            {"trip.md": "# Field trip\n\nThe field trip goes to Lake Orta."},
            MaterialSettings(release_at=datetime(2999, 1, 1, tzinfo=UTC)),
        ),
    ]:
        uploads = [SimpleUploadedFile(n, text.encode() if isinstance(text, str) else text) for n, text in files.items()]
        ingest.take_uploads(course, uploads, settings)
    build_runner.build_now(course)
    return course


def add_people(course):
    from django.contrib.auth.models import User

    from courses.models import ApiKey, LtiAccount, LtiPlatform
    from courses.services.accounts import keys

    teacher = User.objects.create_user("teacher", password=PASSWORD, is_staff=True)
    course.memberships.create(user=teacher)
    keys.create_key("lms", [course], manage=True)
    ApiKey.objects.update(hashed=keys._hashed(API_KEY))
    platform = LtiPlatform.objects.create(name="LMS", issuer="https://lms.example", client_id="1", deployment_ids="1")
    course.lti_links.create(platform=platform, deployment_id="1", context_id="1")
    LtiAccount.objects.create(issuer=platform.issuer, subject="1", user=teacher)


def add_a_term(course, scratch):
    from django.core.management import call_command
    from django.utils import timezone

    from courses import tasks
    from courses.access import Caller
    from courses.models import ApprovedAnswer
    from courses.services.ask import ask
    from courses.services.quality import ab_tests, evaluation_run, proposals
    from courses.services.review import approved, review
    from courses.services.review import staff_questions as sent
    from courses.services.students import feedback, rate_limits
    from courses.worker import health
    from tests.courses.services.quality.rooms import write_labels

    call_command("calibrate", "CS101", labels=write_labels(scratch), error="35", stdout=io.StringIO())
    course.refresh_from_db()
    changes = proposals.from_settings(course, ["retriever=bm25"])
    tasks.evaluate(evaluation_run.request(course, "labelled", 5, changes).pk)
    ab_tests.start(course, changes)
    for question in (WHERE, PARKING):
        ask("CS101", question, Caller("ana"), conversation="1", meter=rate_limits.Meter())
    review.label(course.outcomes.filter(question=WHERE), "right", drawn=True)
    refused = course.outcomes.latest("pk")
    feedback.give_feedback(refused, correct=False, rating=1, comment="I need to know.")
    sent.reply_to(sent.send_to_staff(refused), "In the north lot.")
    answer = ApprovedAnswer(course=course, questions=[PARKING], text="Beside the room of the drama exam.")
    approved.save_approved(answer, [approved.source_in(course.materials.get(name="drama.md"), "drama exam")])
    course.spending.create(month=timezone.now().date().replace(day=1), spent=1000)
    course.component_failures.create(kind="router", name="threshold", error="It broke.", last_at=timezone.now())
    health.note_worker()
    course.outcomes.update(created_at=timezone.now() - timedelta(days=1))
    tasks.store_totals()


def forget_this_machine():
    from django.apps import apps
    from django.db import connection

    from courses.models import IndexBuild, Worker

    IndexBuild.objects.update(runner="host:1")
    Worker.objects.update(node="host:0")
    empty = {model.__name__ for model in apps.get_app_config("courses").get_models() if not model.objects.exists()}
    assert empty == EMPTY, f"Give these a row: {empty - EMPTY}"
    connection.cursor().execute("VACUUM")


def main():
    with tempfile.TemporaryDirectory() as folder:
        scratch, home = Path(folder), Path(folder, "home")
        home.mkdir()
        (home / "secret-key").write_text(SECRET_KEY)
        for name in [name for name in os.environ if name.startswith("ASKCOURSE_") or name == "DATABASE_URL"]:
            del os.environ[name]
        os.environ.update(ASKCOURSE_HOME=str(home), DJANGO_SETTINGS_MODULE="api.settings")
        django.setup()
        from django.core.management import call_command
        from django.db import connection

        call_command("migrate", verbosity=0, skip_checks=True)
        course = add_materials()
        add_people(course)
        add_a_term(course, scratch)
        forget_this_machine()
        release = importlib.metadata.version("askcourse")
        call_command("backup", FOLDER / f"{release}.backup")
        connection.close()
        shutil.make_archive(str(FOLDER / f"{release}.home"), "zip", home)


if __name__ == "__main__":
    main()
