"""The options of `crawl` and `extract`, for Python, the command line and REST."""

from dataclasses import KW_ONLY, dataclass
from typing import Annotated

from gleanery.core.options import (
    COUNT,
    FETCHING,
    CredentialOptions,
    Engine,
    FetchingOptions,
    JobOptions,
    Names,
    Option,
)

DEFAULT_MAX_PAGES = 100


@dataclass(kw_only=True)
class ScopeOptions:
    HEADING = "Which pages"

    max_pages: Annotated[
        int, Option(f"Fetch at most this many pages ({DEFAULT_MAX_PAGES}).", "N", bounds=COUNT)
    ] = DEFAULT_MAX_PAGES
    search_term: Annotated[
        str | None, Option('Fetch matching pages first: words, "phrases" and OR.', "TERM")
    ] = None
    include_subdomains: Annotated[bool, Option("Go to subdomains too.")] = False
    include: Annotated[Names, Option("Only URLs that match, such as /events/*.", "PATTERN")] = None
    exclude: Annotated[Names, Option("Skip URLs that match.", "PATTERN")] = None
    sitemaps: Annotated[
        bool, Option("Read the sitemaps.", opposite="Do not read sitemaps; only follow links.")
    ] = True
    refresh: Annotated[bool, Option("Fetch stored pages again.")] = False


@dataclass(kw_only=True)
class EntityOptions:
    HEADING = "Entities"

    type: Annotated[
        Names, Option("Extract only entities of this type.", "TYPE", json_key="entity_types")
    ] = None
    model: Annotated[
        str | None,
        Option("A language model that also reads each page; or none.", "NAME", local=True),
    ] = None
    share: Annotated[
        bool, Option("Let all users review entities from pages fetched with your login.")
    ] = False


@dataclass(kw_only=True)
class CrawlEntityOptions(EntityOptions):
    HEADING = EntityOptions.HEADING

    extract: Annotated[bool, Option("Find entities.", opposite="Only store the pages.")] = True


@dataclass(kw_only=True)
class CrawlFetchingOptions(FetchingOptions, CredentialOptions):
    HEADING = FETCHING

    engine: Annotated[
        Engine | None, Option("Fetch only with this: http, browser or firecrawl.", "ENGINE")
    ] = None


@dataclass
class CrawlOptions(ScopeOptions, CrawlEntityOptions, CrawlFetchingOptions, JobOptions):
    url: str


@dataclass
class ExtractOptions(EntityOptions, JobOptions):
    HEADING = EntityOptions.HEADING

    crawl: str
    _: KW_ONLY
    again: Annotated[bool, Option("Also read the pages that were extracted from before.")] = False
