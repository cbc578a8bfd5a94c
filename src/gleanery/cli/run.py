"""`gleanery run`."""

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
from gleanery.scrape.options import RunOptions


@with_flags(RunOptions)
def run(
    context: typer.Context,
    recipe: Annotated[
        str, typer.Argument(metavar="RECIPE", help="A recipe's name or id, or a .toml file.")
    ],
    *,
    output: OutputPath = None,
    format: OutputFormat = None,
    displayed: Displayed = False,
    options: dict[str, Any],
    background: Background = False,
    as_json: AsJson = False,
    db: Db = None,
) -> None:
    """Run a recipe again, mending it if the site has changed."""
    destination = Destination.of(
        output, format, displayed=displayed, as_json=as_json, background=background
    )
    workspace = open_workspace(context, db)
    work = partial(workspace.run, recipe, **options, background=background)
    run_and_report(workspace, work, destination)
