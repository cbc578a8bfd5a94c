"""Moved."""

from gleanery.extract.proposals import ProposalRejected as ProposalRejected
from gleanery.extract.proposals import are_disjoint_lists as are_disjoint_lists
from gleanery.extract.proposals import check_item_selector as check_item_selector
from gleanery.extract.proposals import check_next_selector as check_next_selector
from gleanery.extract.proposals import is_better_list as is_better_list
from gleanery.extract.proposals import is_same_list as is_same_list
from gleanery.extract.proposals import require_safe_selector as require_safe_selector
from gleanery.extract.proposals import stays_on_site as stays_on_site
