"""The Firecrawl engine: an outside service fetches and renders the page."""

from gleanery.fetch.firecrawl.client import Firecrawl  # noqa: F401 moved
# mypy: implicit-reexport
