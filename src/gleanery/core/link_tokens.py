"""Moved."""

from gleanery.core.urls.link_tokens import NamedLink as Sighting  # noqa: F401 moved
from gleanery.core.urls.link_tokens import (
    Places,  # noqa: F401 moved
    find_tokens,  # noqa: F401 moved
    may_have_tokens,  # noqa: F401 moved
    without_tokens,  # noqa: F401 moved
)
