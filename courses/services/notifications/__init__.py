"""Telling staff what waits for them, by email and by webhook."""
