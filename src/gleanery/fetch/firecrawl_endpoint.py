"""Moved."""

from gleanery.fetch.firecrawl.request import FirecrawlEndpoint as Endpoint  # noqa: F401 moved
from gleanery.fetch.firecrawl.request import find_endpoint as endpoint_of  # noqa: F401 moved
# mypy: implicit-reexport
