"""Moved."""

from gleanery.extract.links.hub import HubKind as Kind  # noqa: F401 moved
