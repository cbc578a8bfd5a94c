"""`gleanery scrape`."""

from functools import partial
from typing import Annotated, Any

import typer

from gleanery.cli.option_models import with_flags
from gleanery.cli.options import (
    AsJson,
    Background,
    Db,
    Displayed,
    OutputFormat,
    OutputPath,
    open_workspace,
)
from gleanery.cli.report import Destination, run_and_report
from gleanery.scrape.options import ScrapeOptions


@with_flags(ScrapeOptions)
def scrape(
    context: typer.Context,
    url: Annotated[str, typer.Argument(metavar="URL|FILE", help="A listing page, or a saved one.")],
    *,
    output: OutputPath = None,
    format: OutputFormat = None,
    displayed: Displayed = False,
    options: dict[str, Any],
    background: Background = False,
    as_json: AsJson = False,
    db: Db = None,
) -> None:
    """Get every row of a listing, typed."""
    destination = Destination.of(
        output, format, displayed=displayed, as_json=as_json, background=background
    )
    workspace = open_workspace(context, db)
    work = partial(workspace.scrape, url, **options, background=background)
    run_and_report(workspace, work, destination)
