"""Fixtures for tests that need a course in the database. They use the real parsers and models."""

import io
import itertools
from dataclasses import dataclass

import pytest
from django.core.management import CommandError, call_command

from courses import components
from courses.components import reader_for
from courses.models import Course, Membership
from courses.services.accounts import keys
from courses.services.course import courses, sample
from courses.services.index import build_runner
from courses.services.materials import ingest, materials
from courses.storage.snapshots import open_snapshots
from plugins.inference.onnx_models import OnnxModel
from ragcore.extension.registry import Registry
from ragcore.ingest.reading import IsolatedReader
from tests.faults import light_plugin
from tests.faults.site import LIGHT
from tests.postgres import postgres  # noqa: F401


@pytest.fixture(scope="session")
def shared_reader():
    with reader_for(Course()) as reader:
        yield reader


@pytest.fixture
def home(db, settings, tmp_path, monkeypatch, shared_reader):
    """The database, and an empty data folder. One child process reads the files of every test."""
    settings.ASKCOURSE_HOME = tmp_path / "home"
    settings.MEDIA_ROOT = settings.ASKCOURSE_HOME / "uploads"
    settings.ASKCOURSE_HOME.mkdir()
    monkeypatch.setattr(IsolatedReader, "__enter__", lambda self: shared_reader)
    yield settings.ASKCOURSE_HOME
    open_snapshots.clear()


@pytest.fixture
def light(settings, monkeypatch):
    """Components that need no model, in this process."""
    registry = Registry.discover()
    registry.add(light_plugin, "light")
    monkeypatch.setattr(components, "registry", lambda: registry)
    settings.ASKCOURSE_DEFAULTS = LIGHT


@pytest.fixture
def write_files(tmp_path):
    """write_files({"week1/notes.md": "text or bytes"}) gives a new folder that holds them."""
    numbers = itertools.count()

    def write(files):
        folder = tmp_path / f"files-{next(numbers)}"
        folder.mkdir()
        for name, content in files.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return folder

    return write


@pytest.fixture
def add_files(home, write_files):
    """add_files(course, {"key.md": "…"}, staff_only=True) stores and, unless build=False, indexes them."""

    def add(course, files, build=True, **settings):
        receipts = ingest.take_paths(course, [write_files(files)], materials.MaterialSettings(**settings))
        if build:
            build_runner.build_now(course)
        return receipts

    return add


@pytest.fixture
def make_course(add_files):
    """make_course({"syllabus.md": "…"}, code="CS101", configure=["cache.size=2"]) gives an indexed course."""

    def make(files=None, code="CS101", language="en", configure=(), **settings):
        course = courses.ensure_course(code, language)
        courses.configure(course, configure)
        add_files(course, files or {}, **settings)
        return course

    return make


@pytest.fixture
def sample_course(home):
    """CS101, with homework-3-solution.md kept from students."""
    course = sample.store_sample()
    build_runner.build_now(course)
    return course


@pytest.fixture
def staff_client(client, django_user_model):
    """staff_client(course) gives the test client, signed in as an instructor of that course alone."""

    def sign_in(course, role=Membership.Role.INSTRUCTOR):
        user = django_user_model.objects.create_user(f"{role}-of-{course.pk}", is_staff=True)
        Membership.objects.create(course=course, user=user, role=role)
        client.force_login(user)
        return client

    return sign_in


@pytest.fixture
def bearer(db):
    """bearer(course, manage=False) gives the headers of a new key."""
    return lambda *scope, manage=False: {"Authorization": f"Bearer {keys.create_key('test', scope, manage=manage)}"}


@dataclass
class Ran:
    status: int
    out: str
    err: str


@pytest.fixture
def command(home):
    """command("ask", "CS101", "When?") runs a command in this process."""

    def run(*words):
        out, err, status = io.StringIO(), io.StringIO(), 0
        try:
            call_command(*map(str, words), stdout=out, stderr=err)
        except CommandError as error:
            status = error.returncode
            err.write(f"{error}\n")
        except SystemExit as stop:
            status = stop.code
        return Ran(status, out.getvalue(), err.getvalue())

    return run


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if {"db", "transactional_db", "live_server"} & set(item.fixturenames) or item.get_closest_marker("django_db"):
            item.add_marker("database")


@pytest.fixture(autouse=True, scope="session")
def models_run_once_for_each_input():
    """The real models, whose output depends on the input alone. The tests give them the same few sentences."""
    run, outputs = OnnxModel._run_one, {}

    def remembered(model, encoding, session):
        key = (model, tuple(encoding.ids), tuple(encoding.type_ids))
        if key not in outputs:
            outputs[key] = run(model, encoding, session)
        return [output.copy() for output in outputs[key]]

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(OnnxModel, "_run_one", remembered)
        yield
