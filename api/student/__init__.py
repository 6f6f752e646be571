"""The student page."""
