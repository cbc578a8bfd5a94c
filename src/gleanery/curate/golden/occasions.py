"""Moved."""

from gleanery.curate.golden.selection import _agreement_tests as agreement_tests  # noqa: F401 moved
from gleanery.curate.golden.selection import _is_later as is_later  # noqa: F401 moved
