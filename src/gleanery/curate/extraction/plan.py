"""Moved."""

from gleanery.curate.extraction.job import ExtractionPlan as ExtractionPlan
from gleanery.curate.extraction.job import ExtractionState as ExtractionState
