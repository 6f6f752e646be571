"""What the stand-ins for Canvas and Moodle share: a server on loopback that records its requests and can misbehave."""

import json
import threading
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, unquote, urlsplit

HOST = "127.0.0.1"


@dataclass
class Request:
    method: str
    path: str
    params: dict  # of the query and the form, each with a list of values
    headers: dict

    def get(self, name, default=""):
        return self.params.get(name, [default])[-1]


@dataclass
class Reply:
    body: object = b""  # bytes, or what goes as JSON
    status: int = 200
    headers: dict = field(default_factory=dict)


SIGN_IN_PAGE = Reply(b"<html><body>Sign in</body></html>", headers={"Content-Type": "text/html"})


def redirect(url):
    return Reply(status=302, headers={"Location": url})


class Server:
    def __init__(self):
        self.requests = []
        self.faults = []

    def fail(self, words, reply, times=10**6):
        """The next requests whose path and parameters hold the words get this reply, or what this function returns."""
        self.faults.append([words, reply, times])

    def answer(self, request):
        raise NotImplementedError

    def _reply_to(self, request):
        self.requests.append(request)
        for fault in self.faults:
            words, reply, times = fault
            if times and words in f"{request.path} {request.params}":
                fault[2] -= 1
                return reply(request) if callable(reply) else reply
        return self.answer(request)

    def __enter__(self):
        reply_to = self._reply_to

        class Handler(BaseHTTPRequestHandler):
            def respond(self):
                url = urlsplit(self.path)
                form = self.rfile.read(int(self.headers.get("Content-Length", 0))).decode()
                params = parse_qs(f"{url.query}&{form}")
                reply = reply_to(Request(self.command, unquote(url.path), params, dict(self.headers)))
                is_json = not isinstance(reply.body, bytes)
                self.send_response(reply.status)
                for name, value in ({"Content-Type": "application/json"} if is_json else {}).items():
                    self.send_header(name, value)
                for name, value in reply.headers.items():
                    self.send_header(name, value)
                self.end_headers()
                self.wfile.write(json.dumps(reply.body).encode() if is_json else reply.body)

            do_GET = do_POST = do_DELETE = respond

            def log_message(self, *words):
                pass

        self._server = ThreadingHTTPServer((HOST, 0), Handler)
        self.origin = f"http://{HOST}:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *error):
        self._server.shutdown()
        self._server.server_close()


class FileStore(Server):
    """Another origin, to which an LMS redirects its downloads. No token may arrive here."""

    def __init__(self):
        super().__init__()
        self.files = {}

    def address_of(self, content):
        self.files[path := f"/stored/{len(self.files)}"] = content
        return f"{self.origin}{path}?signature=signed"

    def answer(self, request):
        return Reply(self.files[request.path], headers={"Content-Type": "application/octet-stream"})


class Lms(Server):
    def __enter__(self):
        self.store = FileStore().__enter__()
        return super().__enter__()

    def __exit__(self, *error):
        self.store.__exit__()
        super().__exit__()
