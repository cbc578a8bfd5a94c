"""The `gleanery` command. Heavy imports wait inside each command, so that it starts quickly."""

import gc
import io
import sys
from typing import Annotated

import typer

from gleanery.cli import (
    audit,
    browse,
    changes,
    collect,
    crawl,
    crawls,
    dedupe,
    doctor,
    export,
    golden,
    intake,
    jobs,
    keeping,
    links,
    manage,
    pairs,
    resume,
    review,
    rules,
    run,
    scrape,
    search,
    serve,
    similarity,
    tokens,
    usage,
    worker,
)
from gleanery.cli.help import Sections
from gleanery.cli.options import FAILED, WRONG_USAGE, Db
from gleanery.cli.pipes import tolerate_closed_pipes
from gleanery.cli.screen import complain
from gleanery.core.errors import GleaneryError, UsageError
from gleanery.core.version import VERSION

_ALLOCATIONS_BETWEEN_COLLECTIONS = 20_000  # Python's few hundred cost a tenth of the time

app = typer.Typer(
    cls=Sections,
    help="Turn websites into clean, deduplicated, searchable datasets.",
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
app.command(no_args_is_help=True)(scrape.scrape)
app.command(no_args_is_help=True)(run.run)
app.command(no_args_is_help=True)(changes.changes)
app.command(no_args_is_help=True)(export.export)
app.command(no_args_is_help=True)(search.search)
app.command()(resume.resume)
app.add_typer(browse.sources, name="sources")
app.add_typer(manage.recipes, name="recipes")
app.add_typer(browse.datasets, name="datasets")
for module in (links, collect):
    app.add_typer(module.commands)
for module in (crawl, crawls, intake, review, rules, similarity, pairs, golden, audit, dedupe):
    app.add_typer(module.commands)
app.command(no_args_is_help=True)(jobs.embed)
app.add_typer(jobs.jobs, name="jobs")
for module in (serve, worker, keeping):
    app.add_typer(module.commands)
app.add_typer(tokens.tokens, name="tokens")
app.command()(usage.usage)
app.command()(doctor.doctor)


def _show_version(wanted: bool) -> None:
    if wanted:
        print(f"gleanery {VERSION}")
        raise typer.Exit


@app.callback()
def _options(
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
        complain("The memory ran out. Give it less at once, or more memory.")
        sys.exit(FAILED)
    except OSError as error:
        if error.filename is None:
            raise
        complain(f"Cannot use {error.filename}: {error.strerror}.")
        sys.exit(FAILED)
    except GleaneryError as error:
        complain(error.explain("cli"))
        sys.exit(WRONG_USAGE if isinstance(error, UsageError) else FAILED)
