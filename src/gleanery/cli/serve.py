"""`gleanery serve`, `demo` and `mcp`."""

import threading
from typing import Annotated

import typer

from gleanery.cli import screen
from gleanery.cli.logs import show_log
from gleanery.cli.options import Db, open_workspace

commands = typer.Typer()


@commands.command()
def serve(
    context: typer.Context,
    port: Annotated[int, typer.Option(metavar="P", help="0 takes a free one.")] = 8000,
    host: Annotated[
        str, typer.Option(metavar="ADDRESS", help="Any but loopback needs accounts.")
    ] = "127.0.0.1",
    hostname: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="A name by which it is reached.")
    ] = None,
    login: Annotated[
        bool, typer.Option("--login", help="Ask for a token on loopback too.")
    ] = False,
    concurrency: Annotated[int, typer.Option(metavar="N", help="Jobs run at once.")] = 8,
    no_worker: Annotated[bool, typer.Option("--no-worker", help="Leave jobs to others.")] = False,
    db: Db = None,
) -> None:
    """Serve the web app, the REST API and MCP, with a worker, until Ctrl-C."""
    from gleanery.jobs.runner import stopping_on_signal
    from gleanery.server.running import serving

    show_log()
    stop = threading.Event()
    server = serving(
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
    port: Annotated[int, typer.Option(metavar="P", help="By default, a free one.")] = 0,
    no_open: Annotated[bool, typer.Option("--no-open", help="Open no browser.")] = False,
) -> None:
    """Try the web app on a few made-up sites. Nothing is kept."""
    import webbrowser

    from gleanery.jobs.runner import stopping_on_signal
    from gleanery.server.demo.filling import demo_workspace
    from gleanery.server.running import serving

    stop = threading.Event()
    with (
        demo_workspace(lambda step: screen.say(f"{step}…")) as (workspace, listing),
        stopping_on_signal(stop),
        serving(workspace, stop, port=port, example=listing) as url,
    ):
        if not no_open:  # some browsers return only once they are closed
            threading.Thread(target=webbrowser.open, args=(url,), daemon=True).start()
        _serve_until(stop, f"The demo is at {url} until you press Ctrl-C. Nothing is kept.")


def _serve_until(stop: threading.Event, greeting: str) -> None:
    if not stop.is_set():
        screen.say(greeting)
    while not stop.wait(1):  # a wait with no end cannot be interrupted on Windows
        pass


@commands.command()
def mcp(context: typer.Context, db: Db = None) -> None:
    """Serve MCP on standard input and output, for an assistant to start."""
    from gleanery.server.mcp.server import serve_stdio
    from gleanery.workspace.guest import Guest

    show_log()
    serve_stdio(Guest(open_workspace(context, db)))
