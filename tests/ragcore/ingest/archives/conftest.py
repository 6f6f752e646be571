import pytest

from ragcore import Limits, SourceFile
from ragcore.ingest.archives.unpacking import unpack
from tests.ragcore.ingest.archives.packing import zipped


class Report:
    def __init__(self, unpacked):
        self.entries = {entry.name: entry for entry in unpacked.entries}
        self.shown = {name for name, entry in self.entries.items() if not entry.staff_only}
        self.withheld = {name: entry.reason for name, entry in self.entries.items() if entry.staff_only}
        self.skipped = {item.name: item.reason for item in unpacked.skipped if not item.failed}
        self.failed = {item.name: item.reason for item in unpacked.skipped if item.failed}

    def text(self, name):
        return self.entries[name].path.read_text()

    def holds(self, words):
        """Whether they are anywhere in what was written out or reported."""
        written = b"".join(entry.path.read_bytes() for entry in self.entries.values())
        return words.encode() in written or words in repr(vars(self))


@pytest.fixture
def take(tmp_path):
    """Unpacks an archive's bytes, or a mapping of files as a ZIP."""

    def unpack_upload(archive, name="course.zip", language="", **limits):
        (tmp_path / "upload").write_bytes(archive if isinstance(archive, bytes) else zipped(archive))
        unpacked = unpack(SourceFile(tmp_path / "upload", name, language, limits=Limits(**limits)), tmp_path / "out")
        return unpacked and Report(unpacked)

    return unpack_upload
