"""Moved."""

from gleanery.extract.listing.extraction import elements_of_rows as elements_in  # noqa: F401 moved
from gleanery.extract.proposals.selectors import ProposalRejected as Rejected  # noqa: F401 moved
