"""Moved."""

from gleanery.extract.listing.roles import Roles as Roles
