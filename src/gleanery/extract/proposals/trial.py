"""Moved."""

from gleanery.extract.proposals.selectors import ProposalRejected as Rejected  # noqa: F401 moved
