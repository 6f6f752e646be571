"""The built-in sources."""

from plugins.sources.canvas.source import CanvasSource
from plugins.sources.folder import FolderSource
from plugins.sources.moodle.source import MoodleSource
from ragcore import Source, hookimpl


@hookimpl
def register_sources() -> list[type[Source]]:
    return [
        CanvasSource,
        MoodleSource,
        FolderSource,
    ]
