"""Takes a whole course out of a ZIP, a Common Cartridge or a Moodle backup. `unpacking` does the work."""

from ragcore.ingest.archives.detection import looks_like_archive
from ragcore.ingest.archives.results import Entry, Export, Skipped, Unpacked
from ragcore.ingest.archives.skipping import is_clutter, skip_reason

__all__ = ["Entry", "Export", "Skipped", "Unpacked", "is_clutter", "looks_like_archive", "skip_reason"]
