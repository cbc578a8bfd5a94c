"""Moved."""

from gleanery.extract.proposals.selectors import stays_on_site as stays_on_site
