"""The commands that look after a workspace: `doctor`, `backup` and `copy`."""

from typing import TYPE_CHECKING, Annotated

import typer

from gleanery.cli import screen
from gleanery.cli.options import FAILED, AsJson, Db, open_workspace
from gleanery.core.errors import NotFoundError
from gleanery.core.paths import expand_path
from gleanery.core.text import counted
from gleanery.core.urls.secrets import without_secrets
from gleanery.core.version import VERSION

if TYPE_CHECKING:
    from gleanery.workspace import Workspace

commands = typer.Typer()


@commands.command()
def doctor(context: typer.Context, as_json: AsJson = False, db: Db = None) -> None:
    """Check what is set up (database, browser, models), and say how to get the rest."""
    from gleanery.functions.doctor import run_checks

    found = [f._replace(detail=without_secrets(f.detail)) for f in run_checks(db or context.obj)]
    if as_json:
        screen.print_json({"version": VERSION, "parts": [one._asdict() for one in found]})
    else:
        screen.print_table(["part", "state", "detail"], found)
    raise typer.Exit(FAILED if any(one.state == "broken" for one in found) else 0)


@commands.command(no_args_is_help=True)
def backup(
    context: typer.Context,
    file: Annotated[str, typer.Argument(metavar="FILE", help="The file to write.")],
    overwrite: Annotated[
        bool, typer.Option("--overwrite", help="Replace the file if it exists.")
    ] = False,
    as_json: AsJson = False,
    db: Db = None,
) -> None:
    """Copy a SQLite workspace to a file, also while it is in use."""
    path = _open_existing_workspace(context, db).backup(file, overwrite=overwrite)
    if as_json:
        screen.print_json({"output": str(path)})
    screen.say(f"Wrote {path}. It is a workspace: --db opens it.")


@commands.command(no_args_is_help=True)
def copy(
    context: typer.Context,
    target: Annotated[str, typer.Argument(metavar="URL|FILE", help="An empty workspace.")],
    as_json: AsJson = False,
    db: Db = None,
) -> None:
    """Copy the whole workspace to PostgreSQL, or from there to a file."""
    workspace = _open_existing_workspace(context, db)
    if workspace.workers() or workspace.jobs(status="running", limit=1):
        screen.warn("Workers or jobs are running. What they store from now on is not copied.")
    with screen.progress_bar("Copying") as on_progress:
        counts = workspace.copy_to(target, on_progress=on_progress)
    if as_json:
        screen.print_json({"rows": counts})
    screen.say(f"Copied {counted(sum(counts.values()), 'row')}. Point GLEANERY_DB at the copy.")


def _open_existing_workspace(context: typer.Context, db: str | None) -> "Workspace":
    """A mistyped name must not make an empty workspace, whose copy then replaces a good one."""
    from gleanery.core.settings import load_settings

    location = (db or context.obj or load_settings().db).removeprefix("sqlite:///")
    if "://" not in location and not expand_path(location).exists():
        raise NotFoundError(f"There is no workspace {location}.")
    return open_workspace(context, db)
