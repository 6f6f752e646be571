"""Opens an archive, finds the course exports in it, and takes the remaining files as they are."""

import re
import shutil
import tempfile
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from ragcore.errors import ParseError
from ragcore.ingest.archives.collector import Collector, Place
from ragcore.ingest.archives.detection import Format, archive_format
from ragcore.ingest.archives.lms.cartridge import collect_cartridge
from ragcore.ingest.archives.lms.moodle import collect_moodle
from ragcore.ingest.archives.members import Members, open_members
from ragcore.ingest.archives.results import Unpacked
from ragcore.ingest.archives.skipping import is_clutter
from ragcore.ingest.archives.workspace import LimitExceeded, Workspace
from ragcore.values.documents import SourceFile

Collect = Callable[[Members, Place, Collector], None]

# An export is known by more than its manifest: taken as loose files, one that lost it would show what it hides.
_EXPORT_MARKS: list[tuple[re.Pattern[str], Collect]] = [
    (
        re.compile(r"(|.*/)(moodle_backup\.xml|activities/\w+_\d+/module\.xml|sections/section_\d+/section\.xml)"),
        collect_moodle,
    ),
    (
        re.compile(r"(|.*/)(imsmanifest\.xml|course_settings/(canvas_export\.txt|(files|module)_meta\.xml))"),
        collect_cartridge,
    ),
]


def unpack(source: SourceFile, into: Path) -> Unpacked | None:
    """Write the archive's materials below `into`, and nothing else. None means that the file is not an archive."""
    kind = archive_format(source)
    if kind is None:
        return None
    into.mkdir(parents=True, exist_ok=True)
    folder = Path(tempfile.mkdtemp(prefix="unpacked-", dir=into))
    try:
        unpacked = _Upload(source, Workspace(folder, source.limits)).unpack(kind)
    except BaseException:
        shutil.rmtree(folder, ignore_errors=True)
        raise
    for path in set(folder.iterdir()) - {entry.path for entry in unpacked.entries}:
        path.unlink()
    return unpacked


class _Upload:
    def __init__(self, source: SourceFile, workspace: Workspace) -> None:
        self._source = source
        self._workspace = workspace
        self._collector = Collector(workspace, self._unpack_nested)

    def unpack(self, kind: Format) -> Unpacked:
        self._collect(self._source, kind, Place(depth=1))
        return self._collector.result()

    def _unpack_nested(self, path: Path, name: str, place: Place) -> bool:
        source = replace(self._source, path=path, name=name)
        kind = archive_format(source)
        if kind is None:
            return False
        if place.depth >= source.limits.archive_depth and kind is not Format.UNSUPPORTED:
            raise LimitExceeded(
                f"Archives are nested deeper than the limit of {source.limits.archive_depth} levels, at "
                f"{place.folder}{name}. Unpack that one first, or ask the operator to raise the limit."
            )
        self._collect(source, kind, replace(place.inside(name), depth=place.depth + 1))
        return True

    def _collect(self, source: SourceFile, kind: Format, place: Place) -> None:
        with open_members(source, kind, self._workspace) as members:
            exports = _find_exports(members)
            if not exports:
                _refuse_broken_export(source, members)
            for name in sorted(members.links):
                self._collector.skip(place, name, "A link to another file, which is not followed.")
            export_folders = tuple(exports)
            loose = sorted(name for name in members if not name.startswith(export_folders))
            for folder, collect in exports.items():
                if len(exports) == 1 and all(map(is_clutter, loose)):
                    # Without the folder, its materials replace those of the same export uploaded as it was.
                    collect(members.below(folder), place, self._collector)
                else:
                    with self._collector.attempt(place, folder.rstrip("/")):
                        collect(members.below(folder), place.inside(folder), self._collector)
            for name in loose:
                self._collector.add_member(place, name, members, name)


def _find_exports(members: Members) -> dict[str, Collect]:
    """By folder, since an export that was unpacked and zipped again has moved one folder down."""
    found: dict[str, Collect] = {}
    for name in members:
        for mark, collect in _EXPORT_MARKS:
            if (match := mark.fullmatch(name)) and not is_clutter(name):
                found.setdefault(match[1], collect)
    outermost: dict[str, Collect] = {}
    for folder in sorted(found):
        if not folder.startswith(tuple(outermost)):
            outermost[folder] = found[folder]
    return outermost


def _refuse_broken_export(source: SourceFile, members: Members) -> None:
    if "moodle.xml" in members:
        raise ParseError("This backup is from Moodle 1.9 or older. Restore it in a newer Moodle and back it up there.")
    if source.suffix in (".imscc", ".mbz"):
        manifest = "imsmanifest.xml" if source.suffix == ".imscc" else "moodle_backup.xml"
        raise ParseError(f"The export has no {manifest}, so what it hides is unknown. Export the course again.")
