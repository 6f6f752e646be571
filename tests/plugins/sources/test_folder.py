import tempfile
from contextlib import contextmanager
from pathlib import Path

import pytest

from plugins.sources.folder import FolderSource
from ragcore import InvalidInput, SourceError, SourceRequest
from ragcore.testing import SourceContract


class TestContract(SourceContract):
    component = FolderSource

    @contextmanager
    def holding(self, text):
        with tempfile.TemporaryDirectory() as folder:
            (Path(folder) / "notes.md").write_text(text)
            yield folder


@pytest.fixture
def root(write_files):
    files = ["root/cs/a.md", "root/cs/sub/b.md", "root/cs/.env", "root/cs/.git/config", "root/other/c.md", "outer/d.md"]
    return write_files(dict.fromkeys(files, "Text")).resolve() / "root"


def request(root, address, **more):
    return SourceRequest(str(address), web=None, folders=(root,), **more)


def test_dot_files_and_links_that_lead_away_are_left_out(root):
    links = {"in.md": "a.md", "out.md": "../../outer/d.md", "next.md": "../other/c.md", "git": ".git/config", "up": "."}
    for name, target in links.items():
        (root / "cs" / name).symlink_to(target)
    warnings = []
    items = FolderSource().items(request(root, root / "cs", warn=warnings.append))
    assert ([item.name for item in items], len(warnings)) == (["a.md", "in.md", "sub/b.md"], 4)


@pytest.mark.parametrize("path", ["../outer", "away", "cs/.git", "../root-2"])
def test_only_folders_below_a_root_are_accepted(root, path):
    (root / "away").symlink_to("../outer")
    with pytest.raises(InvalidInput, match="below"):
        FolderSource().checked_address(request(root, root / path))
    with pytest.raises(SourceError, match="below"):
        FolderSource().items(request(root, root / path))


def test_an_empty_folder_may_be_unmounted(root):
    (root / "mount").mkdir()
    with pytest.raises(SourceError, match="mounted"):
        FolderSource().items(request(root, root / "mount"))
