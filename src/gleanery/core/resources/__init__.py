"""Moved."""

from gleanery.core.urls.resources import (
    Resource,  # noqa: F401 moved
    arxiv_id,  # noqa: F401 moved
)
from gleanery.core.urls.resources import find_resource as resource_of  # noqa: F401 moved
