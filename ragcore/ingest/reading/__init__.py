"""Turns a file into a Document with the best parser for it, in this process or in a capped child process."""

from ragcore.ingest.reading.isolated import IsolatedReader
from ragcore.ingest.reading.read import read_document
from ragcore.ingest.reading.stored import document_from_json, document_to_json

__all__ = ["IsolatedReader", "document_from_json", "document_to_json", "read_document"]
