"""Writes a new plugin package around one of the starter components."""

from ragcore.scaffold.package import NewPlugin

__all__ = ["NewPlugin"]
