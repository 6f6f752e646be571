"""Statements that every question makes. The ORM would spend several times as long on writing them as they take."""

from datetime import datetime
from typing import Any

from django.db import connection


def run(sql: str, *values: Any) -> list[tuple[Any, ...]]:
    """The rows, if there are any, unconverted: a JSON column is text."""
    adapted = [connection.ops.adapt_datetimefield_value(v) if isinstance(v, datetime) else v for v in values]
    with connection.cursor() as cursor:
        cursor.execute(sql, adapted)
        return cursor.fetchall() if cursor.description else []
