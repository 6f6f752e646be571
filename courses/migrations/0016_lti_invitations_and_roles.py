from typing import Any

import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models

import courses.models.accounts
import courses.models.lti


def note_who_came_from_an_lms(apps: Any, schema_editor: Any) -> None:
    """Until now, launches ruled every membership of theirs."""
    apps.get_model("courses", "Membership").objects.filter(user__lti_account__isnull=False).update(from_lms=True)


class Migration(migrations.Migration):
    dependencies = [
        ("courses", "0015_sources"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="LtiInvitation",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.CharField(help_text="Your own name for the LMS, such as Canvas.", max_length=100)),
                (
                    "secret",
                    models.CharField(
                        default=courses.models.accounts.new_link_secret, editable=False, max_length=32, unique=True
                    ),
                ),
                ("expires_at", models.DateTimeField(default=courses.models.lti.invitation_expiry, editable=False)),
                ("used_at", models.DateTimeField(editable=False, null=True)),
            ],
            options={
                "verbose_name": "LTI invitation",
            },
        ),
        migrations.AddField(
            model_name="ltiplatform",
            name="any_deployment",
            field=models.BooleanField(
                default=False,
                help_text="For a client ID that only your institution can install, such as that of your own key in Canvas.",
                verbose_name="accept every deployment",
            ),
        ),
        migrations.AddField(
            model_name="ltiplatform",
            name="by_invitation",
            field=models.BooleanField(default=False, editable=False),
        ),
        migrations.AddField(
            model_name="membership",
            name="from_lms",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="membership",
            name="role_is_fixed",
            field=models.BooleanField(default=False),
        ),
        migrations.AlterField(
            model_name="ltiaccount",
            name="user",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE,
                related_name="lti_accounts",
                related_query_name="lti_account",
                to=settings.AUTH_USER_MODEL,
            ),
        ),
        migrations.RunPython(note_who_came_from_an_lms, migrations.RunPython.noop),
    ]
