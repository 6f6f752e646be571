"""A calibration's errors against the share answered. The chart and its table are both made from these points."""

import math
from typing import Any

FEWEST_ANSWERS = 10  # the rate among fewer says nothing, and its bound would flatten the rest of the chart


def chart(result: dict[str, Any]) -> dict[str, Any] | None:
    """Places are in per cent of the drawing, which has room for every point."""
    chosen = result.get("point")
    distinct = {point["answered"]: point for point in [*result.get("curve", ()), *filter(None, [chosen])]}
    curve = [point for answered, point in sorted(distinct.items()) if answered >= FEWEST_ANSWERS or point == chosen]
    if not curve:
        return None
    target = result["target"]["error"]
    top = min(1, math.ceil(10 * max(1.5 * target, *(point["bound"] for point in curve))) / 10)

    def height(error: float) -> float:
        return 100 - 100 * error / top

    points = [
        point
        | {"x": 100 * point["share"], "y": height(point["error"]), "bound_y": height(point["bound"])}
        # Rounded up, so that a bound which just misses the target is not shown as meeting it.
        | {"chosen": point == chosen, "bound_percent": math.ceil(round(point["bound"] * 1000, 6)) / 10}
        for point in curve
    ]
    return {
        "points": points,
        "lines": {key: " ".join(f"{p['x']:.2f},{p[key]:.2f}" for p in points) for key in ("y", "bound_y")},
        "target_y": height(target),
        "ticks": [{"value": top * half / 2, "y": 100 - 50 * half} for half in range(3)],
        "shares": range(0, 101, 25),
    }
