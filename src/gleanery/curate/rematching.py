"""Moved."""

from gleanery.curate.identity import (
    KEY_VERSION,  # noqa: F401 moved
    identity_key,  # noqa: F401 moved
    rematch,  # noqa: F401 moved
)
from gleanery.curate.identity import EntityVersion as Reading  # noqa: F401 moved
