"""Moved."""

from gleanery.extract.proposals.selectors import check_next_selector as proposed_control  # noqa: F401 moved
from gleanery.extract.proposals.selectors import stays_on_site as stays_on_site
