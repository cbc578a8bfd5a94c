"""Moved."""

from gleanery.fetch.network import is_public  # noqa: F401 moved
# mypy: implicit-reexport
