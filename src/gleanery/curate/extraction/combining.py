"""Moved."""

from gleanery.curate.extraction.merging import merge_page_part as without_repeats  # noqa: F401 moved
from gleanery.curate.extraction.merging import merge_rules_and_model as combined  # noqa: F401 moved
