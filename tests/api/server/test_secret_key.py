import psycopg
import pytest
from django.core.exceptions import ImproperlyConfigured

from api.server import environment as env
from api.server.secret_key import stored_secret
from tests.api.serving import askcourse
from tests.postgres import cluster


@pytest.mark.parametrize("left_over", [None, "\n"])
def test_a_new_site_gets_one_private_key(tmp_path, left_over):
    database = {"ENGINE": "sqlite3", "NAME": tmp_path / "askcourse.sqlite3"}
    if left_over:
        (tmp_path / "secret-key").write_text(left_over)

    assert len(stored_secret(tmp_path, database)) > 32
    assert stored_secret(tmp_path, database) == (tmp_path / "secret-key").read_text()
    assert [(file.name, file.stat().st_mode & 0o077) for file in tmp_path.iterdir()] == [("secret-key", 0)]


@pytest.mark.parametrize("cause", ["missing", "empty"])
def test_a_lost_key_beside_a_database_stops_the_start(tmp_path, cause):
    (tmp_path / "askcourse.sqlite3").write_bytes(b"SQLite format 3")
    if cause == "empty":
        (tmp_path / "secret-key").touch()

    ran = askcourse(tmp_path, "student", "CS101", "ana", "--erase")

    assert ran.returncode and f"secret-key is {cause}" in ran.stderr and "ASKCOURSE_SECRET_KEY" in ran.stderr
    assert "Traceback" not in ran.stderr and not any(path.read_text() for path in tmp_path.glob("secret-key"))


def test_no_key_is_made_for_a_postgresql_database_that_has_courses(tmp_path):
    url = cluster().new_database()
    assert stored_secret(tmp_path, env.postgresql(url))
    with psycopg.connect(url) as connection:
        connection.execute("CREATE TABLE courses_course AS SELECT 1 AS id")
    (tmp_path / "secret-key").unlink()

    with pytest.raises(ImproperlyConfigured, match="is missing"):
        stored_secret(tmp_path, env.postgresql(url))
