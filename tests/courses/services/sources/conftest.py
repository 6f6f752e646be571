from types import SimpleNamespace

import pytest

from courses import components
from courses.services.course import courses
from ragcore import hookimpl
from ragcore.sources import web
from tests.courses.services.sources import scripted


@pytest.fixture(autouse=True)
def on_loopback(settings, monkeypatch):
    settings.ASKCOURSE_SOURCE_HOSTS = ["127.0.0.1"]
    monkeypatch.setattr(web, "RETRY_WAITS", (0, 0))


@pytest.fixture
def course(home, light):
    return courses.ensure_course("CS101", "en")


@pytest.fixture
def lms(light, monkeypatch):
    """What the scripted sources hold, and what was asked of them."""
    hooks = SimpleNamespace(register_sources=hookimpl(lambda: [scripted.Scripted, scripted.SignedIn]))
    components.registry().add(hooks, "scripted")
    monkeypatch.setattr(scripted.Scripted, "lms", scripted.Lms(), raising=False)
    monkeypatch.setenv("ASKCOURSE_SOURCE_TOKEN", scripted.TOKEN)
    return scripted.Scripted.lms
