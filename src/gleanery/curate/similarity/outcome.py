"""Moved."""

from gleanery.curate.similarity.service import Comparison as Comparison
