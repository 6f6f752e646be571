import pytest

from ragcore.llm import reasoning
from ragcore.llm.providers import parse_providers
from tests.courses.language_models.scripted import ScriptedServer
from tests.courses.language_models.texts import ANSWERING, KEY, SYLLABUS


@pytest.fixture
def server():
    scripted = ScriptedServer()
    yield scripted
    scripted.stop()
    reasoning._seen_to_reason.clear()  # a later server may get the same port


@pytest.fixture
def provide(server, settings, monkeypatch):
    """provide(timeout=1) defines the provider "own", on the scripted server."""
    monkeypatch.setenv("OWN_KEY", KEY)

    def define(**fields):
        usual = {"url": server.url, "model": "tiny", "local": "true", "key_variable": "OWN_KEY"}
        fields = usual | {"price_input": 0.01, "price_output": 0.03} | fields
        settings.ASKCOURSE_PROVIDERS = parse_providers(f"own.{name}={value}" for name, value in fields.items())

    define()
    return define


@pytest.fixture
def written_course(make_course, provide):
    """written_course("generator.hints=true") gives a course whose answers the scripted server writes."""

    def make(*settings, files=None, **more):
        chosen = ["generator=openai-compatible", "llm.provider=own", *ANSWERING, *settings]
        return make_course(files or {"syllabus.md": SYLLABUS}, configure=chosen, **more)

    return make
