"""Moved."""

from gleanery.store.model_calls import StoredReplies  # noqa: F401 moved
