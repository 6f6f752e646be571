"""The secret key in the data folder. It is made once: students' pseudonyms rest on it, so a new one loses them."""

import os
import secrets
import tempfile
from contextlib import suppress
from pathlib import Path
from typing import Any

from django.core.exceptions import ImproperlyConfigured

from api.server.environment import unusable


def stored_secret(home: Path, database: dict[str, Any]) -> str:
    """Processes that start together all end up with the same one."""
    path = home / "secret-key"
    try:
        if key := _read(path):
            return key
        is_used = _is_used(database)
        if is_used is None:  # nothing will work without the database, and the next start looks again
            return secrets.token_urlsafe(50)
        if not is_used:
            _make(path)
        if key := _read(path):
            return key
    except OSError as error:
        raise unusable(home, error) from None
    raise ImproperlyConfigured(
        f"The site has a database, but its secret key {path} is {'empty' if path.exists() else 'missing'}. "
        "Put the file back, or set ASKCOURSE_SECRET_KEY to the key: it is secret_key in a backup's manifest.json. "
        "If it is lost for good, write a new one there (openssl rand -hex 32): sign-ins and links will end, "
        "and students' earlier questions can no longer be exported or erased by their id."
    )


def _read(path: Path) -> str:
    return path.read_text().strip() if path.exists() else ""


def _make(path: Path) -> None:
    if path.exists() and not _read(path):
        path.unlink(missing_ok=True)
    with tempfile.NamedTemporaryFile("w", dir=path.parent) as draft, suppress(FileExistsError):
        draft.write(secrets.token_urlsafe(50))
        draft.flush()
        os.fsync(draft.fileno())
        os.link(draft.name, path)


def _is_used(database: dict[str, Any]) -> bool | None:
    """None if it cannot be reached. Django is not set up yet."""
    if "sqlite" in database["ENGINE"]:
        return database["NAME"].exists() and database["NAME"].stat().st_size > 0
    import psycopg

    names = {"NAME": "dbname", "USER": "user", "PASSWORD": "password", "HOST": "host", "PORT": "port"}
    known = {option.keyword.decode() for option in psycopg.pq.Conninfo.get_defaults()}
    address = {name: database[key] for key, name in names.items() if database.get(key)}
    options = {name: value for name, value in database["OPTIONS"].items() if name in known}
    try:
        with psycopg.connect(**address | options) as connection:
            return connection.execute("SELECT 1 FROM courses_course LIMIT 1").fetchone() is not None
    except psycopg.errors.UndefinedTable:
        return False
    except psycopg.Error:
        return None
