"""`gleanery audit` and `gleanery undo`."""

from functools import partial
from typing import Annotated

import typer

from gleanery.cli import curating, screen
from gleanery.cli.curating import Json, Limit, Offset
from gleanery.cli.options import AsJson, Db, open_workspace

commands = typer.Typer()


@commands.command()
def audit(
    context: typer.Context,
    subject: Annotated[
        str | None, typer.Argument(help="An entity or a golden record. Without it, all.")
    ] = None,
    limit: Limit = None,
    offset: Offset = 0,
    as_json: AsJson = False,
    db: Db = None,
) -> None:
    """List who decided what, and when."""
    find = partial(open_workspace(context, db).audit, subject)
    empty = "Nothing has been decided yet."
    curating.print_list(find, _print, limit=limit, offset=offset, as_json=as_json, if_empty=empty)


@commands.command()
def undo(
    context: typer.Context,
    action: Annotated[
        int | None, typer.Argument(help="Its number in `gleanery audit`. Without it, your last.")
    ] = None,
    as_json: AsJson = False,
    db: Db = None,
) -> None:
    """Take back an edit, an approval, a merge or any other decision."""
    curating.report_action(open_workspace(context, db).undo(action), as_json)


def _print(actions: list[Json]) -> None:
    screen.print_table(
        ["id", "at", "by", "what", "note"],
        (
            [
                action["id"],
                action["at"],
                action["user_id"] + " (automatic)" * action["automatic"],
                action["summary"]
                + f" Undone by {action['undone_by']}." * bool(action["undone_by"]),
                action["note"],
            ]
            for action in actions
        ),
    )
