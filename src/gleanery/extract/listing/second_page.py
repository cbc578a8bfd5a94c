"""Moved."""

from gleanery.extract.listing.later_pages import reconcile_plans as reconciled  # noqa: F401 moved
