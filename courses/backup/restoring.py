"""Fills an empty site from a backup. The database is left at the backup's migrations, for the caller to upgrade."""

import os
from pathlib import Path
from zipfile import ZipFile

from django.apps import apps
from django.conf import settings
from django.core.files import File
from django.core.files.storage import default_storage
from django.db import DataError, connection, transaction
from django.db.migrations.executor import MigrationExecutor
from django.db.migrations.loader import MigrationLoader
from django.db.migrations.recorder import MigrationRecorder

from courses.backup import container, tables
from courses.backup.container import Manifest
from courses.models import Course
from ragcore import InvalidInput


def restore(path: Path) -> Manifest:
    """The rows go in last and together, so a restore that was cut off can simply be run again."""
    _check_database()
    manifest = container.verified_manifest(path)
    models = _models_of(manifest, path)
    _check_secret(manifest)
    with ZipFile(path) as archive:
        for name, checksum in manifest.uploads.items():
            _put_upload(archive, name, checksum)
        drop_tables()
        MigrationExecutor(connection).migrate(manifest.migrations)
        if manifest.secret_key != settings.SECRET_KEY:
            with container.private_draft(settings.ASKCOURSE_HOME / "secret-key") as file:
                file.write(manifest.secret_key.encode())
        with transaction.atomic():
            for label, table in manifest.tables.items():
                with archive.open(container.table_member(label)) as lines:
                    try:
                        tables.load(models[label], table.columns, lines)
                    except DataError as error:
                        cause = str(error).partition("\n")[0]
                        raise InvalidInput(f"This database cannot hold a row of {label}: {cause}.") from error
                tables.set_last_id(models[label], table.last_id)
    return manifest


def _check_database() -> None:
    if Course._meta.db_table in connection.introspection.table_names() and Course.objects.exists():
        raise InvalidInput("This site already has courses. Restore into a new ASKCOURSE_HOME, or an empty database.")
    ours = {app.label for app in apps.get_app_configs()}
    if any(app not in ours for app, _ in MigrationRecorder(connection).applied_migrations()):
        raise InvalidInput("Another program uses this database. Restore into an empty one.")


def _models_of(manifest: Manifest, path: Path) -> dict[str, tables.Model]:
    loader = MigrationLoader(None, replace_migrations=False)
    if not set(manifest.migrations) <= set(loader.disk_migrations):
        raise container.made_by_a_newer_release(path)
    models = tables.models_in(loader.project_state(manifest.migrations))
    for label, table in manifest.tables.items():
        if label not in models or set(table.columns) != set(tables.columns_of(models[label])):
            raise InvalidInput(f"{path} is damaged: the columns of {label} are not those of its release.")
    return models


def _check_secret(manifest: Manifest) -> None:
    if manifest.secret_key == settings.SECRET_KEY:
        return
    if os.environ.get("ASKCOURSE_SECRET_KEY", "").strip():
        raise InvalidInput(
            "ASKCOURSE_SECRET_KEY is not the key of the site that was backed up. Set it to that key, or unset it."
        )
    if any(settings.ASKCOURSE_HOME.glob("indexes/*/*")):
        raise InvalidInput(f"{settings.ASKCOURSE_HOME} belongs to another site. Restore into a new ASKCOURSE_HOME.")


def _put_upload(archive: ZipFile, name: str, checksum: str) -> None:
    if default_storage.exists(name):  # the storage is the old site's, or an earlier restore was cut off
        with default_storage.open(name) as stored:
            if container.checksum_of(stored) == checksum:
                return
        default_storage.delete(name)
    with archive.open(container.upload_member(name)) as member:
        file = File(member)
        file.size = archive.getinfo(container.upload_member(name)).file_size
        default_storage.save(name, file)


def drop_tables() -> None:
    """A site that was started once has today's tables, and the backup may need earlier ones."""
    ours = tuple(f"{app.label}_" for app in apps.get_app_configs())
    with connection.schema_editor() as editor:
        for table in connection.introspection.table_names():
            if table.startswith((*ours, "django_")):
                editor.execute(editor.sql_delete_table % {"table": editor.quote_name(table)})
