"""Moved."""

from gleanery.jobs.liveness import (
    LEASE_SECONDS,  # noqa: F401 moved
    this_process,  # noqa: F401 moved
)
from gleanery.jobs.liveness import may_be_alive as may_live  # noqa: F401 moved
