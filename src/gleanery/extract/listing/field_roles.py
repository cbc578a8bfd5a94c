"""Moved."""

from gleanery.extract.listing.roles import Roles  # noqa: F401 moved
