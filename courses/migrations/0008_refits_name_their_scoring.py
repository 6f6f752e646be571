from typing import Any

from django.db import migrations

RELEASED = "0.1.0"
SETTING = "verdict.refit_for"


def name_the_released_scoring(apps: Any, schema_editor: Any) -> None:
    """A calibration of that release corrected a scorer which is gone. Undoing one must not bring it back to life."""
    for calibration in apps.get_model("courses", "Calibration").objects.all():
        if "verdict.refit" not in calibration.settings:
            continue
        calibration.settings[SETTING] = RELEASED
        if calibration.replaced:
            calibration.replaced[SETTING] = RELEASED if calibration.replaced.get("verdict.refit") else None
        calibration.save(update_fields=["settings", "replaced"])
    for course in apps.get_model("courses", "Course").objects.all():
        if (verdict := course.configuration.get("verdict", {})).get("refit"):
            verdict["refit_for"] = RELEASED
            course.save(update_fields=["configuration"])


class Migration(migrations.Migration):
    dependencies = [("courses", "0007_material_addresses")]

    operations = [migrations.RunPython(name_the_released_scoring)]
