import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("courses", "0004_turns"),
    ]

    operations = [
        migrations.CreateModel(
            name="Submission",
            fields=[
                ("digest", models.CharField(max_length=64, primary_key=True, serialize=False)),
                ("created_at", models.DateTimeField(db_index=True, default=django.utils.timezone.now)),
            ],
        ),
        migrations.AddField(
            model_name="archive",
            name="removed",
            field=models.JSONField(default=list),
        ),
        migrations.AddField(
            model_name="material",
            name="edited_at",
            field=models.DateTimeField(editable=False, null=True),
        ),
        migrations.AddField(
            model_name="material",
            name="file_given_at",
            field=models.DateTimeField(editable=False, null=True),
        ),
        migrations.AddField(
            model_name="material",
            name="override",
            field=models.CharField(
                blank=True,
                choices=[("", "Follow the schedule"), ("released", "Released now"), ("hidden", "Withdrawn now")],
                default="",
                help_text="Sets the dates aside, and keeps them. A withdrawal time that is still to come applies all the same.",
                max_length=8,
                verbose_name="by hand",
            ),
        ),
        migrations.AddField(
            model_name="material",
            name="override_at",
            field=models.DateTimeField(editable=False, null=True),
        ),
        migrations.AddField(
            model_name="material",
            name="source_release_at",
            field=models.DateTimeField(editable=False, null=True),
        ),
        migrations.AddField(
            model_name="material",
            name="source_staff_only",
            field=models.BooleanField(default=False, editable=False),
        ),
        migrations.AddField(
            model_name="material",
            name="source_withdraw_at",
            field=models.DateTimeField(editable=False, null=True),
        ),
        migrations.AddField(
            model_name="material",
            name="upcoming",
            field=models.ForeignKey(
                editable=False,
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="+",
                to="courses.materialversion",
            ),
        ),
        migrations.AddField(
            model_name="materialversion",
            name="replaced_at",
            field=models.DateTimeField(db_index=True, null=True),
        ),
        migrations.AddField(
            model_name="materialversion",
            name="uploaded_at",
            field=models.DateTimeField(default=django.utils.timezone.now),
        ),
        migrations.CreateModel(
            name="MaterialEvent",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("by", models.CharField(blank=True, max_length=200)),
                ("changes", models.JSONField()),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                (
                    "material",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="events", to="courses.material"
                    ),
                ),
            ],
            options={
                "ordering": ["-pk"],
            },
        ),
    ]
