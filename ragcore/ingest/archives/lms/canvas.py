"""Canvas's additions to Common Cartridge, which say what students may see."""

import json
import re
from collections import defaultdict
from collections.abc import Mapping
from datetime import UTC, datetime

from ragcore.ingest.archives.access import OPEN, Access, withheld
from ragcore.ingest.archives.lms.markup import Element, fields_of, read_xml, text_of, title_of
from ragcore.ingest.archives.members import Members
from ragcore.ingest.archives.names import safe_path

SETTINGS_FOLDER = "course_settings/"
FILES_FOLDER = "web_resources/"
PAGES_FOLDER = "wiki_content/"

_PUBLISHED = ("", "active", "published")
_FLAGS = {
    "locked": "is locked or unpublished",
    "hidden": "is hidden",
    "hide_from_students": "is hidden from students",
    "module_locked": "is in a locked module",
    "only_visible_to_overrides": "is assigned to some students only",
    "is_section_specific": "is for some sections only",
}
_SYLLABUS_TAB, _PAGES_TAB, _FILES_TAB = "1", "2", "11"


def access_from(fields: Mapping[str, str], subject: str) -> Access:
    """Pages, files, folders, modules, their items and assignments all use the same few fields."""
    reasons = [f"{subject} {words}." for flag, words in _FLAGS.items() if _is_set(fields.get(flag, ""))]
    try:
        release, withdraw, publish = (_time(fields.get(key, "")) for key in ("unlock_at", "lock_at", "publish_at"))
    except (ValueError, OverflowError):
        return Access((*reasons, f"{subject} has a lock date that cannot be read."))
    scheduled = publish is not None and publish > datetime.now(UTC)
    if fields.get("workflow_state", "") not in _PUBLISHED and not scheduled:
        reasons.append(f"{subject} is unpublished.")
    return Access(tuple(reasons), release, withdraw) & Access(release_at=publish)


def time_of(element: Element, field: str) -> datetime | None:
    """For a date that restricts nothing, and so may be left out if it cannot be read."""
    try:
        return _time(text_of(element, field))
    except (ValueError, OverflowError):
        return None


def _is_set(value: str) -> bool:
    return value.lower() not in ("", "false", "0")


def _time(text: str) -> datetime | None:
    if not text:
        return None
    time = datetime.fromisoformat(re.sub(r" UTC$| (?=[+-]\d)", "", text))
    return time.astimezone(UTC) if time.tzinfo else time.replace(tzinfo=UTC)


class CanvasSettings:
    """What course_settings/ says. A cartridge from elsewhere has no such folder, and nothing is restricted."""

    def __init__(self) -> None:
        self.module_of: dict[str, str] = {}  # by resource identifier
        self.files_tab_hidden = self.pages_tab_hidden = False
        self.opens_on_front_page = True
        self.syllabus_access = OPEN
        self._resources: dict[str, Access] = defaultdict(Access)
        self._items: dict[str, Access] = defaultdict(Access)
        self._folders: dict[str, Access] = defaultdict(Access)
        self._link_only_files: set[str] = set()  # by resource identifier
        self._link_only_folders: list[str] = []

    def load(self, members: Members, listed: set[str]) -> None:
        readers = {
            "module_meta": self._read_modules,
            "files_meta": self._read_files,
            "course_settings": self._read_tabs,
        }
        for stem, read in readers.items():
            name = f"{SETTINGS_FOLDER}{stem}.xml"
            if name in members or name in listed:
                read(read_xml(members, name))

    def resource_access(self, identifier: str) -> Access:
        return self._resources.get(identifier, OPEN)

    def item_access(self, identifier: str) -> Access:
        """Of a module, or of an item in one."""
        return self._items.get(identifier, OPEN)

    def folder_access(self, path: str) -> Access:
        access = OPEN
        for folder, restriction in self._folders.items():
            if path.startswith(folder):
                access &= restriction
        return access

    def is_link_only(self, identifier: str, path: str) -> bool:
        """An export calls such a file or folder hidden."""
        return identifier in self._link_only_files or path.startswith(tuple(self._link_only_folders))

    def _read_modules(self, root: Element) -> None:
        for module in root.iterfind("module"):
            title = title_of(module)
            subject = f'The module "{title}"'
            access = access_from(fields_of(module), subject)
            if module.find("prerequisites/*") is not None:
                access &= withheld(f"{subject} opens only when other modules are completed.")
            self._items[module.get("identifier", "")] &= access
            for item in module.iterfind("items/item"):
                own = access & access_from(fields_of(item), "Its item in the module")
                self._items[item.get("identifier", "")] &= own
                if resource := text_of(item, "identifierref"):
                    self._resources[resource] &= own
                    self.module_of.setdefault(resource, title)
                is_step = text_of(item, "content_type") != "ContextModuleSubHeader"
                if is_step and _is_set(text_of(module, "require_sequential_progress")):
                    access &= withheld(f"{subject} opens it only when the items before it are completed.")

    def _read_files(self, root: Element) -> None:
        for file in root.iterfind("files/file"):
            identifier, fields = file.get("identifier", ""), fields_of(file)
            if _is_set(fields.pop("hidden", "")):
                self._link_only_files.add(identifier)
            self._resources[identifier] &= access_from(fields, "The file")
        for folder in root.iterfind("folders/folder"):
            path, fields = safe_path(folder.get("path", "")), fields_of(folder)
            prefix = safe_path(FILES_FOLDER + path) + "/"
            if _is_set(fields.pop("hidden", "")):
                self._link_only_folders.append(prefix)
            self._folders[prefix] &= access_from(fields, f'The folder "{path}"')

    def _read_tabs(self, root: Element) -> None:
        try:
            tabs = json.loads(text_of(root, "tab_configuration") or "[]")
            hidden = {str(tab.get("id")) for tab in tabs if tab.get("hidden")}
        except (ValueError, TypeError, AttributeError, RecursionError):
            hidden = {_SYLLABUS_TAB, _PAGES_TAB, _FILES_TAB}
        self.files_tab_hidden, self.pages_tab_hidden = _FILES_TAB in hidden, _PAGES_TAB in hidden
        self.opens_on_front_page = text_of(root, "default_view") == "wiki"
        if _SYLLABUS_TAB in hidden and text_of(root, "default_view") != "syllabus":
            self.syllabus_access = withheld("The course's Syllabus tab is hidden.")
