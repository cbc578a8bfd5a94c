"""The `gleanery` command: joins the groups of commands, and turns errors into exit statuses."""

import gc
import io
import sys
from typing import Annotated, Any

import typer
from typer.core import TyperGroup

from gleanery.cli import (
    admin,
    collect,
    crawl,
    datasets,
    dedupe,
    golden,
    imports,
    jobs,
    logins,
    pairs,
    publishing,
    read,
    review,
    scrape,
    screen,
)
from gleanery.cli.session import FAILED, WRONG_USAGE, Db
from gleanery.core.errors import GleaneryError, UsageError
from gleanery.core.version import VERSION

# With Python's default of a few hundred, collecting garbage takes a tenth of a run's time.
_ALLOCATIONS_BETWEEN_COLLECTIONS = 20_000

_MODULES = (
    admin,
    collect,
    crawl,
    datasets,
    dedupe,
    golden,
    imports,
    jobs,
    logins,
    pairs,
    publishing,
    read,
    review,
    scrape,
)
# Every top-level command must be named here.
_HELP_SECTIONS = {
    "Start here": "demo serve doctor",
    "Collect links": "add collect classify links status remove",
    "Scrape listings": "scrape run login changes recipes sources",
    "Curate": "crawl crawls extract import types review rules similarity pairs golden audit undo"
    " dedupe",
    "Use the data": "read datasets export publish publications search embed mcp",
    "Keep it running": "resume jobs worker schedule usage tokens backup copy",
}


class _RootGroup(TyperGroup):
    """The top-level commands, which `--help` lists in sections by purpose."""

    def __init__(self, **arguments: Any) -> None:
        super().__init__(**arguments)
        titles = {name: title for title, names in _HELP_SECTIONS.items() for name in names.split()}
        self.commands = {name: self.commands[name] for name in [*titles, *self.commands]}
        for name, command in self.commands.items():
            command.rich_help_panel = titles[name]  # type: ignore[attr-defined]

    def get_params(self, ctx: Any) -> list[Any]:
        """Runs before any command is parsed, and after Typer has added its own options."""
        _hide_switch_metavars(self, ctx)
        return super().get_params(ctx)


def _hide_switch_metavars(command: Any, context: Any) -> None:
    """Typer shows `<bool>` after a switch, as if it took a value."""
    for option in [*command.params, command.get_help_option(context)]:
        if getattr(option, "is_flag", False):
            option.metavar = ""
    for subcommand in getattr(command, "commands", {}).values():
        _hide_switch_metavars(subcommand, context)


app = typer.Typer(
    cls=_RootGroup,
    help="Turn websites into clean, deduplicated, searchable datasets.",
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for module in _MODULES:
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
    screen.tolerate_closed_pipes()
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
