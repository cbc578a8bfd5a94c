"""Moved."""

from gleanery.curate.observations import _calls_off_every_date as calls_off_every_date  # noqa: F401 moved
from gleanery.curate.observations import _keep_known_values as with_known_values  # noqa: F401 moved
from gleanery.curate.observations import _postpone_former_date as on_former_date  # noqa: F401 moved
