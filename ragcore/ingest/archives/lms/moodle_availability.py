"""Moodle's access restrictions, which a backup and the web services give in the same JSON."""

import json
from datetime import UTC, datetime
from typing import Any

from ragcore.ingest.archives.access import OPEN, Access, withheld


def moodle_availability(rules: str, subject: str) -> Access:
    """Dates that must all hold become times. Anything else depends on the student."""
    try:
        return _rule_access(json.loads(rules), subject)
    except (ValueError, KeyError, TypeError, RecursionError):
        return withheld(f"{subject} has a restriction that cannot be read.")


def conditional(subject: str) -> Access:
    return withheld(f"{subject} is shown only to students who meet a condition.")


def between(start: str, end: str, subject: str) -> Access:
    """The times are in Unix seconds, where 0 means none."""
    try:
        release, withdraw = (datetime.fromtimestamp(int(t), UTC) if t not in ("", "0") else None for t in (start, end))
    except (ValueError, OverflowError, OSError):
        return withheld(f"{subject} has a date that cannot be read.")
    return Access((), release, withdraw)


def _rule_access(rule: Any, subject: str) -> Access:
    if "op" not in rule:
        if rule["type"] != "date":
            return conditional(subject)
        start, end = {">=": (rule["t"], ""), "<": ("", rule["t"])}[rule["d"]]
        return between(str(start), str(end), subject)
    children = rule["c"]
    if children and rule["op"] != "&" and (rule["op"] != "|" or len(children) > 1):
        return conditional(subject)
    access = OPEN
    for child in children:
        access &= _rule_access(child, subject)
    return access
