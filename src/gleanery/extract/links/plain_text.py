"""Moved."""

from gleanery.extract.links.lines import markdown_to_document as as_page  # noqa: F401 moved
