"""Adding, changing and removing a course's sources."""

from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from django.conf import settings
from django.db import transaction
from django.db.models import F

from courses.models import Course, CourseSource, Material
from courses.models.sources import ADDRESS_LENGTH
from courses.services.materials import edits
from courses.services.sources.calling import calling, class_of, developer_key, label_of
from courses.services.sources.credentials import Credentials, decrypted, encrypted
from ragcore import AskcourseError, InvalidInput, OAuthRequest, OAuthSource, SourceError
from ragcore.text.cleaning import clean_text


def draft(
    course: Course, kind: str, address: str, options: Mapping[str, Any], *, by_operator: bool = False
) -> CourseSource:
    """A source that is checked as far as can be without a request, and not stored."""
    component, address = class_of(kind), address.strip()
    if len(address) > ADDRESS_LENGTH or clean_text(address) != address:
        raise InvalidInput(f"An address has at most {ADDRESS_LENGTH} characters, and no unprintable ones.")
    source = CourseSource(course=course, kind=kind, address=address, options=dict(options), expires=component.expires)
    if by_operator and kind == "folder":
        source.granted_folder, source.address = _granted(address)
    with calling(source) as call, call.guarded():
        source.address = call.component.checked_address(call.request)
    if component.address_is_secret:
        source.credentials = encrypted(Credentials(address=source.address))
        source.address = f"{urlsplit(source.address).hostname}/…"
    return source


def _granted(address: str) -> tuple[str, str]:
    """The folder, and the path to follow at each sync, so that it is noticed if a link in it is pointed elsewhere."""
    path = Path(address).absolute()
    try:
        folder = path.resolve(strict=True)
    except (OSError, RuntimeError):  # the latter for a loop of links
        folder = None
    if not (address and folder and folder.is_dir()):
        raise InvalidInput(f"There is no folder '{address}'.")
    home = settings.ASKCOURSE_HOME.resolve()
    if home.is_relative_to(folder) or folder.is_relative_to(home):
        raise InvalidInput(f"{folder} overlaps the data folder {home}, whose secrets must not become materials.")
    return str(folder), str(folder if ".." in path.parts else path)


@transaction.atomic
def store(new: CourseSource, secret: str = "", in_place_of: CourseSource | None = None) -> CourseSource:
    """It takes over the materials of the source that it replaces, or of one that has the same address."""
    if not (secret.isascii() and secret.isprintable()):
        raise InvalidInput("The token holds a character that no token has. Copy it again.")
    Course.objects.select_for_update().get(pk=new.course_id)  # or a double click would add it twice
    address = decrypted(new.credentials).address
    alike = new.course.sources.filter(kind=new.kind, address=new.address)
    same = next((one for one in alike if _readable(one).address == address), None)
    if in_place_of and same and same != in_place_of:
        raise InvalidInput("Another source of this course has this address.")
    if same and not secret:  # and only then, so that no token goes to another host
        secret = _readable(same).secret
    if not secret and class_of(new.kind).token_help:
        raise InvalidInput(f"{label_of(new.kind)} needs a token. {class_of(new.kind).token_help}")
    source = in_place_of or same or new
    source.address, source.options, source.memory = new.address, new.options, source.memory if same else {}
    source.credentials, source.granted_folder = encrypted(Credentials(secret, address)), new.granted_folder
    source.save(update_fields=["address", "options", "memory", "credentials", "granted_folder"] if source.pk else None)
    return source


def _readable(source: CourseSource) -> Credentials:
    with suppress(SourceError):
        return decrypted(source.credentials)
    return Credentials()


def address_of(source: CourseSource) -> str:
    """The whole of it, or nothing if it is a secret that can no longer be read."""
    return _readable(source).address if class_of(source.kind).address_is_secret else source.address


def authorization_url(source: CourseSource, redirect_uri: str, state: str) -> str:
    return _oauth_step(source, "authorization_url", redirect_uri, state=state)


def exchange(source: CourseSource, redirect_uri: str, code: str) -> str:
    return _oauth_step(source, "exchange", redirect_uri, code=code)


def _oauth_step(source: CourseSource, method: str, redirect_uri: str, state: str = "", code: str = "") -> str:
    if (key := developer_key(source.address)) is None:
        raise InvalidInput(
            f"This site has no developer key for {urlsplit(source.address).netloc}. Ask the operator to get one from "
            f"its administrator, with the redirect address {redirect_uri}, and to set it in ASKCOURSE_OAUTH_KEYS."
        )
    with calling(source, is_patient=False) as call, call.guarded():
        call.secrets.add(code)
        return getattr(call.component, method)(OAuthRequest(source.address, call.web, key, redirect_uri, state, code))


def revoke(source: CourseSource) -> str:
    """Gives up its token. Returns why that failed, if it did."""
    try:
        if issubclass(class_of(source.kind), OAuthSource):
            with calling(source, is_patient=False) as call, call.guarded():
                assert isinstance(call.component, OAuthSource)
                call.component.revoke(call.request)
    except AskcourseError as error:
        return f"Its access could not be revoked, so end it there by hand. {error}"
    return ""


def remove(source: CourseSource) -> str:
    """With its materials, but for those that staff gave a file of their own. Returns a warning, if there is one."""
    with transaction.atomic():
        CourseSource.objects.select_for_update().filter(pk=source.pk).first()  # a sync then stores no more
        materials = Material.objects.filter(synced_item__source=source).select_related("course")
        for material in materials.filter(synced_item__checksum=F("current__checksum")):
            edits.remove(material)
        materials.update(outdated_at=None)
        CourseSource.objects.filter(pk=source.pk).delete()
    return revoke(source)


def take_back_removed(source: CourseSource) -> None:
    """The next sync then adds what staff had removed."""
    source.items.filter(material=None).delete()
