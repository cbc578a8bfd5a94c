"""`gleanery tokens`."""

from typing import Annotated

import typer

from gleanery.cli import screen
from gleanery.cli.options import AsJson, Db, is_bare, open_workspace
from gleanery.core.text import counted

tokens = typer.Typer(help="Make, list and revoke the tokens of a server's users.")


@tokens.callback(invoke_without_command=True)
def bare(context: typer.Context, as_json: AsJson = False, db: Db = None) -> None:
    if is_bare(context):
        list_all(context, as_json)


@tokens.command("list")
def list_all(context: typer.Context, as_json: AsJson = False, db: Db = None) -> None:
    """List the tokens, without their secrets."""
    found, names = open_workspace(context, db).tokens(), "id user label created_at revoked_at"
    if as_json:
        screen.print_items(found)
    elif found:
        screen.print_table(names.split(), ([one[n] for n in names.split()] for one in found))
    else:
        screen.say("There is no token. `gleanery tokens create NAME` makes one.")


@tokens.command(no_args_is_help=True)
def create(
    context: typer.Context,
    user: Annotated[str, typer.Argument(help="A name; `local` is the command line's user.")],
    label: Annotated[str | None, typer.Option(metavar="TEXT", help="What it is for.")] = None,
    as_json: AsJson = False,
    db: Db = None,
) -> None:
    """Make a token for a new or a known user, and print it."""
    made = open_workspace(context, db).create_token(user, label=label)
    if as_json:
        screen.print_json(made)
    else:
        print(made["token"])
    screen.say(f"Made {made['id']} for {made['user']}. Its secret cannot be shown again.")


@tokens.command(no_args_is_help=True)
def revoke(
    context: typer.Context,
    token: Annotated[str, typer.Argument(help="Its id or secret; or a user, for all of theirs.")],
    as_json: AsJson = False,
    db: Db = None,
) -> None:
    """Revoke a token. Running servers refuse it at once."""
    count = open_workspace(context, db).revoke_token(token)
    if as_json:
        screen.print_json({"revoked": count})
    screen.say(f"Revoked {counted(count, 'token')}.")
