"""Spots a file that was meant to replace another, but came under the name that a browser or file manager gave it."""

import re
from pathlib import PurePosixPath

from courses import access
from courses.models import Material

_MARK_OF_A_COPY = re.compile(r"^copy of |(?: ?\(\d{1,2}\)|(?: -)? copy(?: \d+)?|[ _-]v\d+)$", re.IGNORECASE)


def warnings(material: Material) -> list[str]:
    """For as long as both are there and students may see this one."""
    path = PurePosixPath(material.name)
    stem, names = path.stem, []
    while (shorter := _MARK_OF_A_COPY.sub("", stem, count=1)) and shorter != stem:
        stem = shorter
        names.append(str(path.parent / f"{stem}{path.suffix}"))
    if not names or access.why_hidden(material):
        return []
    return [
        f"It looks like another version of {name}, but did not replace it or take its settings. "
        f"If it should, remove it and choose “Replace this file” on the page of {name}."
        for name in material.course.materials.filter(name__in=names).values_list("name", flat=True)[:1]
    ]
