"""A web server on loopback whose pages a test changes as it goes."""

import hashlib
import mimetypes
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class Site:
    """A page is a text, or (status, headers). A list gives its replies in turn, and then stays at the last."""

    def __init__(self, pages):
        self.pages, self.log, self.modified = dict(pages), [], "Mon, 01 Feb 2027 09:00:00 GMT"
        self.otherwise = (404, {})

    def reply(self, path, headers):
        page = self.pages.get(path, self.otherwise)
        if isinstance(page, list):
            page = page.pop(0) if len(page) > 1 else page[0]
        if isinstance(page, tuple):
            return *page, b""
        body = page.encode() if isinstance(page, str) else page
        tag = f'"{hashlib.sha256(body + self.modified.encode()).hexdigest()}"'
        if headers.get("If-None-Match") == tag:
            return 304, {}, b""
        kind = mimetypes.guess_type(path)[0] or "text/html"
        return 200, {"ETag": tag, "Last-Modified": self.modified, "Content-Type": kind}, body

    def sent(self):
        """The paths whose content was sent since the last call."""
        paths, self.log = [path for path, status in self.log if status == 200 and path != "/robots.txt"], []
        return paths


@contextmanager
def serving(pages):
    site = Site(pages)

    class Handler(BaseHTTPRequestHandler):
        protocol_version, disable_nagle_algorithm = "HTTP/1.1", True

        def do_GET(self):
            status, headers, body = site.reply(self.path, self.headers)
            site.log.append((self.path, status))
            self.send_response(status)
            for name, value in {"Content-Length": len(body), **headers}.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, *words):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        site.url = f"http://127.0.0.1:{server.server_port}"
        try:
            yield site
        finally:
            server.shutdown()


def page(text, *links):
    anchors = "".join(f'<li><a href="{link}">More</a></li>' for link in links)
    return f"<html><body><nav><ul>{anchors}</ul></nav><main><p>{text}</p></main></body></html>"


def calendar(*events, head=""):
    """Each event is its lines, with "; " between them."""
    lines = [line for event in events for line in ["BEGIN:VEVENT", *event.split("; "), "END:VEVENT"]]
    opening = ["BEGIN:VCALENDAR", "VERSION:2.0", "PRODID:-//tests//EN", *head.split()]
    return "\r\n".join([*opening, *lines, "END:VCALENDAR", ""])
