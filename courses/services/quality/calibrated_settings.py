"""Tells the settings that calibration chose from those that staff chose."""

import copy
from typing import Any

from courses.models import Course
from courses.services.quality import calibrations


def split_configuration(course: Course) -> tuple[dict[str, Any], dict[str, Any]]:
    """Calibration's layer, and the rest. Fitted weights and the verdict's thresholds make sense only together."""
    rest = copy.deepcopy(course.configuration)
    fitted = {"verdict": rest.pop("verdict")} if rest.get("verdict", {}).get("refit") else {}
    calibration = calibrations.in_force(course)
    for name in calibration.settings if calibration else ():
        group, _, option = name.partition(".")
        if option in rest.get(group, {}):
            fitted.setdefault(group, {})[option] = rest[group].pop(option)
    return fitted, {key: value for key, value in rest.items() if value}
