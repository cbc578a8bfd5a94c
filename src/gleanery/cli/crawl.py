"""`gleanery crawl` and `gleanery extract`."""

from functools import partial
from typing import Annotated, Any

import typer

from gleanery.cli.crawl_report import crawl_and_report
from gleanery.cli.option_models import with_flags
from gleanery.cli.options import AsJson, Background, CrawlName, Db, open_workspace
from gleanery.crawl.options import CrawlOptions, ExtractOptions

commands = typer.Typer()


@commands.command(no_args_is_help=True)
@with_flags(CrawlOptions)
def crawl(
    context: typer.Context,
    url: Annotated[str, typer.Argument(metavar="URL", help="The page to start from.")],
    options: dict[str, Any],
    background: Background = False,
    as_json: AsJson = False,
    db: Db = None,
) -> None:
    """Store a site's pages, and send the entities on them to review."""
    workspace = open_workspace(context, db)
    work = partial(workspace.crawl, url, **options, background=background)
    crawl_and_report(workspace, work, as_json)


@commands.command()
@with_flags(ExtractOptions)
def extract(
    context: typer.Context,
    crawl: CrawlName = "latest",
    *,
    options: dict[str, Any],
    background: Background = False,
    as_json: AsJson = False,
    db: Db = None,
) -> None:
    """Read a crawl's stored pages for entities, with no fetching."""
    workspace = open_workspace(context, db)
    work = partial(workspace.extract, crawl, **options, background=background)
    crawl_and_report(workspace, work, as_json)
