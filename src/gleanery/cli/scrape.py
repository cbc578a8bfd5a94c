"""`gleanery scrape` and `gleanery run`."""

import sys
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, NoReturn

import typer

from gleanery.cli import screen
from gleanery.cli.option_models import with_flags
from gleanery.cli.options import (
    AsJson,
    Background,
    Db,
    Displayed,
    OutputFormat,
    OutputPath,
    file_or_stdout,
    open_workspace,
    refuse_json_with_rows,
)
from gleanery.cli.pipes import stop_when_pipe_closes
from gleanery.cli.reports import outcome_json, report_and_exit, run_with_progress
from gleanery.core.errors import UsageError
from gleanery.scrape.options import RunOptions, ScrapeOptions

if TYPE_CHECKING:
    from gleanery.workspace import Workspace

commands = typer.Typer()


@commands.command(no_args_is_help=True)
@with_flags(ScrapeOptions)
def scrape(
    context: typer.Context,
    url: Annotated[str, typer.Argument(metavar="URL|FILE", help="A listing page, or a saved one.")],
    output: OutputPath = None,
    format: OutputFormat = None,
    displayed: Displayed = False,
    *,
    options: dict[str, Any],
    background: Background = False,
    as_json: AsJson = False,
    db: Db = None,
) -> None:
    """Scrape every row of a listing into a dataset, and save how as a recipe."""
    destination = _RowDestination(output, format, displayed, as_json, background)
    workspace = open_workspace(context, db)
    _scrape_into(destination, workspace, partial(workspace.scrape, url, **options))


@commands.command(no_args_is_help=True)
@with_flags(RunOptions)
def run(
    context: typer.Context,
    recipe: Annotated[
        str, typer.Argument(metavar="RECIPE", help="A recipe's name or id, or a .toml file.")
    ],
    output: OutputPath = None,
    format: OutputFormat = None,
    displayed: Displayed = False,
    *,
    options: dict[str, Any],
    background: Background = False,
    as_json: AsJson = False,
    db: Db = None,
) -> None:
    """Run a recipe again, repairing it if the site has changed."""
    destination = _RowDestination(output, format, displayed, as_json, background)
    workspace = open_workspace(context, db)
    _scrape_into(destination, workspace, partial(workspace.run, recipe, **options))


@dataclass
class _RowDestination:
    """Where the rows of a scrape go. Making it checks the flags, before any work is done."""

    output: Path | None
    format: str | None
    displayed: bool
    as_json: bool
    background: bool

    def __post_init__(self) -> None:
        from gleanery.files.exporters.formats import resolve_format

        self.path = file_or_stdout(self.output)
        asks_for_stdout = self.path is None and (self.output, self.format) != (None, None)
        refuse_json_with_rows(self.as_json, asks_for_stdout)
        if self.background and asks_for_stdout:
            raise UsageError("A queued job cannot print its rows. Name a file with -o.")
        resolve_format(self.path, self.format)
        is_piped = self.path is None and not self.as_json and not sys.stdout.isatty()
        self.is_stdout = asks_for_stdout or is_piped


def _scrape_into(to: _RowDestination, workspace: "Workspace", verb: Callable[..., Any]) -> NoReturn:
    work = partial(
        verb, output=to.path, format=to.format, displayed=to.displayed, background=to.background
    )
    run = run_with_progress(workspace, work, to.as_json, "Reading the page")
    if to.is_stdout and run.dataset_id:
        with stop_when_pipe_closes():
            workspace.export(run.dataset_id, sys.stdout, format=to.format, displayed=to.displayed)
    if to.as_json:
        screen.print_json(outcome_json(run))
    report_and_exit(workspace, [run], preview=not (to.as_json or to.is_stdout))
