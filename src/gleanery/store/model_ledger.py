"""Moved."""

from gleanery.store.model_calls import (
    StoredLedger,  # noqa: F401 moved
    usage_by_model,  # noqa: F401 moved
)
from gleanery.store.model_calls import sum_recent_charges as charged_lately  # noqa: F401 moved
