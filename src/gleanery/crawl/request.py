"""What a crawl job stores about itself: its arguments, and how far it has come."""

from pydantic import BaseModel

from gleanery.core.notices import StoredNotice
from gleanery.curate.extraction.plan import ExtractionPlan, ExtractionState
from gleanery.fetch.execution import Execution
from gleanery.fetch.options import Access

KIND = "crawl"


class CrawlRequest(BaseModel):
    url: str
    max_pages: int
    search_term: str | None
    include_subdomains: bool
    include: list[str]
    exclude: list[str]
    sitemaps: bool
    refresh: bool
    execution: Execution
    access: Access
    extraction: ExtractionPlan | None
    notices: list[StoredNotice]
    """Warnings from before the job began."""
    owner: str | None = None
    """The only user who may see the job and its pages, if it uses credentials."""


class SitemapState(BaseModel):
    waiting: list[str] | None = None
    """None until robots.txt has been looked at."""
    read: list[str] = []
    offered: int = 0
    problems: list[StoredNotice] = []
    is_usual_named: bool = False
    """Whether robots.txt names /sitemap.xml, which is otherwise only a guess."""
    has_lost_pages: bool = False
    """Whether a sitemap that the site has could not be read whole."""


class Checkpoint(BaseModel):
    home: str | None = None
    """Where the seed led."""
    fetches: int = 0
    """What counts against `max_pages`."""
    refusals: int = 0
    lost: int = 0
    """Pages that failed, and are not merely dead links."""
    last_loss: str | None = None
    pages: int = 0
    unchanged: int = 0
    unfilled: int = 0
    """Pages that may need their scripts, and are stored without."""
    why_unfilled: str | None = None
    sitemaps: SitemapState = SitemapState()
    ending: str | None = None
    """Why fetching ended, once it has."""
    last_refusal: str | None = None
    pause: str | None = None
    """The site's request for a long wait, if that ended the fetching."""
    extraction: ExtractionState = ExtractionState()
