"""Moved."""

from gleanery.curate.observations import ChangeCounts as Tally  # noqa: F401 moved
from gleanery.curate.observations import (
    Match,  # noqa: F401 moved
    origin_hash,  # noqa: F401 moved
    store_matches,  # noqa: F401 moved
)
from gleanery.curate.observations import Observation as Sighting  # noqa: F401 moved
from gleanery.curate.observations import add_origin_to_job as join_job  # noqa: F401 moved
from gleanery.curate.observations import match_observations as match_sightings  # noqa: F401 moved
from gleanery.curate.observations import store_observations as store_sightings  # noqa: F401 moved
