import subprocess
import sys

import pytest

from ragcore import ConfigurationError
from ragcore.llm.providers import parse_providers
from ragcore.run import Prices

HOSTED = ["a.url=https://llm.example.edu/v1", "a.model=m"]


@pytest.mark.parametrize(
    ("setting", "cause"),
    [
        ("a.key_variable=sk-secret", "not the key itself"),
        ("a.key=sk-secret", "has no 'key'"),
        ("sk-secret", "Item 3 is not of the form"),
        ("a.url=https://me:sk-secret@llm.example.edu/v1", "no password"),
        ("a.url=https://llm.example.edu/v1?api-version=1&key=sk-secret", "no query but api-version"),
        ("a.ca_file=/no/such/secret.pem", "a.ca_file"),
        ("a.url=http://llm.example.edu/v1", "unless the provider is marked local"),
        ("a.price_input=-1", "a.price_input"),
        ("b.model=m", "b.url"),
    ],
)
def test_a_wrong_setting_is_named_and_no_key_is_repeated(setting, cause):
    with pytest.raises(ConfigurationError, match=cause) as raised:
        parse_providers([*HOSTED, setting])
    assert "secret" not in str(raised.value)


def test_a_provider_without_prices_has_the_sites_unless_it_is_local():
    prices = [Prices(1, 2).of(parse_providers([*HOSTED, more])["a"]) for more in ("a.price_input=0.5", "a.local=true")]

    assert prices == [Prices(0.5, 2), Prices(0, 0)]


def test_the_pipeline_imports_no_http_client_until_a_course_has_a_model():
    code = "import sys, ragcore.pipeline, plugins.generators, plugins.scorers; sys.exit('httpx' in sys.modules)"

    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
