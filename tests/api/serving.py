"""A real `askcourse serve` on a free loopback port, with a data folder of its own."""

import os
import re
import subprocess
import sys
import time
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from prometheus_client.parser import text_string_to_metric_families


def environment(home, **more):
    """Bytecode is kept, whatever the shell says: compiling the project would take much of each start."""
    inherited = {
        name: value for name, value in os.environ.items() if name not in ("DATABASE_URL", "PYTHONDONTWRITEBYTECODE")
    }
    return inherited | {"ASKCOURSE_HOME": str(home), **more}


def askcourse(home, *words, **variables):
    command = [sys.executable, "-m", "api", *map(str, words)]
    return subprocess.run(command, env=environment(home, **variables), capture_output=True, text=True, check=False)


def eventually(condition, seconds=120):
    """Looks ever less often, since a question takes time from the worker that it waits for."""
    deadline, pause = time.monotonic() + seconds, 0.02
    while not (result := condition()):
        assert time.monotonic() < deadline, "it did not happen in time"
        time.sleep(pause := min(0.2, pause * 1.3))
    return result


@dataclass
class Server:
    process: subprocess.Popen
    log: Path
    url: str = ""
    password: str = ""  # the administrator's, on a first start


@contextmanager
def serving(home, *options, **variables):
    home.mkdir(exist_ok=True)
    log = home / "serve.log"
    with log.open("w") as output:
        command = [sys.executable, "-P", "-m", "api", "serve", "--port", "0", *options]
        process = subprocess.Popen(command, env=environment(home, **variables), stdout=output, stderr=output)
    try:
        eventually(lambda: process.poll() is not None or re.search(r"Password: \S+\n|changepassword", log.read_text()))
        assert process.poll() is None, log.read_text()
        password = re.search(r"Password: (\S+)", log.read_text())
        yield Server(process, log, re.search(r"is at (\S+)/ ", log.read_text())[1], password[1] if password else "")
    finally:
        process.terminate()
        process.wait(60)


def scraped(client, key):
    """One scrape, as a function that adds up the samples with a name and labels."""
    page = client.get("/metrics", headers={"Authorization": f"Bearer {key}"})
    assert page.status_code == 200
    samples = [sample for family in text_string_to_metric_families(page.text) for sample in family.samples]
    return lambda name, **labels: sum(
        sample.value
        for sample in samples
        if sample.name == f"askcourse_{name}" and labels.items() <= sample.labels.items()
    )


def submit(browser, url, fields, **more):
    """Posts a form of the admin, with an httpx client."""
    browser.get(url)
    return browser.post(url, data={"csrfmiddlewaretoken": browser.cookies["askcourse_csrf"], **fields}, **more)
