from typing import Any

import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models


def replies_become_messages(apps: Any, schema_editor: Any) -> None:
    questions, messages = (apps.get_model("courses", name) for name in ("StaffQuestion", "StaffMessage"))
    for question in questions.objects.all():
        # A student was shown the reply even if the question had been dismissed.
        state = "replied" if question.replied_at else "dismissed" if question.dismissed else "waiting"
        changed_at = question.replied_at or question.created_at
        questions.objects.filter(pk=question.pk).update(state=state, updated_at=changed_at)
        if question.replied_at:
            messages.objects.create(question=question, from_staff=True, text=question.reply, created_at=changed_at)
    schema_editor.connection.check_constraints()  # PostgreSQL alters no table while its checks are put off


class Migration(migrations.Migration):
    dependencies = [
        ("courses", "0011_approved_answer_history"),
    ]

    operations = [
        migrations.AddField(
            model_name="staffquestion",
            name="state",
            field=models.CharField(
                choices=[("waiting", "Waiting"), ("replied", "Replied"), ("dismissed", "Dismissed")],
                default="waiting",
                max_length=9,
            ),
        ),
        migrations.AddField(
            model_name="staffquestion",
            name="updated_at",
            field=models.DateTimeField(auto_now=True),
        ),
        migrations.CreateModel(
            name="StaffMessage",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("from_staff", models.BooleanField()),
                ("by", models.TextField(blank=True)),
                ("text", models.TextField()),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "question",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="messages", to="courses.staffquestion"
                    ),
                ),
            ],
            options={"ordering": ["pk"]},
        ),
        migrations.RunPython(replies_become_messages),
        migrations.RemoveField(model_name="staffquestion", name="dismissed"),
        migrations.RemoveField(model_name="staffquestion", name="replied_at"),
        migrations.RemoveField(model_name="staffquestion", name="reply"),
    ]
