"""Moved."""

from gleanery.extract.entities import READER_VERSION as READER_VERSION
