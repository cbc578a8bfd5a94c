"""Moved."""

from gleanery.curate.extraction.plan import find_due_types as due_types  # noqa: F401 moved
from gleanery.curate.extraction.plan import make_stamp as stamp  # noqa: F401 moved
