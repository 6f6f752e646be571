"""What a Moodle backup says about who may see a section or activity."""

import json
from datetime import UTC, datetime
from typing import Any

from ragcore.ingest.archives.access import OPEN, Access, withheld
from ragcore.ingest.archives.lms.markup import Element, text_of


def access_of(element: Element, subject: str) -> Access:
    """Of a section.xml or a module.xml."""
    access = OPEN
    if text_of(element, "visible") != "1":
        access &= withheld(f"{subject} is hidden.")
    elif text_of(element, "visibleoncoursepage") == "0":
        access &= withheld(f"{subject} is not shown on the course page.")
    conditional = withheld(f"{subject} is shown only to students who meet a condition.")
    # Moodle before 2.7 has these fields, and later versions a tree of conditions in JSON.
    old_conditions = ("availability_info/*", "availability/*", "availability_field/*")
    if text_of(element, "groupmembersonly") == "1" or any(element.find(path) is not None for path in old_conditions):
        access &= conditional
    access &= between(text_of(element, "availablefrom"), text_of(element, "availableuntil"), subject)
    if rules := text_of(element, "availability") or text_of(element, "availabilityjson"):
        try:
            access &= _rule_access(json.loads(rules), conditional, subject)
        except (ValueError, KeyError, TypeError, RecursionError):
            access &= withheld(f"{subject} has a restriction that cannot be read.")
    return access


def between(start: str, end: str, subject: str) -> Access:
    """The times are in Unix seconds, where 0 means none."""
    try:
        release, withdraw = (datetime.fromtimestamp(int(t), UTC) if t not in ("", "0") else None for t in (start, end))
    except (ValueError, OverflowError, OSError):
        return withheld(f"{subject} has a date that cannot be read.")
    return Access((), release, withdraw)


def role_access(roles: Element) -> Access:
    for override in roles.iterfind("role_overrides/override"):
        if (
            text_of(override, "capability").endswith((":view", ":read", ":viewdiscussion"))
            and text_of(override, "permission")[:1] == "-"
        ):
            return withheld("Its permissions keep some roles from seeing it.")
    return OPEN


def _rule_access(rule: Any, conditional: Access, subject: str) -> Access:
    """Dates that must all hold become times. Anything else depends on the student."""
    if "op" not in rule:
        if rule["type"] != "date":
            return conditional
        start, end = {">=": (rule["t"], ""), "<": ("", rule["t"])}[rule["d"]]
        return between(str(start), str(end), subject)
    children = rule["c"]
    if children and rule["op"] != "&" and (rule["op"] != "|" or len(children) > 1):
        return conditional
    access = OPEN
    for child in children:
        access &= _rule_access(child, conditional, subject)
    return access
