"""Turns files, folders and archives into the list of files that they hold."""

import os
import tempfile
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from courses.components import limits
from ragcore import ParseError, SourceFile
from ragcore.ingest.archives import Entry, Export, Skipped, is_clutter, looks_like_archive, skip_reason
from ragcore.ingest.reading import IsolatedReader

Found = Iterator[Entry | Skipped | Export]
_EXPORT_MANIFESTS = {"imsmanifest.xml", "moodle_backup.xml"}


@dataclass(frozen=True)
class Gatherer:
    reader: IsolatedReader
    scratch: Path  # archives are unpacked below it
    language: str = ""

    def gather(self, path: Path, name: str = "") -> Found:
        name = name or path.name
        try:
            if path.is_dir():
                yield from self._folder(path, "")
            else:
                yield from self._file(path, name, prefix="")
        except OSError as error:
            yield cannot_open(name or str(path), error)

    def _file(self, path: Path, name: str, prefix: str) -> Found:
        path.stat()
        if not path.is_file():
            yield Skipped(name, "This is not a regular file.", failed=True)
            return
        source = SourceFile(path.resolve(), name, self.language, limits=limits())
        try:
            unpacked = self.reader.unpack(source, self.scratch) if looks_like_archive(source) else None
        except ParseError as error:
            yield Skipped(name, str(error), failed=True)
            return
        if unpacked is None:
            yield Entry(name, source.path)
        elif not (unpacked.entries or unpacked.skipped or unpacked.exports):
            yield Skipped(name, "The archive holds no files.", failed=True)
        else:
            yield from (replace(entry, name=prefix + entry.name) for entry in unpacked.entries)
            yield from (replace(skipped, name=prefix + skipped.name) for skipped in unpacked.skipped)
            yield from unpacked.exports

    def _folder(self, folder: Path, prefix: str) -> Found:
        children = sorted(folder.iterdir())
        if _EXPORT_MANIFESTS & {child.name for child in children}:
            yield from self._export(folder, prefix)
            return
        for child in children:
            name = prefix + child.name
            try:
                if reason := skip_reason(name) if is_clutter(name) or not child.is_dir() else None:
                    yield Skipped(name, reason)
                elif child.is_dir() and child.is_symlink():
                    yield Skipped(name, "A link to another folder, which is not followed.")
                elif child.is_dir():
                    yield from self._folder(child, f"{name}/")
                else:
                    yield from self._file(child, name, prefix=f"{name}/")
            except OSError as error:
                yield cannot_open(name, error)

    def _export(self, folder: Path, prefix: str) -> Found:
        """An unzipped course export is zipped again: taken as loose files, it would show all that it hides."""
        packed = Path(tempfile.mkdtemp(dir=self.scratch)) / "export.zip"
        with zipfile.ZipFile(packed, "w", strict_timestamps=False) as archive:
            for parent, _, names in os.walk(folder):
                for path in filter(Path.is_file, (Path(parent, name) for name in sorted(names))):
                    archive.write(path, path.relative_to(folder))
        yield from self._file(packed, f"{folder.resolve().name}.zip", prefix)


def cannot_open(name: str, error: OSError) -> Skipped:
    return Skipped(name, f"The file cannot be taken in ({error.strerror or error}).", failed=True)
