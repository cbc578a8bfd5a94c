"""Moved."""

from gleanery.curate.review.entities import DEFAULT_MIN_CONFIDENCE as DEFAULT_MIN_CONFIDENCE
