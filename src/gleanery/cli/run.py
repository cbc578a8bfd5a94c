"""`gleanery run`."""

from functools import partial
from typing import Annotated

import typer

from gleanery.cli.options import (
    AsJson,
    Attempts,
    Background,
    Backoff,
    Concurrency,
    Cookies,
    Db,
    Delay,
    Displayed,
    Headers,
    OutputFormat,
    OutputPath,
    Proxy,
    Timeout,
    open_workspace,
)
from gleanery.cli.report import Destination, run_and_report


def run(
    context: typer.Context,
    recipe: Annotated[
        str, typer.Argument(metavar="RECIPE", help="A recipe's name or id, or a .toml file.")
    ],
    output: OutputPath = None,
    format: OutputFormat = None,
    displayed: Displayed = False,
    append: Annotated[
        bool | None,
        typer.Option(
            "--append/--replace",
            help="Add to the earlier rows, or start afresh. Else as the recipe says.",
            show_default=False,
        ),
    ] = None,
    relearn: Annotated[
        bool, typer.Option("--relearn", help="Analyse the page afresh, keeping the options.")
    ] = False,
    delay: Delay = None,
    concurrency: Concurrency = None,
    attempts: Attempts = None,
    backoff: Backoff = None,
    timeout: Timeout = None,
    header: Headers = None,
    cookie: Cookies = None,
    proxy: Proxy = None,
    background: Background = False,
    as_json: AsJson = False,
    db: Db = None,
) -> None:
    """Run a recipe again, mending it if the site has changed."""
    from gleanery.fetch.options import parse_cookies, parse_headers

    destination = Destination.of(
        output, format, displayed=displayed, as_json=as_json, background=background
    )
    workspace = open_workspace(context, db)
    work = partial(
        workspace.run,
        recipe,
        append=append,
        relearn=relearn,
        delay=delay,
        concurrency=concurrency,
        attempts=attempts,
        backoff=backoff,
        timeout=timeout,
        headers=parse_headers(header or ()),
        cookies=parse_cookies(cookie or ()),
        proxy=proxy,
        background=background,
    )
    run_and_report(workspace, work, destination)
