"""The commands for secret links: `publish` and `publications`."""

from typing import Annotated

import typer

from gleanery.cli import screen
from gleanery.cli.commands import Commands, Flags
from gleanery.cli.screen import Json
from gleanery.cli.session import Session
from gleanery.core.options import Option, option_fields
from gleanery.core.verb_options import DEFAULT_SERVER, PublishOptions

commands = Commands()
publications = commands.add_group("publications", "List or revoke secret links.")


@commands.command(no_args_is_help=True)
def publish(
    session: Session,
    options: Annotated[Flags, option_fields(PublishOptions)],
    dataset: Annotated[
        str | None,
        typer.Argument(help="A recipe's name, a dataset's id, or `collected`, the reading list."),
    ] = None,
    server: Annotated[str, Option("Where subscribers reach the server.", "URL")] = DEFAULT_SERVER,
) -> None:
    """Make a secret link that a calendar app, a feed reader or a spreadsheet can subscribe to."""
    made = session.workspace.create_publication(dataset, **options, server=server)
    if session.as_json:
        screen.print_json(made)
    else:
        print(made["url"])
    screen.say(
        f"Made {made['id']}, which cannot be shown again. While `gleanery serve` runs, whoever has "
        "the link can read those rows."
    )


@publications.list_command
def list_publications(session: Session) -> None:
    """List the links, without their secrets."""
    headers = ("id", "user", "serves", "format", "where", "label", "revoked")
    empty = "There is no link. `gleanery publish` makes one."
    session.print_list(session.workspace.publications(), headers, empty, _publication_row)


def _publication_row(one: Json) -> list[object]:
    subject = f"{one['kind']} {one['name'] or '(deleted)'}"
    where = " and ".join(one["where"])
    return [one["id"], one["user"], subject, one["format"], where, one["label"], one["revoked_at"]]


@publications.command(no_args_is_help=True)
def revoke(
    session: Session, link: Annotated[str, typer.Argument(help="A link's id, or its URL.")]
) -> None:
    """Revoke a link. Running servers refuse it at once."""
    revoked = session.workspace.revoke_publication(link)
    session.print_if_json(revoked)
    screen.say(f"Revoked {revoked['id']}.")
