"""`gleanery backup` and `gleanery copy`."""

from typing import TYPE_CHECKING, Annotated

import typer

from gleanery.cli import screen
from gleanery.cli.options import AsJson, Db, open_workspace
from gleanery.core.errors import NotFoundError
from gleanery.core.paths import expand_path
from gleanery.core.text import counted

if TYPE_CHECKING:
    from gleanery.workspace import Workspace

commands = typer.Typer()


def _existing(context: typer.Context, db: str | None) -> "Workspace":
    """A mistyped name must not make an empty workspace, whose copy then replaces a good one."""
    from gleanery.core.settings import load_settings

    named = (db or context.obj or load_settings().db).removeprefix("sqlite:///")
    if "://" not in named and not expand_path(named).exists():
        raise NotFoundError(f"There is no workspace {named}.")
    return open_workspace(context, db)


@commands.command(no_args_is_help=True)
def backup(
    context: typer.Context,
    file: Annotated[str, typer.Argument(metavar="FILE", help="The copy to make.")],
    overwrite: Annotated[bool, typer.Option("--overwrite", help="Replace that file.")] = False,
    as_json: AsJson = False,
    db: Db = None,
) -> None:
    """Copy a SQLite workspace to a file, also while it is in use."""
    path = _existing(context, db).backup(file, overwrite=overwrite)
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
    workspace = _existing(context, db)
    if workspace.workers() or workspace.jobs(status="running", limit=1):
        screen.warn("Workers or jobs are running. What they store from now on is not copied.")
    with screen.progress_bar("Copying") as on_progress:
        counts = workspace.copy_to(target, on_progress=on_progress)
    if as_json:
        screen.print_json({"rows": counts})
    screen.say(f"Copied {counted(sum(counts.values()), 'row')}. Point GLEANERY_DB at the copy.")
