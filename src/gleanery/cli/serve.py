"""The commands that run a server, `serve`, `demo` and `mcp`, and `tokens` for its users."""

import threading
from collections.abc import Sequence
from typing import Annotated

import typer

from gleanery.cli import screen
from gleanery.cli.groups import add_group, has_no_command
from gleanery.cli.options import AsJson, Db, open_workspace
from gleanery.cli.screen import Json
from gleanery.core.text import counted

commands = typer.Typer()
tokens = add_group(commands, "tokens", "Make, list and revoke the tokens of a server's users.")


@commands.command()
def serve(
    context: typer.Context,
    port: Annotated[int, typer.Option(metavar="P", help="The port; 0 takes a free one.")] = 8000,
    host: Annotated[
        str,
        typer.Option(
            metavar="ADDRESS", help="The address to listen on. Any but loopback needs tokens."
        ),
    ] = "127.0.0.1",
    hostname: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="A further name that it answers to, as behind a proxy."),
    ] = None,
    login: Annotated[
        bool, typer.Option("--login", help="Ask for a token on loopback too.")
    ] = False,
    concurrency: Annotated[int, typer.Option(metavar="N", help="Run up to N jobs at once.")] = 8,
    no_worker: Annotated[
        bool, typer.Option("--no-worker", help="Run no jobs in this process.")
    ] = False,
    db: Db = None,
) -> None:
    """Serve the web app, the REST API and MCP, with a worker, until Ctrl-C."""
    from gleanery.jobs.runner import stopping_on_signal
    from gleanery.server.startup import run_server

    screen.show_log()
    stop = threading.Event()
    server = run_server(
        open_workspace(context, db),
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
    port: Annotated[int, typer.Option(metavar="P", help="The port. By default, a free one.")] = 0,
    no_open: Annotated[bool, typer.Option("--no-open", help="Do not open a browser.")] = False,
) -> None:
    """Try the web app on a few made-up sites. Nothing is kept."""
    import webbrowser

    from gleanery.jobs.runner import stopping_on_signal
    from gleanery.server.demo.workspace import demo_workspace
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
def mcp(context: typer.Context, db: Db = None) -> None:
    """Serve MCP on standard input and output, for an assistant to start."""
    from gleanery.server.mcp.server import serve_stdio
    from gleanery.workspace.users import UserWorkspace

    screen.show_log()
    serve_stdio(UserWorkspace(open_workspace(context, db)))


@tokens.callback(invoke_without_command=True)
def list_by_default(context: typer.Context, as_json: AsJson = False, db: Db = None) -> None:
    if has_no_command(context):
        list_tokens(context, as_json)


@tokens.command("list")
def list_tokens(context: typer.Context, as_json: AsJson = False, db: Db = None) -> None:
    """List the tokens, without their secrets."""
    found: Sequence[Json] = open_workspace(context, db).tokens()
    columns = ["id", "user", "label", "created_at", "revoked_at"]
    if as_json:
        screen.print_items(found)
    elif found:
        screen.print_table(columns, ([token[name] for name in columns] for token in found))
    else:
        screen.say("There is no token. `gleanery tokens create NAME` makes one.")


@tokens.command(no_args_is_help=True)
def create(
    context: typer.Context,
    user: Annotated[str, typer.Argument(help="A user's name; `local` is the command line's user.")],
    label: Annotated[str | None, typer.Option(metavar="TEXT", help="What it is for.")] = None,
    as_json: AsJson = False,
    db: Db = None,
) -> None:
    """Make a token for a new or a known user, and print it."""
    created = open_workspace(context, db).create_token(user, label=label)
    if as_json:
        screen.print_json(created)
    else:
        print(created["token"])
    screen.say(f"Made {created['id']} for {created['user']}. Its secret cannot be shown again.")


@tokens.command(no_args_is_help=True)
def revoke(
    context: typer.Context,
    token: Annotated[
        str, typer.Argument(help="A token or its id; or a user, to revoke all of theirs.")
    ],
    as_json: AsJson = False,
    db: Db = None,
) -> None:
    """Revoke a token. Running servers refuse it at once."""
    count = open_workspace(context, db).revoke_token(token)
    if as_json:
        screen.print_json({"revoked": count})
    screen.say(f"Revoked {counted(count, 'token')}.")
