"""Opens the Pages through which a job fetches, by its request and the settings."""

from gleanery.core.settings import Settings
from gleanery.fetch.execution import check_engine
from gleanery.fetch.fetcher import Fetcher
from gleanery.fetch.firecrawl_endpoint import endpoint_of
from gleanery.jobs.leases import Lease
from gleanery.scrape.firecrawl.pages import FirecrawlPages
from gleanery.scrape.pages import Pages
from gleanery.scrape.recipe import ScrapeRequest
from gleanery.store.pacing import SharedPacer


def open_pages(request: ScrapeRequest, settings: Settings, lease: Lease) -> Pages:
    engine = request.overrides.engine
    check_engine(engine, settings, request.access)
    options = (request.pace or request.execution).options(request.access, settings)
    fetcher = Fetcher(options, SharedPacer(lease.database), lease.stop)
    if engine != "firecrawl":
        return Pages(fetcher, request.base_url)
    firecrawl = FirecrawlPages(fetcher, endpoint_of(settings), request.extraction.page_count)
    return Pages(fetcher, request.base_url, firecrawl)
