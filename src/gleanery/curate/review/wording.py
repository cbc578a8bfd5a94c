"""Moved."""

from gleanery.curate.entity_queries import describe_counts as numbered  # noqa: F401 moved
from gleanery.curate.entity_queries import describe_entities as named  # noqa: F401 moved
