"""`gleanery crawl`, `gleanery extract` and `gleanery crawls`."""

import sys
from collections.abc import Sequence
from functools import partial
from typing import Annotated

import typer

from gleanery.cli import screen
from gleanery.cli.commands import Commands, Flags
from gleanery.cli.reports import format_counts, run_and_report
from gleanery.cli.screen import Json
from gleanery.cli.session import (
    INCOMPLETE,
    OutputFormat,
    OutputPath,
    PagedSession,
    Session,
    Yes,
    confirm_deletion,
    file_or_stdout,
    refuse_json_with_rows,
)
from gleanery.core.options import Background, Option, option_fields
from gleanery.core.paths import expand_path
from gleanery.core.text import counted, storable
from gleanery.core.urls.secrets import without_secrets
from gleanery.crawl.options import CrawlOptions, ExtractOptions

commands = Commands()
crawls = commands.add_group(
    "crawls", "List crawls and their pages, or export, retry or delete one.", default="list"
)

CrawlName = Annotated[
    str, typer.Argument(metavar="CRAWL", help="A crawl's id, its first URL, or `latest`.")
]

_CRAWL_COLUMNS = ("id", "seed_url", "status", "stop_reason", "pages", "failed")


@commands.command(no_args_is_help=True)
def crawl(
    session: Session,
    url: Annotated[str, typer.Argument(metavar="URL", help="The page to start from.")],
    options: Annotated[Flags, option_fields(CrawlOptions)],
) -> None:
    """Store a site's pages, and send the entities on them (artists, events, ...) to review."""
    run_and_report(session, partial(session.workspace.crawl, url, **options))


@commands.command()
def extract(
    session: Session,
    options: Annotated[Flags, option_fields(ExtractOptions)],
    crawl: CrawlName = "latest",
) -> None:
    """Find the entities on a crawl's stored pages, without fetching anything."""
    run_and_report(session, partial(session.workspace.extract, crawl, **options))


@crawls.command("list")
def list_crawls(
    session: Session, crawl: Annotated[str | None, typer.Argument(help="Only this crawl.")] = None
) -> None:
    """List crawls and imports, the newest first. This is the default."""
    found = [screen.with_notices(one) for one in session.workspace.crawls(crawl)]
    empty = "There are no crawls. Start one with: gleanery crawl URL"
    session.print_list(found, [*_CRAWL_COLUMNS, "entities"], empty, _crawl_row)


def _crawl_row(crawl: Json) -> list[object]:
    return [*(crawl[name] for name in _CRAWL_COLUMNS), format_counts(crawl["entities"])]


@crawls.command()
def pages(
    session: PagedSession,
    crawl: CrawlName = "latest",
    status: Annotated[str | None, Option("fetched, failed, skipped or pending.", "STATUS")] = None,
) -> None:
    """List the URLs that a crawl found, and what became of each."""
    find = partial(session.workspace.crawl_pages, crawl, status=status)
    session.print_page(find, _print_pages, "There are no such pages.")


def _print_pages(found: Sequence[Json]) -> None:
    rows = []
    for page in found:
        result = page["error"] or page["extraction_error"] or format_counts(page["entities"])
        rows.append([page["url"], page["status"], result])
    screen.print_table(["url", "status", "entities, or why not"], rows)


@crawls.command()
def failures(session: PagedSession, crawl: CrawlName = "latest") -> None:
    """List the pages that could not be fetched or extracted from, and why."""
    pages(session, crawl, "failed")


@crawls.command()
def retry(session: Session, crawl: CrawlName = "latest", background: Background = False) -> None:
    """Try the failed pages again."""
    run_and_report(session, partial(session.workspace.retry_crawl, crawl, background=background))


@crawls.command()
def export(
    session: Session,
    crawl: CrawlName = "latest",
    output: OutputPath = None,
    format: OutputFormat = None,
) -> None:
    """Write a crawl's pages as clean Markdown, each with its url, title, authors and date."""
    from gleanery.files.exporters.formats import choose_destination

    path = file_or_stdout(output)
    refuse_json_with_rows(session.as_json, path is None)
    (found,) = session.workspace.crawls(crawl)
    written = path and choose_destination(expand_path(path), complete=bool(found["complete"]))[0]
    warnings = []
    with screen.stop_when_pipe_closes():
        warnings = session.workspace.export_crawl(found["id"], path or sys.stdout, format=format)
    screen.warn(*warnings)
    facts = {"crawl_id": found["id"], "pages": found["pages"], "output": str(written)}
    session.print_if_json(screen.with_notices(facts | {"warnings": warnings}))
    if path:
        screen.say(f"Wrote {counted(found['pages'], 'page')} to {written}.")
    raise typer.Exit(0 if found["complete"] else INCOMPLETE)


@crawls.command(no_args_is_help=True)
def delete(session: Session, crawl: CrawlName, yes: Yes = False) -> None:
    """Delete a crawl and its pages. Its entities, and decisions on them, stay."""
    workspace = session.workspace
    (found,) = workspace.crawls(crawl)
    name = f"the crawl of {without_secrets(found['seed_url'])}"
    if not yes:
        confirm_deletion(f"{name} and its pages")
    count = workspace.delete_crawl(found["id"])
    session.print_if_json({"crawl_id": found["id"], "pages_deleted": count})
    kept = found["pages"] - count
    shared = f" Other crawls still have {counted(kept, 'page')} of it." if kept > 0 else ""
    screen.say(f"Deleted {name} and {counted(count, 'page')}.{shared}")


@crawls.command(no_args_is_help=True)
def page(
    session: Session,
    url: Annotated[str, typer.Argument(metavar="URL", help="A page that a crawl has stored.")],
) -> None:
    """Print a stored page as Markdown. With --json, its HTML too."""
    stored = session.workspace.page(url)
    if session.as_json:
        screen.print_json(stored)
    else:
        print(storable(stored["md"]))
