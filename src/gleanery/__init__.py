"""Gleanery turns websites into clean, typed, deduplicated datasets.

The names in `__all__` are the public interface. Everything else is private.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from gleanery.core.errors import ConflictError, GleaneryError, NotFoundError, UsageError
from gleanery.core.version import VERSION as __version__

if TYPE_CHECKING:
    from gleanery.collect.schemas import Collection as Collection
    from gleanery.crawl.schemas import Crawl as Crawl
    from gleanery.curate.similarity.service import Comparison as Comparison
    from gleanery.deduplication.records import dedupe as dedupe
    from gleanery.extract.content.reader import Page as Page
    from gleanery.functions.links import score_links as score_links
    from gleanery.functions.pages import Listing as Listing
    from gleanery.functions.pages import read_entities as read_entities
    from gleanery.functions.pages import read_listing as read_listing
    from gleanery.functions.pages import read_page as read_page
    from gleanery.jobs.outcomes import JobOutcome as JobOutcome
    from gleanery.scrape.run.result import Run as Run
    from gleanery.workspace import Workspace as Workspace

# Imported on first use, so that the command line starts quickly.
_MODULES = {
    "Collection": "collect.schemas",
    "Comparison": "curate.similarity.service",
    "Crawl": "crawl.schemas",
    "JobOutcome": "jobs.outcomes",
    "Listing": "functions.pages",
    "Page": "extract.content.reader",
    "dedupe": "deduplication.records",
    "read_entities": "functions.pages",
    "read_listing": "functions.pages",
    "read_page": "functions.pages",
    "score_links": "functions.links",
    "Run": "scrape.run.result",
    "Workspace": "workspace",
}
__all__ = ["ConflictError", "GleaneryError", "NotFoundError", "UsageError", "__version__"]
__all__ += _MODULES


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module 'gleanery' has no attribute {name!r}")
    return getattr(import_module(f"gleanery.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
