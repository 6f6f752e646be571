import ssl
import subprocess

import pytest

from ragcore import Prompt, Unavailable
from ragcore.llm import chat
from ragcore.llm.providers import Provider
from tests.courses.language_models.scripted import ScriptedServer
from tests.support import program


def reply_of(url, **fields):
    provider = Provider(url=url, model="tiny", local=True, **fields)
    return "".join(chat.Call(provider, Prompt("Greet.", "Hi", 10), 0, stream=False).pieces())


@pytest.fixture
def server():
    scripted = ScriptedServer()
    scripted.will("Hello")
    yield scripted
    scripted.stop()
    chat._client.cache_clear()


@pytest.mark.parametrize("path", ["", "/chat/completions"])
def test_azure_gets_its_version_and_its_key_header(server, monkeypatch, path):
    monkeypatch.setenv("AZURE_KEY", "abc")

    assert reply_of(f"{server.url}{path}?api-version=2024-10-21", key_variable="AZURE_KEY") == "Hello"
    assert server.requests[0].path == "/v1/chat/completions?api-version=2024-10-21"
    assert server.requests[0].headers["api-key"] == "abc"


def test_a_campus_authority_is_trusted_once_it_is_named(server, tmp_path, monkeypatch):
    certificate, key = tmp_path / "campus.pem", tmp_path / "key.pem"
    request = "req -x509 -nodes -newkey ec -pkeyopt ec_paramgen_curve:P-256 -subj /CN=campus -addext"
    made = [*request.split(), "subjectAltName=IP:127.0.0.1", "-out", certificate, "-keyout", key]
    subprocess.run([program("openssl"), *made], check=True, capture_output=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate, key)
    server.socket = context.wrap_socket(server.socket, server_side=True)
    url = server.url.replace("http:", "https:")

    with pytest.raises(Unavailable, match="certificate is not trusted"):
        reply_of(url)
    assert reply_of(url, ca_file=certificate) == "Hello"
    chat._client.cache_clear()
    monkeypatch.setenv("SSL_CERT_FILE", str(certificate))
    assert reply_of(url) == "Hello"
