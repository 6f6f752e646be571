import re
import runpy
from pathlib import Path

import pytest
from django.core.exceptions import ImproperlyConfigured

from api import settings
from api.server import environment as env
from api.server import notification_settings
from courses.components import limits
from ragcore import Limits


@pytest.mark.parametrize(
    ("parse", "text"),
    [
        (env.count, "0"),
        (env.count, "1.5"),
        (env.count_up_to(10), "11"),
        (env.flag, "maybe"),
        (env.device, "gpu"),
        (env.price, "nan"),
        (env.price, "-1"),
        (env.address, "ask.example.edu"),
        (env.address, "https://example.edu/ask"),
        (env.address, "http://ask.example.edu:82o6"),
        (env.address, "http://ask.example.edu:70000"),
        (env.time_zone, "Mars/Olympus"),
        (env.secret, "short"),
        (env.model_labels, "embeder.big=some/model"),
        (env.model_labels, "embedder.big='unclosed"),
        (env.hosts, "https://lms.example.edu"),
        (env.oauth_keys, "lms.example.edu=no-secret"),
        (env.folders_apart_from(Path("/srv/askcourse")), "/srv/notes,/srv"),
        (env.postgresql, "mysql://localhost/db"),
    ],
)
def test_a_wrong_value_names_its_variable(monkeypatch, parse, text):
    monkeypatch.setenv("ASKCOURSE_EXAMPLE", text)
    with pytest.raises(ImproperlyConfigured, match="ASKCOURSE_EXAMPLE is not valid"):
        env.read("ASKCOURSE_EXAMPLE", parse, None)


def test_flags_and_choices_are_taken_in_any_letter_case():
    assert [env.flag(text) for text in ("true", "True", "1", "FALSE", "0")] == [True, True, True, False, False]
    assert [env.one_of("DEBUG", "INFO")("debug"), env.device("CPU"), env.device("cuda:1")] == ["DEBUG", "cpu", "cuda:1"]


def test_developer_keys_are_kept_by_host():
    assert env.oauth_keys("LMS.example:8443=17:a:b, b.example=2:c") == {
        "lms.example:8443": ("17", "a:b"),
        "b.example": ("2", "c"),
    }


def test_model_labels_take_names_and_folders():
    labels = env.model_labels("embedder.big=org/model 'reranker.own=./my models/r'")
    assert labels == {"embedder": {"big": "org/model"}, "reranker": {"own": str(Path("my models/r").resolve())}}


def test_the_default_limits_are_those_of_the_library():
    assert limits() == Limits()


def test_every_setting_is_documented():
    manual = (Path(__file__).parents[3] / "docs/operations.md").read_text()
    variables = re.findall(r'read\(\s*"([A-Z]\w+)"', Path(settings.__file__).read_text())
    assert variables and not [name for name in variables if f"`{name}`" not in manual]


def test_a_mail_server_is_read_from_its_address():
    read = notification_settings.mail_server("smtp+tls://ask%40example.edu:p%2Fw@mail.example.edu")
    assert [*read.values()] == ["smtp+tls", "mail.example.edu", 587, "ask@example.edu", "p/w"]


@pytest.mark.parametrize(
    ("variables", "complaint"),
    [
        ({"EMAIL_URL": "smtp://ask:hunter2@127.0.0.1"}, "in the clear"),
        ({"EMAIL_URL": "smtp+tls://ask:hunter2/x@127.0.0.1"}, "percent-encoded"),
        ({"EMAIL_URL": "smtp+tls://ask:hunter2"}, "port is not a number"),
        ({"EMAIL_URL": "smtp://127.0.0.1", "URL": "http://127.0.0.1"}, "needs ASKCOURSE_EMAIL_FROM"),
        ({"EMAIL_FROM": "askcourse"}, "not an email address"),
        ({"WEBHOOK_URL": "127.0.0.1/hunter2"}, "starts with https://"),
        ({"WEBHOOK_URL": "http://127.0.0.1/hunter2"}, "needs ASKCOURSE_WEBHOOK_SECRET"),
        ({"WEBHOOK_SECRET": "whsec_hunter2="}, "24 to 64 bytes"),
        ({"DIGEST_HOUR": "24"}, "0 to 23"),
    ],
)
def test_notifications_that_are_half_set_up_stop_the_program_and_quote_no_secret(monkeypatch, variables, complaint):
    for name, value in variables.items():
        monkeypatch.setenv(f"ASKCOURSE_{name}", value)
    with pytest.raises(ImproperlyConfigured, match=complaint) as raised:
        runpy.run_path(settings.__file__)
    assert "hunter2" not in str(raised.value)
