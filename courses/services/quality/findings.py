"""What a finished calibration found, in words for staff."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

from courses.models import Calibration
from ragcore.calibration.bound import Target, upper_bound
from ragcore.calibration.thresholds import Finding, usual_labels


def in_words(calibration: Calibration) -> str:
    result = calibration.result
    target, point = Target(**result["target"]), result.get("point")
    error, certainty = f"{target.error * 100:g}%", f"{target.confidence * 100:g}% certainty"
    if result["finding"] == Finding.MET:
        return (
            f"At most {error} of the answers without a warning are wrong, with {certainty}. About {point['share']:.0%} "
            f"of questions get such an answer. Of {result['held_out']} labelled questions that were set aside for "
            f"the test, {point['answered']} got one and {point['wrong']} of those were wrong."
        )
    lack = "There are too few labels ({:,}) to" if result["finding"] == Finding.TOO_FEW else "These {:,} labels do not"
    found = f"{lack.format(result['labels'])} show that at most {error} of answers are wrong."
    if "curve" not in result:
        found += (
            f" That usually takes about {usual_labels(target):,}, and a run cannot even begin with fewer than "
            f"{result['labels'] + result['more_labels']:,}."
        )
    elif result["finding"] == Finding.TOO_FEW:
        found += f" About {result['more_labels']:,} more would do, if they went like these."
    else:
        found += f" {_why_out_of_reach(result)}"
    if point:
        found += (
            f" The labels do show at most {result['reachable']:.0%} wrong, with {certainty}, "
            f"when {point['share']:.0%} of questions are answered."
        )
    return f"{found} Nothing was changed."


def _why_out_of_reach(result: Mapping[str, Any]) -> str:
    tested = f"Of {result['held_out']:,} that were set aside for the test,"
    if result["curve"]:
        widest = result["curve"][-1]
        tested += f" {widest['answered']:,} could be answered, and {widest['wrong']:,} of those answers were wrong."
    else:
        tested += " none got an answer that was more likely right than wrong."
    why = f"{tested} If more labels go like these, the target is out of reach."
    return f"{why} With so few, that may be bad luck." if more_labels(result) else why


def more_labels(result: Mapping[str, Any]) -> int:
    """How many more are worth gathering after this run; 0 if more would not help."""
    target, curve = Target(**result["target"]), result.get("curve")
    if curve is not None and result["finding"] != Finding.OUT_OF_REACH:
        return result["more_labels"]
    if curve is not None and not _may_be_bad_luck(curve, target):
        return 0
    return max(0, math.ceil((usual_labels(target) - result["labels"]) / 10) * 10)


def _may_be_bad_luck(curve: Sequence[Mapping[str, Any]], target: Target) -> bool:
    """Whether the surer half of the answers leaves room for an error rate within the target."""
    if not curve:
        return False
    answered, wrong = (curve[len(curve) // 2][name] for name in ("answered", "wrong"))
    return upper_bound(answered - wrong, answered, target.confidence) >= 1 - target.error


def missed(result: Mapping[str, Any]) -> int:
    return sum(map(len, result.get("missed", {}).values()))
