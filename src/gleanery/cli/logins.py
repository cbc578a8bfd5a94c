"""The command `login`."""

import os
import sys
import threading
from typing import Annotated

import typer

from gleanery.cli import screen
from gleanery.cli.commands import Commands
from gleanery.cli.session import Session
from gleanery.core.errors import UsageError
from gleanery.core.options import Option
from gleanery.core.text import counted

commands = Commands()


@commands.command()
def login(
    session: Session,
    url: Annotated[
        str | None, typer.Argument(help="A page of the site. Leave it out to list the kept logins.")
    ] = None,
    forget: Annotated[bool, Option("Delete the cookies that are kept for the site.")] = False,
) -> None:
    """Sign in to a site in a browser window, and keep its cookies for later scrapes."""
    if url is None:
        if forget:
            raise UsageError("Name the site to forget.")
        empty = "No login is kept. `gleanery login URL` opens a window to sign in."
        session.print_list(session.workspace.logins(), ("origin", "cookies", "saved_at"), empty)
    elif forget:
        session.print_if_json({"forgotten": session.workspace.forget_login(url)})
        screen.say("The site's cookies are deleted.")
    else:
        _open_window(session, url)


def _wait_for_enter(stop: threading.Event) -> None:
    os.read(sys.stdin.fileno(), 1024)  # unbuffered, since a held buffer would break the exit
    stop.set()


def _open_window(session: Session, url: str) -> None:
    from gleanery.fetch.browser.chromium import require_display

    require_display()
    stop, other_way = threading.Event(), ""
    if sys.stdin.isatty():
        threading.Thread(target=_wait_for_enter, args=(stop,), daemon=True).start()
        other_way = ", or press Enter here"
    screen.say(f"Sign in in the window that opens. Then close it{other_way}.")
    kept = session.workspace.login(url, stop=stop)
    if session.as_json:
        screen.print_items(kept)
    for one in kept:
        screen.say(f"Kept {counted(one['cookies'], 'cookie')} of {one['origin']}, for its scrapes.")
