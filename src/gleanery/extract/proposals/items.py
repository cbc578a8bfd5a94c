"""Moved."""

from gleanery.extract.proposals.selectors import are_disjoint_lists as is_apart  # noqa: F401 moved
from gleanery.extract.proposals.selectors import check_item_selector as proposed_list  # noqa: F401 moved
from gleanery.extract.proposals.selectors import is_better_list as is_better  # noqa: F401 moved
from gleanery.extract.proposals.selectors import is_same_list as is_same_list
