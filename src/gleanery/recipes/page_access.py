"""Opens the Pages through which a job fetches, by its request and the settings."""

from gleanery.core.settings import Settings
from gleanery.fetch.fetcher import Fetcher
from gleanery.fetch.firecrawl_endpoint import endpoint_of, refuse_credentials
from gleanery.fetch.options import Access, FetchOptions
from gleanery.jobs.leases import Lease
from gleanery.recipes.firecrawl.pages import FirecrawlPages
from gleanery.recipes.pages import Pages
from gleanery.recipes.recipe import ScrapeRequest
from gleanery.store.pacing import SharedPacer


def check_engine(engine: str | None, settings: Settings, access: Access | None = None) -> None:
    """Raise `UsageError` unless the settings hold what the engine needs, and it takes `access`."""
    if engine == "firecrawl":
        endpoint_of(settings)
        if access is not None:
            refuse_credentials(access)


def open_pages(request: ScrapeRequest, settings: Settings, lease: Lease) -> Pages:
    engine = request.overrides.engine
    check_engine(engine, settings, request.access)
    fetcher = Fetcher(_fetch_options(request, settings), SharedPacer(lease.database), lease.stop)
    if engine != "firecrawl":
        return Pages(fetcher, request.base_url)
    firecrawl = FirecrawlPages(fetcher, endpoint_of(settings), request.extraction.page_count)
    return Pages(fetcher, request.base_url, firecrawl)


def _fetch_options(request: ScrapeRequest, settings: Settings) -> FetchOptions:
    execution = request.pace or request.execution
    return FetchOptions(
        access=request.access,
        delay=execution.rate_limit.delay_ms / 1000,
        concurrency=execution.rate_limit.max_concurrent,
        attempts=execution.retry.max_attempts,
        backoff=execution.retry.backoff_ms / 1000,
        timeout=execution.timeout_ms / 1000,
        obey_robots=execution.obey_robots,
        allow_hosts=settings.allow_hosts,
        browser_path=settings.browser,
    )
