"""What a Moodle backup says about who may see a section or activity."""

from ragcore.ingest.archives.access import OPEN, Access, withheld
from ragcore.ingest.archives.lms.markup import Element, text_of
from ragcore.ingest.archives.lms.moodle_availability import between, conditional, moodle_availability


def access_of(element: Element, subject: str) -> Access:
    """Of a section.xml or a module.xml."""
    access = OPEN
    if text_of(element, "visible") != "1":
        access &= withheld(f"{subject} is hidden.")
    elif text_of(element, "visibleoncoursepage") == "0":
        access &= withheld(f"{subject} is not shown on the course page.")
    # Moodle before 2.7 has these fields, and later versions a tree of conditions in JSON.
    old_conditions = ("availability_info/*", "availability/*", "availability_field/*")
    if text_of(element, "groupmembersonly") == "1" or any(element.find(path) is not None for path in old_conditions):
        access &= conditional(subject)
    access &= between(text_of(element, "availablefrom"), text_of(element, "availableuntil"), subject)
    if rules := text_of(element, "availability") or text_of(element, "availabilityjson"):
        access &= moodle_availability(rules, subject)
    return access


def role_access(roles: Element) -> Access:
    for override in roles.iterfind("role_overrides/override"):
        if (
            text_of(override, "capability").endswith((":view", ":read", ":viewdiscussion"))
            and text_of(override, "permission")[:1] == "-"
        ):
            return withheld("Its permissions keep some roles from seeing it.")
    return OPEN
