"""A real mail server and a real webhook receiver, on loopback."""

import asyncio
import base64
import email
import email.policy
import socket
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from aiosmtpd.controller import Controller
from standardwebhooks import Webhook

SITE = "https://ask.example.edu"


class Mailbox:
    def __init__(self):
        self.messages, self.refusals, self.slow = [], {}, False

    async def handle_RCPT(self, server, session, envelope, address, options):
        envelope.rcpt_tos.append(address)
        return self.refusals.get(address, "250 OK")

    async def handle_DATA(self, server, session, envelope):
        self.messages.append(email.message_from_bytes(envelope.content, policy=email.policy.default))
        await asyncio.sleep(5 if self.slow else 0)
        return "250 OK"

    def taken(self):
        """The recipient and subject of each message since the last call."""
        messages, self.messages = self.messages, []
        return sorted((message["To"], message["Subject"]) for message in messages)


@pytest.fixture
def closed_port():
    """Ours, and nothing listens on it."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield held.getsockname()[1]


@pytest.fixture
def mailbox(settings):
    with socket.create_server(("127.0.0.1", 0)) as free:  # the controller cannot choose a port
        port = free.getsockname()[1]
    server = Controller(Mailbox(), "127.0.0.1", port, server_hostname="localhost")
    server.start()
    settings.EMAIL_BACKEND = "django.core.mail.backends.smtp.EmailBackend"
    settings.EMAIL_HOST, settings.EMAIL_PORT, settings.DEFAULT_FROM_EMAIL = "127.0.0.1", port, "ask@example.edu"
    settings.ASKCOURSE_URL = SITE
    yield server.handler
    server.stop()


class Receiving(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"]))
        self.server.events.append((self.headers["webhook-id"], self.server.verifier.verify(body, dict(self.headers))))
        self.server.may_reply.wait()
        self.send_response(self.server.status)
        self.send_header("Location", "/elsewhere")
        self.end_headers()

    def log_message(self, *args):
        pass


@pytest.fixture
def receiver(settings):
    """Its `events` are the id and body of each request whose signature holds."""
    with ThreadingHTTPServer(("127.0.0.1", 0), Receiving) as server:
        settings.ASKCOURSE_URL = SITE
        settings.ASKCOURSE_WEBHOOK_URL = f"http://127.0.0.1:{server.server_port}/hook"
        settings.ASKCOURSE_WEBHOOK_SECRET = f"whsec_{base64.b64encode(bytes(range(32))).decode()}"
        server.events, server.status, server.verifier = [], 204, Webhook(settings.ASKCOURSE_WEBHOOK_SECRET)
        server.may_reply = threading.Event()
        server.may_reply.set()
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.may_reply.set()
        server.shutdown()
