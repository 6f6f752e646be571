"""The built-in sources."""

from plugins.sources.folder import FolderSource
from ragcore import Source, hookimpl


@hookimpl
def register_sources() -> list[type[Source]]:
    return [
        FolderSource,
    ]
