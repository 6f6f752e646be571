"""A material's own address, such as its page in the LMS or the recording that its captions belong to."""

import re
from collections.abc import Mapping, Sequence
from typing import Any
from urllib.parse import urlsplit

from django.core.exceptions import ValidationError

from courses.models import Material
from ragcore import InvalidInput

# Players that take the time in the query. Others get a media fragment, which browsers and Vimeo follow.
_TIME_PARAMETERS = {
    r"https?://([\w-]+\.)*(youtube(-nocookie)?\.com)/embed/": "start",
    r"https?://([\w-]+\.)*(youtube\.com|youtu\.be)/": "t",
    r".*/Panopto/Pages/": "start",
    r"https?://[^/]+/media/(t|[^/]+)/\d_\w{8}\b": "st",  # Kaltura
}


def checked_address(address: str) -> str:
    """Empty for none."""
    try:
        return Material._meta.get_field("source_url").clean(address.strip(), None)
    except ValidationError as error:
        raise InvalidInput(f"The address cannot be used. {error.messages[0]}") from None


def at_time(address: str, seconds: int | None) -> str:
    if not address or seconds is None:
        return address
    parts = urlsplit(address)
    for player, name in _TIME_PARAMETERS.items():
        if re.match(player, address, re.I):
            others = [pair for pair in parts.query.split("&") if pair.partition("=")[0] not in ("", name)]
            return parts._replace(query="&".join([*others, f"{name}={seconds}"])).geturl()
    is_route = parts.fragment.startswith(("/", "!"))  # the page would be lost without it
    return address if is_route else parts._replace(fragment=f"t={seconds}").geturl()


def identified(citations: Sequence[Mapping[str, Any]], version_ids: Sequence[int]) -> list[dict[str, Any]]:
    """Each citation with the ids and the address that its material has now."""
    materials = Material.objects.filter(versions__in=version_ids)
    known = {row[0]: row[1:] for row in materials.values_list("versions", "pk", "external_id", "source_url")}
    shown = []
    for cited, version in zip(citations, version_ids, strict=True):
        pk, external_id, address = known.get(version) or (None, "", "")
        timed = at_time(address, cited["locator"].get("seconds"))
        shown.append({**cited, "material_id": pk, "external_id": external_id, "source_url": timed})
    return shown
