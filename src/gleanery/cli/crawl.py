"""`gleanery crawl`, `gleanery extract` and `gleanery crawls`."""

from collections.abc import Sequence
from functools import partial
from typing import Annotated, Any

import typer

from gleanery.cli import screen
from gleanery.cli.groups import add_group
from gleanery.cli.option_models import with_flags
from gleanery.cli.options import (
    AsJson,
    Background,
    Db,
    Limit,
    Offset,
    Yes,
    confirm_deletion,
    open_workspace,
)
from gleanery.cli.reports import format_counts, run_and_report
from gleanery.cli.screen import Json
from gleanery.core.text import counted, storable
from gleanery.core.urls.secrets import without_secrets
from gleanery.crawl.options import CrawlOptions, ExtractOptions

commands = typer.Typer()
crawls = add_group(
    commands, "crawls", "List crawls and their pages, or retry or delete one.", default="list"
)

CrawlName = Annotated[
    str, typer.Argument(metavar="CRAWL", help="A crawl's id, its first URL, or `latest`.")
]


@commands.command(no_args_is_help=True)
@with_flags(CrawlOptions)
def crawl(
    context: typer.Context,
    url: Annotated[str, typer.Argument(metavar="URL", help="The page to start from.")],
    options: dict[str, Any],
    background: Background = False,
    as_json: AsJson = False,
    db: Db = None,
) -> None:
    """Store a site's pages, and send the entities on them (artists, events, ...) to review."""
    workspace = open_workspace(context, db)
    work = partial(workspace.crawl, url, **options, background=background)
    run_and_report(workspace, work, as_json)


@commands.command()
@with_flags(ExtractOptions)
def extract(
    context: typer.Context,
    crawl: CrawlName = "latest",
    *,
    options: dict[str, Any],
    background: Background = False,
    as_json: AsJson = False,
    db: Db = None,
) -> None:
    """Find the entities on a crawl's stored pages, without fetching anything."""
    workspace = open_workspace(context, db)
    work = partial(workspace.extract, crawl, **options, background=background)
    run_and_report(workspace, work, as_json)


@crawls.command("list")
def list_crawls(
    context: typer.Context,
    crawl: Annotated[str | None, typer.Argument(help="Only this crawl.")] = None,
    as_json: AsJson = False,
    db: Db = None,
) -> None:
    """List crawls and imports, the newest first. This is the default."""
    found: Sequence[Json] = open_workspace(context, db).crawls(crawl)
    columns = ["id", "seed_url", "status", "stop_reason", "pages", "failed"]
    if as_json:
        screen.print_items(found)
    elif found:
        rows = ([*(one[name] for name in columns), format_counts(one["entities"])] for one in found)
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
    """List the URLs that a crawl found, and what became of each."""
    find = partial(open_workspace(context, db).crawl_pages, crawl, status=status)
    empty = "There are no such pages."
    screen.print_paged(find, _print_pages, limit, offset, as_json=as_json, if_empty=empty)


def _print_pages(found: Sequence[Json]) -> None:
    rows = []
    for page in found:
        result = page["error"] or page["extraction_error"] or format_counts(page["entities"])
        rows.append([page["url"], page["status"], result])
    screen.print_table(["url", "status", "entities, or why not"], rows)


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
    run_and_report(workspace, partial(workspace.retry_crawl, crawl, background=background), as_json)


@crawls.command(no_args_is_help=True)
def delete(
    context: typer.Context,
    crawl: CrawlName,
    yes: Yes = False,
    as_json: AsJson = False,
    db: Db = None,
) -> None:
    """Delete a crawl and its pages. Its entities, and decisions on them, stay."""
    workspace = open_workspace(context, db)
    (found,) = workspace.crawls(crawl)
    name = f"the crawl of {without_secrets(found['seed_url'])}"
    if not yes:
        confirm_deletion(f"{name} and its pages")
    count = workspace.delete_crawl(found["id"])
    if as_json:
        screen.print_json({"crawl_id": found["id"], "pages_deleted": count})
    kept = found["pages"] - count
    shared = f" Other crawls still have {counted(kept, 'page')} of it." if kept > 0 else ""
    screen.say(f"Deleted {name} and {counted(count, 'page')}.{shared}")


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
