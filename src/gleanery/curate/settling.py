"""Moved."""

from gleanery.curate.clusters import (
    ContradictionError,  # noqa: F401 moved
    Row,  # noqa: F401 moved
)
from gleanery.curate.clusters import check_contradictions as refuse_contradiction  # noqa: F401 moved
from gleanery.curate.clusters import find_group_ids as groups_of  # noqa: F401 moved
from gleanery.curate.clusters import find_links_touching as links_of  # noqa: F401 moved
from gleanery.curate.clusters import link_ends as ends  # noqa: F401 moved
from gleanery.curate.clusters import lock_entities as take_turn  # noqa: F401 moved
from gleanery.curate.clusters import mark_implied_links as hide_implied  # noqa: F401 moved
from gleanery.curate.clusters import recompute_clusters as settle  # noqa: F401 moved
from gleanery.curate.clusters import recompute_type as settle_type  # noqa: F401 moved
