"""One call to a chat-completions server, under one deadline.

No error repeats what the server or the HTTP library said, since either may echo the key or the question.
"""

import functools
import json
import os
import queue
import ssl
import threading
import time
from collections.abc import Generator, Iterator
from contextlib import suppress
from email.utils import parsedate_to_datetime
from pathlib import Path
from typing import Any, TypeGuard

import httpx

from ragcore.errors import Unavailable
from ragcore.extension.contracts import Prompt
from ragcore.llm.providers import Provider

ATTEMPTS = 3
FIRST_PAUSE_SECONDS = 0.25
MOST_REPLY_BYTES = 8 * 1024 * 1024
_MALFORMED = "The provider's reply is not a chat completion."
_UNREACHED = "The provider cannot be reached. Check its url."
_UNTRUSTED = "The provider's certificate is not trusted. Give its authority's certificate, as PEM, in ca_file."
_ADVICE = {
    400: " Check the provider's model, context, limit_field and reasoning_effort.",
    401: " Check its key.",
    403: " Check its key.",
    404: " Check the provider's url and model.",
    429: " It is busy, or its quota is used up.",
}


@functools.cache
def _client(local: bool, ca_file: Path | None, process_id: int) -> httpx.Client:
    """What is meant for a local provider must not leave through a proxy named in the environment."""
    # Made here, since a client that ignores the environment would ignore SSL_CERT_FILE too.
    trusted = ssl.create_default_context(cafile=ca_file) if ca_file else httpx.create_ssl_context()
    return httpx.Client(trust_env=not local, verify=trusted, follow_redirects=False)


