"""`gleanery crawl` and `gleanery extract`."""

from functools import partial
from typing import Annotated

import typer

from gleanery.cli.crawl_report import crawl_and_report
from gleanery.cli.options import (
    FETCHING,
    AsJson,
    Attempts,
    Background,
    Backoff,
    Concurrency,
    Cookies,
    CrawlName,
    Db,
    Delay,
    Headers,
    IgnoreRobots,
    Proxy,
    Timeout,
    open_workspace,
    panelled,
)

Text = str | None
Several = list[str] | None
_SCOPE, _ENTITIES = "Which pages", "Entities"
Types = Annotated[Several, panelled(_ENTITIES, "TYPE", "Only of this type.", "--type")]
Model = Annotated[Text, panelled(_ENTITIES, "NAME", "Let this model read too; or none.", "--model")]

Share = Annotated[
    bool, panelled(_ENTITIES, None, "Send to review what your credentials fetched.", "--share")
]

commands = typer.Typer()


@commands.command(no_args_is_help=True)
def crawl(
    context: typer.Context,
    url: Annotated[str, typer.Argument(metavar="URL", help="The page to start from.")],
    max_pages: Annotated[int, panelled(_SCOPE, "N", "Fetch at most N pages (100).")] = 100,
    search_term: Annotated[
        Text, panelled(_SCOPE, "TERM", 'Fetch these first: words, "phrases" and OR.')
    ] = None,
    include_subdomains: Annotated[
        bool, panelled(_SCOPE, None, "Go to subdomains too.", "--include-subdomains")
    ] = False,
    include: Annotated[Several, panelled(_SCOPE, "PATTERN", "Only these, as /events/*.")] = None,
    exclude: Annotated[Several, panelled(_SCOPE, "PATTERN", "None of these.")] = None,
    no_sitemaps: Annotated[
        bool, panelled(_SCOPE, None, "Follow links only.", "--no-sitemaps")
    ] = False,
    refresh: Annotated[
        bool, panelled(_SCOPE, None, "Fetch stored pages again.", "--refresh")
    ] = False,
    no_extract: Annotated[
        bool, panelled(_ENTITIES, None, "Only store the pages.", "--no-extract")
    ] = False,
    share: Share = False,
    type: Types = None,
    model: Model = None,
    engine: Annotated[
        Text, panelled(FETCHING, "ENGINE", "Only http, browser or firecrawl.", "--engine")
    ] = None,
    delay: Delay = None,
    concurrency: Concurrency = None,
    attempts: Attempts = None,
    backoff: Backoff = None,
    timeout: Timeout = None,
    header: Headers = None,
    cookie: Cookies = None,
    proxy: Proxy = None,
    ignore_robots: IgnoreRobots = False,
    background: Background = False,
    as_json: AsJson = False,
    db: Db = None,
) -> None:
    """Store a site's pages, and send the entities on them to review."""
    from gleanery.fetch.options import parse_cookies, parse_headers

    workspace = open_workspace(context, db)
    work = partial(
        workspace.crawl,
        url,
        max_pages=max_pages,
        search_term=search_term,
        include_subdomains=include_subdomains,
        include=include,
        exclude=exclude,
        sitemaps=not no_sitemaps,
        refresh=refresh,
        extract=not no_extract,
        share=share,
        type=type,
        model=model,
        engine=engine,
        delay=delay,
        concurrency=concurrency,
        attempts=attempts,
        backoff=backoff,
        timeout=timeout,
        headers=parse_headers(header or ()),
        cookies=parse_cookies(cookie or ()),
        proxy=proxy,
        ignore_robots=ignore_robots,
        background=background,
    )
    crawl_and_report(workspace, work, as_json)


@commands.command()
def extract(
    context: typer.Context,
    crawl: CrawlName = "latest",
    type: Types = None,
    model: Model = None,
    again: Annotated[
        bool, panelled(_ENTITIES, None, "Also the pages that have been read.", "--again")
    ] = False,
    share: Share = False,
    background: Background = False,
    as_json: AsJson = False,
    db: Db = None,
) -> None:
    """Read a crawl's stored pages for entities, with no fetching."""
    workspace = open_workspace(context, db)
    work = partial(
        workspace.extract,
        crawl,
        type=type,
        model=model,
        again=again,
        share=share,
        background=background,
    )
    crawl_and_report(workspace, work, as_json)
