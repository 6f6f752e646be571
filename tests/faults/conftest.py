import secrets
import shutil

import pytest

from tests.faults.site import EXAM, KEY, Site, install_light_plugin

BACKUP = "site.backup"
_FILL = """
from pathlib import Path
from django.contrib.auth.models import User
from courses.access import Caller
from courses.services import ask
from courses.services.accounts import keys
from courses.services.course import courses
from courses.services.index import build_runner
from courses.services.materials import ingest, materials
User.objects.create_superuser("admin", password={password!r})
course = courses.ensure_course("CS101", "en")
courses.delete_course(courses.ensure_course("GONE", "en"))
for name, hidden in (("exam.md", False), ("key.md", True)):
    ingest.take_paths(course, [Path({folder!r}, name)], materials.MaterialSettings(staff_only=hidden))
build_runner.build_now(course)
ask.ask("CS101", "Where is the exam?", Caller(user="student-1"))
course.outcomes.update(label="right", rating=5)
print(json.dumps(keys.create_key("lms", [course])))
call_command("backup", {backup!r}, stdout=sys.stderr)
"""


@pytest.fixture(scope="session")
def migrated(tmp_path_factory):
    """A data folder whose tables are empty. Never changed."""
    (site := Site(tmp_path_factory.mktemp("migrated"))).run("migrate", "--skip-checks")
    return site.home


@pytest.fixture(scope="session")
def original(migrated, tmp_path_factory):
    """CS101 with a note, a staff-only key, one labelled question, an API key and an administrator. Never changed."""
    folder = tmp_path_factory.mktemp("original")
    (folder / "exam.md").write_text(EXAM)
    (folder / "key.md").write_text(KEY)
    site = Site(folder / "home", install_light_plugin(folder), password=secrets.token_urlsafe())
    shutil.copytree(migrated, site.home)
    (site.home / "secret-key").write_text(secrets.token_urlsafe(50))
    site.key = site.evaluate(_FILL.format(password=site.password, folder=str(folder), backup=str(folder / BACKUP)))
    return site


@pytest.fixture(scope="session")
def original_backup(original):
    return original.home.with_name(BACKUP)


@pytest.fixture
def site(original, tmp_path):
    return original.at(shutil.copytree(original.home, tmp_path / "home"))
