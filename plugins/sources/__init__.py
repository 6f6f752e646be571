"""The built-in sources."""

from plugins.sources.calendar import CalendarSource
from plugins.sources.canvas.source import CanvasSource
from plugins.sources.folder import FolderSource
from plugins.sources.moodle.source import MoodleSource
from plugins.sources.website import WebsiteSource
from ragcore import Source, hookimpl


@hookimpl
def register_sources() -> list[type[Source]]:
    return [
        CanvasSource,
        MoodleSource,
        WebsiteSource,
        CalendarSource,
        FolderSource,
    ]
