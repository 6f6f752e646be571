import re

from django.db import migrations, models
from django.db.backends.base.schema import BaseDatabaseSchemaEditor
from django.db.migrations.state import StateApps


def drop_pgvector_tables(apps: StateApps, editor: BaseDatabaseSchemaEditor) -> None:
    """No row would name them, so nothing would ever drop them. Those in use are made again."""
    for table in editor.connection.introspection.table_names():
        if re.fullmatch(r"pgvector_[0-9a-f]{32}_[0-9a-f]{16}", table):
            editor.execute(f"DROP TABLE {table}")


class Migration(migrations.Migration):
    dependencies = [
        ("courses", "0001_initial"),
    ]

    operations = [
        migrations.RunPython(drop_pgvector_tables, migrations.RunPython.noop),
        migrations.CreateModel(
            name="RetrieverIndex",
            fields=[
                ("id", models.CharField(max_length=32, primary_key=True, serialize=False)),
                ("build", models.UUIDField()),
                ("retriever", models.JSONField()),
            ],
        ),
        migrations.AddField(
            model_name="calibration",
            name="attempts",
            field=models.PositiveSmallIntegerField(default=0),
        ),
        migrations.AddField(
            model_name="calibration",
            name="finished_at",
            field=models.DateTimeField(null=True),
        ),
        migrations.AddField(
            model_name="calibration",
            name="runner",
            field=models.CharField(blank=True, max_length=300),
        ),
        migrations.AddField(
            model_name="evaluation",
            name="attempts",
            field=models.PositiveSmallIntegerField(default=0),
        ),
        migrations.AddField(
            model_name="evaluation",
            name="finished_at",
            field=models.DateTimeField(null=True),
        ),
        migrations.AddField(
            model_name="evaluation",
            name="runner",
            field=models.CharField(blank=True, max_length=300),
        ),
    ]
