"""Moved."""

from gleanery.core.urls.secrets import has_placeholder as names_a_secret  # noqa: F401 moved
from gleanery.core.urls.secrets import (
    with_secrets,  # noqa: F401 moved
    without_secrets,  # noqa: F401 moved
)
