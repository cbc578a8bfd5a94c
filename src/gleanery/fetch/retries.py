"""Moved."""

from gleanery.fetch.errors import error_for_status as failure_of  # noqa: F401 moved
# mypy: implicit-reexport
