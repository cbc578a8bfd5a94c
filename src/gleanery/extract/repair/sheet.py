"""Moved."""

from gleanery.extract.repair.sample import ItemSample as Sheet  # noqa: F401 moved
