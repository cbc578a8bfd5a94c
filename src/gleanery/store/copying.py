"""Moved."""

from gleanery.store.backup import copy_workspace  # noqa: F401 moved
