"""Moved."""

from gleanery.collect.status import Collection  # noqa: F401 moved
# mypy: implicit-reexport
