"""What a crawl job stores about itself: its arguments and credentials, and its checkpoint."""

import hashlib
import json

from pydantic import BaseModel

from gleanery.core.notices import Notice, StoredNotice
from gleanery.core.urls.secrets import Redactions, find_secrets, redactions_for
from gleanery.curate.extraction.job import ExtractionPlan, ExtractionState
from gleanery.fetch.options import Access, Execution

KIND = "crawl"

NOT_SHARED = Notice(
    "This crawl used your credentials, so only you can see it, and its entities were not sent to "
    "review, which every user sees.",
    "crawl_private",
)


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
    """How many links the sitemaps have given."""
    problems: list[StoredNotice] = []
    is_usual_named: bool = False
    """Whether robots.txt names /sitemap.xml, which is otherwise only a guess."""
    has_lost_pages: bool = False
    """Whether a sitemap that the site has could not be read whole."""


class FeedState(BaseModel):
    forms: dict[str, str] = {}
    """By the key of each address that is taken for a feed, the form that it shares with others."""
    futile: dict[str, int] = {}
    """How many feeds of each form have brought nothing."""
    page_forms: list[str] = []
    """The forms that have turned out to be those of pages."""
    tried: int = 0
    is_start: bool = False
    """Whether the first URL is a feed."""
    cut_short: list[str] = []
    """A warning for each feed whose further pages were not fetched."""


class CrawlCheckpoint(BaseModel):
    home: str | None = None
    """Where the first URL led, after any redirects."""
    fetches: int = 0
    """What counts against `max_pages`."""
    refusals: int = 0
    lost: int = 0
    """Pages that failed, and are not merely dead links."""
    last_loss: str | None = None
    pages: int = 0
    unfilled: int = 0
    """Pages that may need their scripts, and are stored without."""
    why_unfilled: str | None = None
    sitemaps: SitemapState = SitemapState()
    feeds: FeedState = FeedState()
    closed: dict[str, int] = {}
    """How many pages were kept from the crawl, by the words for why."""
    ending: str | None = None
    """Why fetching ended, once it has."""
    last_refusal: str | None = None
    pause: str | None = None
    """The site's request for a long wait, if that ended the fetching."""
    extraction: ExtractionState = ExtractionState()


def find_crawl_secrets(url: str, access: Access) -> Redactions:
    """What a site may repeat in its pages and links, and other users must not read."""
    words = [word for value in access.credential_headers.values() for word in value.split()]
    return find_secrets(url) | redactions_for([*words, *access.cookies.values()])


def hash_credentials(url: str, access: Access) -> str | None:
    """Equal for crawls that send the same headers, cookies and keys."""
    keys = sorted(find_secrets(url))
    if not (access.headers or access.cookies or keys):
        return None
    given = json.dumps([access.headers, access.cookies, *keys], sort_keys=True)
    return hashlib.sha256(given.encode()).hexdigest()[:16]
