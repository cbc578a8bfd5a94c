"""`gleanery scrape`."""

import sys
from typing import Annotated, Any

import typer

from gleanery.cli import screen
from gleanery.cli.options import (
    INCOMPLETE,
    AsJson,
    Db,
    Displayed,
    OutputFormat,
    OutputPath,
    file_or_stdout,
    open_workspace,
    refuse_json_with_rows,
)
from gleanery.cli.report import report_run, run_json
from gleanery.core.errors import UsageError


def _option(panel: str, metavar: str | None, help: str, *names: str) -> Any:
    return typer.Option(
        *names, metavar=metavar, help=help, rich_help_panel=panel, show_default=False
    )


Text = str | None
Count = int | None
Several = list[str] | None
_LIMITS, _FIELDS, _LEARNING, _FETCHING = "Limits", "Fields", "Finding the list", "Fetching"


def scrape(
    context: typer.Context,
    url: Annotated[str, typer.Argument(metavar="URL|FILE", help="A listing page, or a saved one.")],
    output: OutputPath = None,
    format: OutputFormat = None,
    displayed: Displayed = False,
    name: Annotated[Text, typer.Option("--name", metavar="NAME", help="The recipe's name.")] = None,
    description: Annotated[Text, typer.Option(metavar="TEXT", help="A note on the recipe.")] = None,
    pages: Annotated[Count, _option(_LIMITS, "N", "Stop after N pages.")] = None,
    items: Annotated[Count, _option(_LIMITS, "N", "Stop after N rows.")] = None,
    since: Annotated[Text, _option(_LIMITS, "DATE", "Keep rows from this ISO date on.")] = None,
    until: Annotated[Text, _option(_LIMITS, "DATE", "Keep rows up to this ISO date.")] = None,
    date_field: Annotated[Text, _option(_LIMITS, "FIELD", "The field for those two.")] = None,
    ignore_total: Annotated[
        bool, _option(_LIMITS, None, "Disregard the page's own count.", "--ignore-total")
    ] = False,
    fields: Annotated[Several, _option(_FIELDS, "A,B", "Keep these fields, in this order.")] = None,
    type: Annotated[Several, _option(_FIELDS, "FIELD=TYPE", "string, number or date.")] = None,
    require: Annotated[Several, _option(_FIELDS, "A,B", "Leave out rows that lack these.")] = None,
    default: Annotated[Several, _option(_FIELDS, "FIELD=VALUE", "Fill in a missing value.")] = None,
    date_order: Annotated[Text, _option(_FIELDS, "dmy|mdy", "How to read 01/02/2025.")] = None,
    key: Annotated[Text, _option(_FIELDS, "FIELD", "Rows equal in this are duplicates.")] = None,
    keep_duplicates: Annotated[
        bool, _option(_FIELDS, None, "Keep rows that an earlier page had.", "--keep-duplicates")
    ] = False,
    raw: Annotated[
        bool, _option(_FIELDS, None, "Add each item's markdown and HTML.", "--raw")
    ] = False,
    item_selector: Annotated[Text, _option(_LEARNING, "CSS", "The items of the list.")] = None,
    next_selector: Annotated[
        Text, _option(_LEARNING, "CSS", "The link or button for more.")
    ] = None,
    engine: Annotated[Text, _option(_LEARNING, "http|browser", "Use only this engine.")] = None,
    relearn: Annotated[
        bool, _option(_LEARNING, None, "Analyse the page again.", "--relearn")
    ] = False,
    base_url: Annotated[Text, _option(_LEARNING, "URL", "Where a saved file came from.")] = None,
    delay: Annotated[Count, _option(_FETCHING, "MS", "Between requests to a host (1000).")] = None,
    concurrency: Annotated[Count, _option(_FETCHING, "N", "Pages fetched at once (1).")] = None,
    attempts: Annotated[Count, _option(_FETCHING, "N", "Tries for each page (3).")] = None,
    backoff: Annotated[Count, _option(_FETCHING, "MS", "Before a retry; doubles (2000).")] = None,
    timeout: Annotated[Count, _option(_FETCHING, "MS", "For each page (30000).")] = None,
    header: Annotated[Several, _option(_FETCHING, "'NAME: VALUE'", "Send to this site.")] = None,
    cookie: Annotated[Several, _option(_FETCHING, "NAME=VALUE", "Send to this site.")] = None,
    proxy: Annotated[Text, _option(_FETCHING, "URL", "An HTTP proxy.")] = None,
    ignore_robots: Annotated[
        bool,
        _option(_FETCHING, None, "Disregard robots.txt and its Crawl-delay.", "--ignore-robots"),
    ] = False,
    as_json: AsJson = False,
    db: Db = None,
) -> None:
    """Get every row of a listing, typed."""
    from gleanery.fetch.options import parse_cookies, parse_headers
    from gleanery.files.export import checked_format
    from gleanery.recipes.outcome import Interrupted

    path = file_or_stdout(output)
    wants_stdout = path is None and (output is not None or format is not None)
    refuse_json_with_rows(as_json, wants_stdout)
    to_stdout = wants_stdout or (path is None and not as_json and not sys.stdout.isatty())
    checked_format(path, format)
    workspace = open_workspace(context, db)
    try:
        with screen.progress_bar() as on_progress:
            run = workspace.scrape(
                url,
                output=path,
                format=format,
                displayed=displayed,
                name=name,
                description=description,
                pages=pages,
                items=items,
                since=since,
                until=until,
                date_field=date_field,
                fields=fields,
                types=_assignments("--type", type),
                required=require,
                defaults=_assignments("--default", default),
                date_order=date_order,
                key=key,
                keep_duplicates=keep_duplicates,
                ignore_total=ignore_total,
                raw=raw,
                item_selector=item_selector,
                next_selector=next_selector,
                engine=engine,
                relearn=relearn,
                base_url=base_url,
                delay=delay,
                concurrency=concurrency,
                attempts=attempts,
                backoff=backoff,
                timeout=timeout,
                headers=parse_headers(header or ()),
                cookies=parse_cookies(cookie or ()),
                proxy=proxy,
                ignore_robots=ignore_robots,
                on_progress=on_progress,
            )
    except Interrupted as interruption:
        run = interruption.run
    if to_stdout and run.dataset_id:
        workspace.export(run.dataset_id, sys.stdout, format=format, displayed=displayed)
    if as_json:
        screen.print_json(run_json(run))
    report_run(workspace, run, preview=not (as_json or to_stdout))
    raise typer.Exit(0 if run.complete else INCOMPLETE)


def _assignments(flag: str, texts: list[str] | None) -> dict[str, str]:
    parts = [text.partition("=") for text in texts or ()]
    for name, equals, _ in parts:
        if not equals:
            raise UsageError(f"{flag} takes a field, '=' and a value, not {name!r}.")
    return {name.strip(): value for name, _, value in parts}
