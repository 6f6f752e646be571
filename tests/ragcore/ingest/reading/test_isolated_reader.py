import os
import shutil
import subprocess
import sys
import time
import zipfile
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path

import psutil
import pytest

from ragcore import ConfigurationError, Limits, ParseError, Setup, SourceFile, Unavailable
from ragcore.ingest.reading import IsolatedReader
from ragcore.values.documents import MEGABYTE


@pytest.fixture(autouse=True, scope="module")
def installed_plugin(tmp_path_factory):
    info = tmp_path_factory.mktemp("site") / "unruly-1.0.dist-info"
    info.mkdir()
    (info / "METADATA").write_text("Metadata-Version: 2.1\nName: unruly\nVersion: 1.0\n")
    (info / "entry_points.txt").write_text("[askcourse]\nunruly = unruly_plugin\n")
    shutil.copy(Path(__file__).with_name("unruly_plugin.py"), info.parent)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PYTHONPATH", str(info.parent), prepend=os.pathsep)
        yield


@pytest.fixture(scope="module")
def survivor(installed_plugin):
    """One reader for every bad file, so that the child that follows one also meets the next."""
    with IsolatedReader() as reader:
        yield reader


@pytest.fixture
def order(tmp_path):
    def make(action, **limits):
        (tmp_path / action).write_text(action)
        return SourceFile(tmp_path / action, f"{action}.unruly", limits=Limits(**limits))

    return make


def eventually(condition):
    deadline = time.monotonic() + 60
    while not condition() and time.monotonic() < deadline:
        time.sleep(0.02)
    return condition()


def all_ended(pids):
    def ended(pid):
        try:
            return psutil.Process(int(pid)).status() == psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return True

    return eventually(lambda: all(map(ended, pids.split())))


def test_one_child_starts_lazily_and_serves_file_after_file(order, caplog):
    before = psutil.Process().children(), psutil.Process().num_fds()
    with IsolatedReader() as reader:
        assert psutil.Process().children() == before[0]
        pid = reader.read(order("pid")).text
        with pytest.raises(ParseError, match=r"^It has a password\.$"):
            reader.read(order("refuse"))
        assert reader.read(order("chatter")).text == "é" * 300_000
        assert reader.read(order("pid")).text == pid != str(os.getpid())
        pids = reader.read(order("leave_a_helper")).text
    assert all_ended(pids)
    assert (psutil.Process().children(), psutil.Process().num_fds()) == before
    assert "'unbuildable' could not be built: RuntimeError: no licence" in caplog.text


def test_settings_and_relative_paths_reach_the_child_but_the_current_directory_does_not(order, tmp_path, monkeypatch):
    order("settings")
    for module in ("json", "ragcore", "unruly_plugin"):
        (tmp_path / f"{module}.py").write_text("raise SystemExit(9)")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PYTHONPATH", ".", prepend=os.pathsep)
    source = SourceFile(Path("settings"), "강의.unruly", language="ko", include_notes=True)
    with IsolatedReader({"unruly": {"greeting": "bonjour"}}, Setup(language="fr")) as reader:
        assert reader.read(source).text == "bonjour fr ko True 강의.unruly"


@pytest.mark.parametrize(
    ("action", "limits", "message"),
    [
        ("hang", {"seconds": 1}, "time limit of 1 s"),
        ("crash", {}, "crashed.*Segmentation fault"),
        ("quit", {}, "crashed.*exit code 3"),
        ("eat", {"memory_bytes": 300 * MEGABYTE}, "memory limit of 300 MB"),
        ("gulp", {}, "memory limit of 2 GB"),
        ("feed_a_helper", {"memory_bytes": 300 * MEGABYTE}, "memory limit of 300 MB"),
    ],
)
def test_a_bad_file_costs_only_itself(survivor, order, action, limits, message):
    pids = survivor.read(order("leave_a_helper")).text
    with pytest.raises(ParseError, match=message):
        survivor.read(order(action, **limits))
    assert all_ended(pids)
    assert survivor.read(order("settings")).text.startswith("hello en")


def test_a_child_that_died_between_files_is_not_blamed_on_the_next(order):
    with IsolatedReader() as reader:
        pid = reader.read(order("pid")).text
        psutil.Process(int(pid)).kill()
        os.waitid(os.P_PID, int(pid), os.WEXITED | os.WNOWAIT)
        assert reader.read(order("pid")).text != pid


def test_a_kept_child_serves_the_next_reader_with_that_reader_s_settings(order, monkeypatch):
    monkeypatch.setattr("ragcore.ingest.reading.isolated._idle_children", {})
    with IsolatedReader({"unruly": {"greeting": "bonjour"}}, Setup(language="fr"), keep_child=True) as first:
        pid = first.read(order("pid")).text
    with IsolatedReader(keep_child=True) as second:
        assert second.read(order("pid")).text == pid
        assert second.read(order("settings")).text.startswith("hello en")
    psutil.Process(int(pid)).kill()
    os.waitid(os.P_PID, int(pid), os.WEXITED | os.WNOWAIT)
    with closing(IsolatedReader(keep_child=True)) as third:
        assert third.read(order("pid")).text != pid


def test_a_stuck_child_and_its_helper_end_when_the_parent_is_killed(order):
    path = order("hang").path
    program = (
        "import pathlib, sys; from ragcore import SourceFile; from ragcore.ingest.reading import IsolatedReader; "
        "IsolatedReader().read(SourceFile(pathlib.Path(sys.argv[1]), 'a.unruly'))"
    )
    with subprocess.Popen([sys.executable, "-c", program, path]) as parent:
        started = eventually(path.with_suffix(".pids").exists)
        parent.kill()
    assert started
    assert all_ended(path.with_suffix(".pids").read_text())


@pytest.mark.parametrize(
    ("options", "message"),
    [({"unruly": {"colour": 1}}, "'unruly' are wrong. colour"), ({"nope": {}}, "no parser called")],
)
def test_wrong_options_are_not_blamed_on_the_file(order, options, message):
    with IsolatedReader(options) as reader, pytest.raises(ConfigurationError, match=message):
        reader.read(order("pid"))


def test_a_child_that_cannot_start_is_not_blamed_on_the_file(order, monkeypatch):
    monkeypatch.setenv("UNRULY_DIES_AT_IMPORT", "1")
    with IsolatedReader() as reader, pytest.raises(Unavailable, match=r"did not start \(exit code 7\)"):
        reader.read(order("pid"))


def test_archives_are_unpacked_in_the_child(order, tmp_path):
    with zipfile.ZipFile(tmp_path / "upload", "w") as archive:
        archive.writestr(
            "imsmanifest.xml",
            '<manifest><resources><resource type="webcontent" href="week-2.html"/></resources></manifest>',
        )
        archive.writestr("week-2.html", '<meta name="unlock_at" content="2031-03-01T09:00:00"><p>Sorting</p>')
        archive.writestr("logo.png", "picture")
    with IsolatedReader() as reader:
        unpacked = reader.unpack(SourceFile(tmp_path / "upload", "course.imscc"), tmp_path / "out")
        assert reader.unpack(order("pid"), tmp_path / "out") is None
        with pytest.raises(ParseError, match="limit of 1 entries"):
            reader.unpack(SourceFile(tmp_path / "upload", "a.zip", limits=Limits(archive_entries=1)), tmp_path / "out")
    [entry] = unpacked.entries
    assert (entry.metadata, entry.release_at) == ({"week": 2}, datetime(2031, 3, 1, 9, tzinfo=UTC))
    assert "Sorting" in entry.path.read_text()
    assert [(item.name, item.failed) for item in unpacked.skipped] == [("logo.png", False)]
