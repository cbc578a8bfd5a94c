"""Moved."""

from gleanery.scrape.learning.drafts import RecipeDraft as Draft  # noqa: F401 moved
