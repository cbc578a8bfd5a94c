"""The entity reader's version, apart from the reader, which is slow to import."""

READER_VERSION = 4
"""Raised when a page would be read differently, so that stored pages are read again."""
