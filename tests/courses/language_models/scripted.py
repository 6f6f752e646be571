"""A chat-completions server on loopback that does as a test tells it, faults included."""

import json
import re
import threading
import time
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

USAGE = {"prompt_tokens": 100, "completion_tokens": 20}


def says(text, finish="stop", usage=USAGE):
    def reply(exchange):
        if not exchange.body["stream"]:
            choice = {"message": {"content": text}, "finish_reason": finish}
            return exchange.whole(200, json.dumps({"choices": [choice], "usage": usage}))
        exchange.write(text)
        exchange.event({"choices": [{"delta": {}, "finish_reason": finish}]})
        exchange.event({"choices": [], "usage": usage})
        return exchange.raw("data: [DONE]\n\n")

    return reply


def status(code, body="{}", **headers):
    return lambda exchange: exchange.whole(code, body, {name.replace("_", "-"): v for name, v in headers.items()})


def breaks_off(text, last=""):
    def reply(exchange):
        exchange.write(text)
        exchange.raw(last)

    return reply


def stalls(exchange):
    exchange.server.closing.wait(30)


def goes_on(text, then=""):
    """Never falls silent and never ends, until the client hangs up."""

    def reply(exchange):
        exchange.write(text)
        try:
            while not exchange.server.closing.wait(0.02):
                exchange.write(then)
        except OSError:
            exchange.server.hung_up.set()

    return reply


def slowly(reply, seconds):
    return lambda exchange: (time.sleep(seconds), reply(exchange))


class _Exchange(BaseHTTPRequestHandler):
    streaming = False

    def do_POST(self):
        self.body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        with self.server.lock:
            self.server.requests.append(self)
            reply = self.server.script.pop(0) if len(self.server.script) > 1 else self.server.script[0]
        with suppress(OSError):
            reply(self)

    def whole(self, code, body, headers=None):
        self.send_response(code)
        for name, value in {"Content-Type": "application/json", **(headers or {})}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body.encode())

    def raw(self, text):
        if not self.streaming:
            self.streaming = True
            self.whole(200, "", {"Content-Type": "text/event-stream"})
        self.wfile.write(text.encode())

    def event(self, message):
        self.raw(f"data: {json.dumps(message, ensure_ascii=False)}\r\n\r\n")

    def write(self, text):
        self.raw(": still here\n\n")
        self.event({"choices": [{"delta": {"role": "assistant", "content": None}}]})
        for piece in re.findall(r"(?s).{1,5}", text):
            self.event({"choices": [{"delta": {"content": piece}}]})

    def log_message(self, *arguments):
        pass


class ScriptedServer(ThreadingHTTPServer):
    request_queue_size = 32

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Exchange)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.script, self.requests = [status(500)], []
        self.lock, self.closing, self.hung_up = threading.Lock(), threading.Event(), threading.Event()
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()

    def will(self, *replies):
        """One for each request, the last again and again. Text stands for `says(text)`."""
        self.script = [says(reply) if isinstance(reply, str) else reply for reply in replies]

    def prompt(self, number=-1):
        return [message["content"] for message in self.requests[number].body["messages"]]

    def stop(self):
        self.closing.set()
        self.shutdown()
        self.server_close()
