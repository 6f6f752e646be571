"""Writes a backup of one moment, while the site goes on serving."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from zipfile import ZipFile

from django.conf import settings
from django.core.files.storage import default_storage
from django.db import connection, models, transaction
from django.db.migrations.loader import MigrationLoader
from django.utils import timezone

from courses.backup import container, tables
from courses.backup.container import Manifest, Table
from ragcore import InvalidInput

# Sign-ins, queues and caches, which a new site starts without.
PASSING = {
    *("sessions.session", "django_q.ormq", "django_q.task"),
    *("courses.cacheentry", "courses.dailytotals", "courses.questioncount", "courses.worker"),
    *("courses.delivery", "courses.retrieverindex", "courses.submission"),
}


@dataclass(frozen=True)
class Saved:
    manifest: Manifest
    missing: list[str]  # uploads that the database names and the storage lacks


def back_up(path: Path) -> Saved:
    loader = MigrationLoader(connection)
    migrations = _last_applied(loader)
    everything = tables.models_in(loader.project_state(migrations))
    kept = {label: model for label, model in everything.items() if label not in PASSING}
    with container.creating(path) as archive:
        copied: dict[str, str] = {}
        # Most are copied first, to keep the transaction short. One that vanishes under it calls for a later moment.
        missing = _copy_uploads(archive, _uploads_named(kept.values()), copied)
        while True:
            with _one_moment():
                named, known = _uploads_named(kept.values()), missing
                missing = _copy_uploads(archive, named, copied)
                if missing <= known:
                    manifest = Manifest(
                        format=container.FORMAT,
                        created_at=timezone.now(),
                        secret_key=settings.SECRET_KEY,
                        migrations=migrations,
                        tables={label: _copy_table(archive, label, model) for label, model in kept.items()},
                        uploads={name: copied[name] for name in sorted(named - missing)},
                    )
                    break
        archive.writestr(container.MANIFEST, manifest.model_dump_json(indent=1))
    return Saved(manifest, sorted(missing))


def _last_applied(loader: MigrationLoader) -> list[tuple[str, str]]:
    applied = set(loader.applied_migrations)
    if not any(app == "courses" for app, _ in applied):
        raise InvalidInput("There is no site to back up. Check ASKCOURSE_HOME and DATABASE_URL.")
    if any(key[0] == "courses" and key not in loader.disk_migrations for key in applied):
        raise InvalidInput("The database is from a newer askcourse. Back it up with that one.")
    nodes = [node for key, node in loader.graph.node_map.items() if key in applied]
    return sorted(
        node.key for node in nodes if not any(child.key in applied and child[0] == node[0] for child in node.children)
    )


@contextmanager
def _one_moment() -> Iterator[None]:
    """Every query sees the same state, and no writer has to wait."""
    transaction.set_autocommit(False)  # and not `atomic`, which on SQLite takes the write lock
    try:
        with connection.cursor() as cursor:
            is_sqlite = connection.vendor == "sqlite"
            cursor.execute("BEGIN" if is_sqlite else "SET TRANSACTION ISOLATION LEVEL REPEATABLE READ READ ONLY")
        with transaction.atomic():  # or each cursor would copy its whole table on the server
            yield
    finally:
        transaction.rollback()
        transaction.set_autocommit(True)


def _uploads_named(kept: Iterable[tables.Model]) -> set[str]:
    return {
        name
        for model in kept
        for column, field in tables.columns_of(model).items()
        if isinstance(field, models.FileField)
        for name in model._base_manager.values_list(column, flat=True)
        if name
    }


def _copy_uploads(archive: ZipFile, names: set[str], copied: dict[str, str]) -> set[str]:
    """Adds their checksums to `copied`, and returns those that are missing. A stored file never changes."""
    for name in sorted(names - copied.keys()):
        try:
            file = default_storage.open(name)
        except FileNotFoundError:
            continue
        with file:
            copied[name] = container.write_member(archive, container.upload_member(name), file.chunks())
    return names - copied.keys()


def _copy_table(archive: ZipFile, label: str, model: tables.Model) -> Table:
    return Table(
        columns=list(tables.columns_of(model)),
        rows=model._base_manager.count(),
        last_id=tables.last_id(model),
        checksum=container.write_member(archive, container.table_member(label), tables.dump(model)),
    )
