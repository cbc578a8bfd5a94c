"""Moved."""

from gleanery.extract.listing.naming import choose_link as choose_link
from gleanery.extract.listing.naming import choose_title as choose_title
from gleanery.extract.listing.plan import Roles as Roles
