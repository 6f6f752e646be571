"""A plugin that was written against a release still passes its own tests."""

import shutil

import pytest

from tests.courses.released.make import FOLDER
from tests.ragcore.extension.test_packages import python


@pytest.mark.parametrize("stored", sorted(FOLDER.glob("*.example-plugin.tar.gz")), ids=lambda path: path.name)
def test_the_example_plugin_of_an_earlier_release(stored, tmp_path):
    shutil.unpack_archive(stored, tmp_path)
    report = python("pytest", "-q", cwd=tmp_path, PYTHONPATH=str(tmp_path / "src"), PYTEST_DISABLE_PLUGIN_AUTOLOAD="1")
    assert " passed" in report
