"""Moved."""

from gleanery.curate.observations import _keep_known_links as with_known_links  # noqa: F401 moved