class Call:
    """A thread does the reading, because HTTP timeouts bound each read, and not a server that trickles."""

    def __init__(self, provider: Provider, prompt: Prompt, reasoning_tokens: int, *, stream: bool) -> None:
        self._provider, self._headers = provider, provider.headers()
        self.most_output = prompt.most_tokens + reasoning_tokens
        self._body: dict[str, Any] = {
            "model": provider.model,
            "messages": [{"role": "system", "content": prompt.instructions}, {"role": "user", "content": prompt.text}],
            provider.limit_field: self.most_output,
            "stream": stream,
            **({"stream_options": {"include_usage": True}} if stream else {}),
            **({} if reasoning_tokens else {"temperature": 0}),  # reasoning models refuse one
            **({"reasoning_effort": provider.reasoning_effort} if provider.reasoning_effort else {}),
        }
        self._deadline = time.monotonic() + provider.timeout
        self._pieces: queue.SimpleQueue[str | Unavailable | None] = queue.SimpleQueue()
        self._abandoned = threading.Event()
        self.billable = False  # the server may have started work
        self.written: list[str] = []  # reasoning included
        self.reasoned = False  # the server sent or counted reasoning apart from the reply
        self.counted: tuple[int, int] | None = None  # the provider's own figures, in and out
        self.finish_reason = ""

    def pieces(self) -> Generator[str, None, None]:
        """Closing this hangs up on the server, which stops it writing."""
        threading.Thread(target=self._work, name="chat", daemon=True).start()
        try:
            while (piece := self._pieces.get(timeout=max(self._seconds_left, 0))) is not None:
                if isinstance(piece, Unavailable):
                    raise piece
                yield piece
        except queue.Empty:
            raise self._late() from None
        finally:
            self._abandoned.set()

    @property
    def _seconds_left(self) -> float:
        return self._deadline - time.monotonic()

    def _late(self) -> Unavailable:
        return Unavailable(f"The provider did not finish within {self._provider.timeout:g} seconds.")

    def _work(self) -> None:
        failure = None
        try:
            self._exchange()
        except Unavailable as error:
            failure = error
        except (httpx.ConnectError, httpx.ConnectTimeout, httpx.InvalidURL, ssl.SSLError) as error:
            self.billable, failure = False, Unavailable(_UNTRUSTED if "CERTIFICATE" in str(error) else _UNREACHED)
        except httpx.TimeoutException:
            failure = self._late()
        except httpx.HTTPError as error:
            failure = Unavailable(f"The connection to the provider broke ({type(error).__name__}).")
        except Exception:  # whatever shape the reply has, the caller must not be left waiting
            failure = Unavailable(_MALFORMED)
        self._pieces.put(failure)

    def _exchange(self) -> None:
        client, url = _client(self._provider.local, self._provider.ca_file, os.getpid()), self._provider.endpoint
        for attempt in range(1, ATTEMPTS + 1):
            self.billable = True
            seconds = max(self._seconds_left, 0.001)
            with client.stream("POST", url, json=self._body, headers=self._headers, timeout=seconds) as response:
                if (status := response.status_code) == httpx.codes.OK:
                    return self._read(response)
                self.billable = False
                # Only these two say that nothing was done, and that a later try may work.
                passing = status in (429, 503) and b"insufficient_quota" not in b"".join(self._chunks(response))
            pause = _pause(response.headers, attempt)
            if not passing or attempt == ATTEMPTS or pause >= self._seconds_left or self._abandoned.wait(pause):
                break
        raise Unavailable(f"The provider answered with status {status}.{_ADVICE.get(status, '')}")

    def _chunks(self, response: httpx.Response) -> Iterator[bytes]:
        size = 0
        for chunk in response.iter_bytes():
            if self._abandoned.is_set() or self._seconds_left < 0:
                raise self._late()
            if (size := size + len(chunk)) > MOST_REPLY_BYTES:
                raise Unavailable("The provider's reply is far longer than was asked for.")
            yield chunk

    def _read(self, response: httpx.Response) -> None:
        chunks = self._chunks(response)
        streamed = "text/event-stream" in response.headers.get("content-type", "")
        for data in _event_data(chunks) if streamed else [b"".join(chunks)]:
            if data == b"[DONE]":
                break
            self._take(json.loads(data))
        if not self.finish_reason:
            raise Unavailable("The provider's reply broke off.")
        if self.finish_reason in ("content_filter", "error", "abort"):
            raise Unavailable(f"The provider ended its reply early ({self.finish_reason}).")

    def _take(self, message: dict[str, Any]) -> None:
        if message.get("error"):
            raise Unavailable("The provider reported an error in its reply.")
        self._count(message.get("usage") or {})
        for choice in (message.get("choices") or [])[:1]:
            said = choice.get("delta") or choice.get("message") or {}
            text = said.get("content") or ""
            if not isinstance(text, str):
                raise Unavailable(_MALFORMED)
            reasoning = said.get("reasoning_content") or said.get("reasoning") or ""
            self.reasoned = self.reasoned or bool(reasoning)
            self.written.append(f"{reasoning}{text}")
            self.finish_reason = choice.get("finish_reason") or self.finish_reason
            if text:
                self._pieces.put(text)

    def _count(self, usage: dict[str, Any]) -> None:
        """Some providers leave reasoning out of `completion_tokens`, and charge for it all the same."""
        details = usage.get("completion_tokens_details") or {}
        counts = [usage.get(f"{name}_tokens") for name in ("prompt", "completion", "total")]
        if all(map(_is_count, counts[:2])) and any(counts[:2]):
            read, written, total, reasoning = (
                count if _is_count(count) else 0 for count in [*counts, details.get("reasoning_tokens")]
            )
            whole = max(total - read, written + reasoning if reasoning > written else written)
            self.counted, self.reasoned = (read, whole), self.reasoned or reasoning > 0 or whole > written


def _is_count(count: object) -> TypeGuard[int]:
    return type(count) is int and 0 <= count < 10**8


def _event_data(chunks: Iterator[bytes]) -> Iterator[bytes]:
    """Split as bytes: text would also split at U+2028, which JSON may hold."""
    rest = b""
    for chunk in chunks:
        *lines, rest = (rest + chunk).split(b"\n")
        yield from (data for line in lines if line.startswith(b"data:") and (data := line[5:].strip()))
    if rest.startswith(b"data:"):
        yield rest[5:].strip()


def _pause(headers: httpx.Headers, attempt: int) -> float:
    with suppress(KeyError, ValueError):
        return max(0.0, float(headers["retry-after-ms"]) / 1000)
    with suppress(KeyError, ValueError):
        return max(0.0, float(headers["retry-after"]))
    with suppress(KeyError, ValueError):
        return max(0.0, parsedate_to_datetime(headers["retry-after"]).timestamp() - time.time())
    return FIRST_PAUSE_SECONDS * 2 ** (attempt - 1)
