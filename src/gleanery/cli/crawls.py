"""`gleanery crawls`."""

import sys
from functools import partial
from typing import Annotated

import typer

from gleanery.cli import curating, screen
from gleanery.cli.crawl_report import crawl_and_report, tally
from gleanery.cli.curating import Json, Limit, Offset
from gleanery.cli.options import AsJson, Background, CrawlName, Db, open_workspace
from gleanery.core.errors import UsageError
from gleanery.core.text import counted, storable
from gleanery.core.urls.secrets import without_secrets

commands = typer.Typer()
crawls = curating.group("List crawls and their pages, retry what failed, or delete one.", "list")
commands.add_typer(crawls, name="crawls")


@crawls.command("list")
def list_crawls(
    context: typer.Context,
    crawl: Annotated[str | None, typer.Argument(help="Only this one.")] = None,
    as_json: AsJson = False,
    db: Db = None,
) -> None:
    """List crawls and imports, the newest first. This is the default."""
    found = open_workspace(context, db).crawls(crawl)
    columns = ["id", "seed_url", "status", "stop_reason", "pages", "failed"]
    if as_json:
        screen.print_items(found)
    elif found:
        rows = ([*(one[name] for name in columns), tally(one["entities"])] for one in found)
        screen.print_table([*columns, "entities"], rows)
    else:
        screen.say("There are no crawls. Start one with: gleanery crawl URL")


@crawls.command()
def pages(
    context: typer.Context,
    crawl: CrawlName = "latest",
    status: Annotated[
        str | None,
        typer.Option("--status", metavar="STATUS", help="fetched, failed, skipped or pending."),
    ] = None,
    limit: Limit = None,
    offset: Offset = 0,
    as_json: AsJson = False,
    db: Db = None,
) -> None:
    """List the addresses that a crawl met, and what became of each."""
    curating.print_list(
        partial(open_workspace(context, db).crawl_pages, crawl, status=status),
        _print_pages,
        limit=limit,
        offset=offset,
        as_json=as_json,
        if_empty="There are no such pages.",
    )


@crawls.command()
def failures(
    context: typer.Context,
    crawl: CrawlName = "latest",
    limit: Limit = None,
    offset: Offset = 0,
    as_json: AsJson = False,
    db: Db = None,
) -> None:
    """List the pages that could not be fetched or extracted from, and why."""
    pages(context, crawl, "failed", limit, offset, as_json, db)


@crawls.command()
def retry(
    context: typer.Context,
    crawl: CrawlName = "latest",
    background: Background = False,
    as_json: AsJson = False,
    db: Db = None,
) -> None:
    """Try the failed pages again."""
    workspace = open_workspace(context, db)
    crawl_and_report(
        workspace, partial(workspace.retry_crawl, crawl, background=background), as_json
    )


@crawls.command(no_args_is_help=True)
def delete(
    context: typer.Context,
    crawl: CrawlName,
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Do not ask.")] = False,
    as_json: AsJson = False,
    db: Db = None,
) -> None:
    """Delete a crawl and its pages. Its entities, and decisions on them, stay."""
    workspace = open_workspace(context, db)
    (found,) = workspace.crawls(crawl)
    named = f"the crawl of {without_secrets(found['seed_url'])}"
    if not yes:
        if not sys.stdin.isatty():
            raise UsageError(f"To delete {named} and its pages, pass --yes.")
        typer.confirm(f"Delete {named} and its pages?", abort=True, err=True)
    count = workspace.delete_crawl(found["id"])
    if as_json:
        screen.print_json({"crawl_id": found["id"], "pages_deleted": count})
    kept = found["pages"] - count
    shared = f" Other crawls still have {counted(kept, 'page')} of it." * (kept > 0)
    screen.say(f"Deleted {named} and {counted(count, 'page')}.{shared}")


@crawls.command(no_args_is_help=True)
def page(
    context: typer.Context,
    url: Annotated[str, typer.Argument(metavar="URL", help="A page that a crawl has stored.")],
    as_json: AsJson = False,
    db: Db = None,
) -> None:
    """Print a stored page as Markdown. With --json, its HTML too."""
    stored = open_workspace(context, db).page(url)
    if as_json:
        screen.print_json(stored)
    else:
        print(storable(stored["md"]))


def _print_pages(found: list[Json]) -> None:
    rows = (
        [p["url"], p["status"], p["error"] or p["extraction_error"] or tally(p["entities"])]
        for p in found
    )
    screen.print_table(["url", "status", "entities, or why not"], rows)
