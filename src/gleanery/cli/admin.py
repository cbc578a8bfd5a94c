"""The commands that serve a workspace and look after it.

They are `serve`, `demo`, `mcp`, `tokens`, `doctor`, `backup` and `copy`.
"""

import threading
from typing import Annotated

import typer

from gleanery.cli import screen
from gleanery.cli.commands import Commands
from gleanery.cli.session import FAILED, Concurrency, PlainSession, Session
from gleanery.core.errors import NotFoundError
from gleanery.core.options import Option
from gleanery.core.paths import expand_path
from gleanery.core.text import counted
from gleanery.core.urls.secrets import without_secrets
from gleanery.core.version import VERSION

commands = Commands()
tokens = commands.add_group("tokens", "Make, list and revoke the tokens of a server's users.")


@commands.command()
def serve(
    session: PlainSession,
    port: Annotated[int, Option("The port; 0 takes a free one.", "P")] = 8000,
    host: Annotated[
        str, Option("The address to listen on. Any but loopback needs tokens.", "ADDRESS")
    ] = "127.0.0.1",
    hostname: Annotated[
        list[str] | None, Option("A further name that it answers to, as behind a proxy.", "NAME")
    ] = None,
    login: Annotated[bool, Option("Ask for a token on loopback too.")] = False,
    concurrency: Concurrency = 8,
    no_worker: Annotated[bool, Option("Run no jobs in this process.")] = False,
) -> None:
    """Serve the web app, the REST API and MCP, with a worker, until Ctrl-C."""
    from gleanery.jobs.runner import stopping_on_signal
    from gleanery.server.startup import run_server

    screen.show_log()
    stop = threading.Event()
    server = run_server(
        session.workspace,
        stop,
        host=host,
        port=port,
        hostnames=hostname or (),
        login=login,
        concurrency=None if no_worker else concurrency,
    )
    with stopping_on_signal(stop), server as url:
        _serve_until(stop, f"Gleanery is at {url} (REST under /api, MCP at /mcp). Ctrl-C stops it.")


@commands.command()
def demo(
    port: Annotated[int, Option("The port. By default, a free one.", "P")] = 0,
    no_open: Annotated[bool, Option("Do not open a browser.")] = False,
) -> None:
    """Try the web app on a few made-up sites. Nothing is kept."""
    import webbrowser

    from gleanery.jobs.runner import stopping_on_signal
    from gleanery.server.demo import demo_workspace
    from gleanery.server.startup import run_server

    stop = threading.Event()
    with (
        demo_workspace(lambda step: screen.say(f"{step}…")) as (workspace, listing),
        stopping_on_signal(stop),
        run_server(workspace, stop, port=port, example=listing) as url,
    ):
        if not no_open:  # some browsers return only once they are closed
            threading.Thread(target=webbrowser.open, args=(url,), daemon=True).start()
        _serve_until(stop, f"The demo is at {url} until you press Ctrl-C. Nothing is kept.")


def _serve_until(stop: threading.Event, greeting: str) -> None:
    if not stop.is_set():
        screen.say(greeting)
    while not stop.wait(1):  # a wait with no timeout cannot be interrupted on Windows
        pass


@commands.command()
def mcp(session: PlainSession) -> None:
    """Serve MCP on standard input and output, for an assistant to start."""
    from gleanery.server.mcp import serve_stdio
    from gleanery.workspace.users import UserWorkspace

    screen.show_log()
    serve_stdio(UserWorkspace(session.workspace))


@tokens.list_command
def list_tokens(session: Session) -> None:
    """List the tokens, without their secrets."""
    columns = ["id", "user", "label", "created_at", "revoked_at"]
    empty = "There is no token. `gleanery tokens create NAME` makes one."
    session.print_list(session.workspace.tokens(), columns, empty)


@tokens.command(no_args_is_help=True)
def create(
    session: Session,
    user: Annotated[str, typer.Argument(help="A user's name; `local` is the command line's user.")],
    label: Annotated[str | None, Option("What it is for.", "TEXT")] = None,
) -> None:
    """Make a token for a new or a known user, and print it."""
    created = session.workspace.create_token(user, label=label)
    if session.as_json:
        screen.print_json(created)
    else:
        print(created["token"])
    screen.say(f"Made {created['id']} for {created['user']}. Its secret cannot be shown again.")


@tokens.command(no_args_is_help=True)
def revoke(
    session: Session,
    token: Annotated[
        str, typer.Argument(help="A token or its id; or a user, to revoke all of theirs.")
    ],
) -> None:
    """Revoke a token. Running servers refuse it at once."""
    count = session.workspace.revoke_token(token)
    session.print_if_json({"revoked": count})
    screen.say(f"Revoked {counted(count, 'token')}.")


@commands.command()
def doctor(session: Session) -> None:
    """Check what is set up (database, browser, models), and say how to get the rest."""
    from gleanery.functions.doctor import run_checks

    found = [f._replace(detail=without_secrets(f.detail)) for f in run_checks(session.location)]
    if session.as_json:
        screen.print_json({"version": VERSION, "parts": [one._asdict() for one in found]})
    else:
        screen.print_table(["part", "state", "detail"], found)
    raise typer.Exit(FAILED if any(one.state == "broken" for one in found) else 0)


@commands.command(no_args_is_help=True)
def backup(
    session: Session,
    file: Annotated[str, typer.Argument(metavar="FILE", help="The file to write.")],
    overwrite: Annotated[bool, Option("Replace the file if it exists.")] = False,
) -> None:
    """Copy a SQLite workspace to a file, also while it is in use."""
    _require_workspace(session)
    path = session.workspace.backup(file, overwrite=overwrite)
    session.print_if_json({"output": str(path)})
    screen.say(f"Wrote {path}. It is a workspace: --db opens it.")


@commands.command(no_args_is_help=True)
def copy(
    session: Session,
    target: Annotated[str, typer.Argument(metavar="URL|FILE", help="An empty workspace.")],
) -> None:
    """Copy the whole workspace to PostgreSQL, or from there to a file."""
    _require_workspace(session)
    workspace = session.workspace
    if workspace.workers() or workspace.jobs(status="running", limit=1):
        screen.warn("Workers or jobs are running. What they store from now on is not copied.")
    with screen.progress_bar("Copying") as on_progress:
        counts = workspace.copy_to(target, on_progress=on_progress)
    session.print_if_json({"rows": counts})
    screen.say(f"Copied {counted(sum(counts.values()), 'row')}. Point GLEANERY_DB at the copy.")


def _require_workspace(session: Session) -> None:
    """A mistyped name must not make an empty workspace, whose copy then replaces a good one."""
    from gleanery.core.settings import load_settings

    location = (session.location or load_settings().db).removeprefix("sqlite:///")
    if "://" not in location and not expand_path(location).exists():
        raise NotFoundError(f"There is no workspace {location}.")
