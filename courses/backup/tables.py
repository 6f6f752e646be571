"""Any model's rows as lines of JSON, the same from SQLite and from PostgreSQL."""

import base64
import json
from collections.abc import Iterable, Iterator, Sequence
from datetime import date, time, timedelta
from typing import Any

from django.db import connection, models
from django.db.migrations.state import ProjectState
from django.utils.duration import duration_iso_string

Model = type[models.Model]
ROWS_READ = 20  # few, since one row can hold the text of a whole book
BYTES_WRITTEN = 2_000_000


def models_in(state: ProjectState) -> dict[str, Model]:
    """Those with a table, as the migrations describe them: the classes in the code may be newer than the database."""
    found = state.apps.get_models(include_auto_created=True)
    return {model._meta.label_lower: model for model in found if model._meta.managed and not model._meta.proxy}


def columns_of(model: Model) -> dict[str, models.Field]:
    return {field.attname: field for field in model._meta.concrete_fields if not field.generated}


def dump(model: Model) -> Iterator[bytes]:
    for row in model._base_manager.order_by("pk").values_list(*columns_of(model)).iterator(ROWS_READ):
        yield json.dumps(row, separators=(",", ":"), default=_as_text).encode() + b"\n"


def _as_text(value: object) -> str:
    """In the form that the field's `to_python` reads."""
    if isinstance(value, bytes | memoryview):
        return base64.b64encode(value).decode()
    if isinstance(value, timedelta):
        return duration_iso_string(value)
    return value.isoformat() if isinstance(value, date | time) else str(value)


def load(model: Model, columns: Sequence[str], lines: Iterable[bytes]) -> None:
    """In plain SQL, since saving a model would stamp it with the present time."""
    fields, quote = [columns_of(model)[name] for name in columns], connection.ops.quote_name
    table, names = quote(model._meta.db_table), ", ".join(quote(str(field.column)) for field in fields)
    insert = f"INSERT INTO {table} ({names}) VALUES ({', '.join(['%s'] * len(fields))})"
    with connection.cursor() as cursor:
        cursor.execute(f"DELETE FROM {table}")  # a migration may have put rows there
        for batch in _batches(lines):
            cursor.executemany(insert, [_row(fields, line) for line in batch])


def _batches(lines: Iterable[bytes]) -> Iterator[list[bytes]]:
    batch, size = [], 0
    for line in lines:
        batch.append(line)
        if (size := size + len(line)) >= BYTES_WRITTEN:
            yield batch
            batch, size = [], 0
    yield batch


def _row(fields: Sequence[models.Field], line: bytes) -> list[Any]:
    values = json.loads(line)
    if connection.vendor == "postgresql" and rb"\u0000" in line:
        values = _without_nul(values)
    return [
        field.get_db_prep_save(None if value is None else field.to_python(value), connection)
        for field, value in zip(fields, values, strict=True)
    ]


def _without_nul(value: Any) -> Any:
    """SQLite stores this character, and PostgreSQL cannot."""
    if isinstance(value, dict):
        return {_without_nul(key): _without_nul(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_without_nul(item) for item in value]
    return value.replace("\0", "") if isinstance(value, str) else value


def last_id(model: Model) -> int | None:
    """Signed links hold ids, so that of a deleted row must never be given out again."""
    if not (field := model._meta.auto_field):
        return None
    with connection.cursor() as cursor:
        if connection.vendor == "sqlite":
            cursor.execute("SELECT max(seq) FROM sqlite_sequence WHERE name = %s", [model._meta.db_table])
        else:
            query = "SELECT pg_sequence_last_value(pg_get_serial_sequence(%s, %s)::regclass)"
            cursor.execute(query, [model._meta.db_table, field.column])
        return cursor.fetchone()[0]


def set_last_id(model: Model, last: int | None) -> None:
    if not (last and (field := model._meta.auto_field)):
        return
    table = model._meta.db_table
    with connection.cursor() as cursor:
        if connection.vendor == "sqlite":
            cursor.execute("DELETE FROM sqlite_sequence WHERE name = %s", [table])
            cursor.execute("INSERT INTO sqlite_sequence (name, seq) VALUES (%s, %s)", [table, last])
        else:
            cursor.execute("SELECT setval(pg_get_serial_sequence(%s, %s), %s)", [table, field.column, last])
