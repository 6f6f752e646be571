"""What each release stored still opens whole. If this fails, mend the code or add a migration: the files stay."""

import shutil

import pytest

from tests.api.serving import askcourse
from tests.courses.released.make import FOLDER, SECRET_KEY

INSPECT = "from tests.courses.released.inspect_site import upgrade_and_inspect; upgrade_and_inspect({!r})"


@pytest.mark.parametrize("stored", sorted([*FOLDER.glob("*.backup"), *FOLDER.glob("*.zip")]), ids=lambda p: p.name)
def test_a_site_of_an_earlier_release_works_as_it_did(stored, tmp_path):
    if stored.suffix == ".zip":
        shutil.unpack_archive(stored, tmp_path)
        code, variables = INSPECT.format(""), {}
    else:
        code, variables = INSPECT.format(str(stored)), {"ASKCOURSE_SECRET_KEY": SECRET_KEY}

    ran = askcourse(tmp_path, "shell", "--no-imports", "-c", code, PYTHONPATH=str(FOLDER.parents[2]), **variables)

    assert ran.returncode == 0, ran.stderr
