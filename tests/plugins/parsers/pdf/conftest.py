import pytest

from tests.plugins.parsers.pdf.making import read_file


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    path = tmp_path_factory.mktemp("pdf") / "upload"

    def read_bytes(content, name="notes.pdf", **fields):
        path.write_bytes(content)
        return read_file(path, name, **fields)

    return read_bytes
