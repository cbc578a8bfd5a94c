"""The `gleanery` command: joins the groups of commands, and turns errors into exit statuses."""

import gc
import io
import sys
from typing import Annotated

import typer

from gleanery.cli import (
    collect,
    crawl,
    datasets,
    dedupe,
    golden,
    imports,
    jobs,
    maintenance,
    pairs,
    recipes,
    review,
    scrape,
    screen,
    serve,
)
from gleanery.cli.groups import RootGroup
from gleanery.cli.options import FAILED, WRONG_USAGE, Db
from gleanery.cli.pipes import tolerate_closed_pipes
from gleanery.core.errors import GleaneryError, UsageError
from gleanery.core.version import VERSION

# With Python's default of a few hundred, collecting garbage takes a tenth of a run's time.
_ALLOCATIONS_BETWEEN_COLLECTIONS = 20_000

app = typer.Typer(
    cls=RootGroup,
    help="Turn websites into clean, deduplicated, searchable datasets.",
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for module in (
    *(scrape, recipes, datasets, collect),
    *(crawl, imports, review, pairs, golden, dedupe),
    *(jobs, serve, maintenance),
):
    app.add_typer(module.commands)


def _show_version(wanted: bool) -> None:
    if wanted:
        print(f"gleanery {VERSION}")
        raise typer.Exit


@app.callback()
def _read_global_options(
    context: typer.Context,
    db: Db = None,
    version: Annotated[
        bool,
        typer.Option("--version", help="Show the version.", callback=_show_version, is_eager=True),
    ] = False,
) -> None:
    context.obj = db


def main() -> None:
    gc.set_threshold(_ALLOCATIONS_BETWEEN_COLLECTIONS)
    tolerate_closed_pipes()
    if isinstance(sys.stdout, io.TextIOWrapper) and not sys.stdout.isatty():
        sys.stdout.reconfigure(encoding="utf-8", newline="")
    try:
        app(prog_name="gleanery")
    except MemoryError:
        screen.error("The memory ran out. Give it less at once, or more memory.")
        sys.exit(FAILED)
    except OSError as error:
        if error.filename is None:
            raise
        screen.error(f"Cannot use {error.filename}: {error.strerror}.")
        sys.exit(FAILED)
    except GleaneryError as error:
        screen.error(error.explain("cli"))
        sys.exit(WRONG_USAGE if isinstance(error, UsageError) else FAILED)
