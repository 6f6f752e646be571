"""Helpers that tests of every package share."""

import os
import shutil
import time
from contextlib import contextmanager
from pathlib import Path

import pytest

# Real course files and labelled question sets are not distributed with the project.
SAMPLES = Path(os.environ.get("ASKCOURSE_SAMPLES", Path(__file__).resolve().parents[2] / "shared"))


def sample(relative_path):
    """The path of a real file. Without the samples' folder the test is skipped, unless one was named."""
    if not SAMPLES.is_dir() and "ASKCOURSE_SAMPLES" not in os.environ:
        pytest.skip("the samples are not distributed with the project; set ASKCOURSE_SAMPLES to their folder")
    if not (path := SAMPLES / relative_path).exists():
        pytest.fail(f"{path} is missing; set ASKCOURSE_SAMPLES to the folder that holds {relative_path}")
    return path


def program(name):
    """The path of a program that pip cannot install. Its absence skips the test, except in CI."""
    if path := shutil.which(name):
        return path
    if os.environ.get("CI"):
        pytest.fail(f"{name} must be installed in CI")
    pytest.skip(f"{name} is not installed")


@contextmanager
def within_cpu_seconds(limit):
    """This thread's own time, which a busy machine does not stretch."""
    start = time.thread_time()
    yield
    assert time.thread_time() - start < limit
