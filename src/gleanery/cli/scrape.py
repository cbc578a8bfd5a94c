"""`gleanery scrape`."""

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
    IgnoreRobots,
    OutputFormat,
    OutputPath,
    Proxy,
    Timeout,
    assignments,
    open_workspace,
    panelled,
)
from gleanery.cli.report import Destination, run_and_report

Text = str | None
Count = int | None
Several = list[str] | None
_LIMITS, _FIELDS, _LEARNING, _MODEL = "Limits", "Fields", "Finding the list", "Language model"


def scrape(
    context: typer.Context,
    url: Annotated[str, typer.Argument(metavar="URL|FILE", help="A listing page, or a saved one.")],
    output: OutputPath = None,
    format: OutputFormat = None,
    displayed: Displayed = False,
    name: Annotated[Text, typer.Option("--name", metavar="NAME", help="The recipe's name.")] = None,
    description: Annotated[Text, typer.Option(metavar="TEXT", help="A note on the recipe.")] = None,
    redefine: Annotated[
        bool, typer.Option("--redefine", help="Give the recipe exactly these options.")
    ] = False,
    pages: Annotated[Count, panelled(_LIMITS, "N", "Stop after N pages.")] = None,
    items: Annotated[Count, panelled(_LIMITS, "N", "Stop after N rows.")] = None,
    since: Annotated[Text, panelled(_LIMITS, "DATE", "Keep rows from this ISO date on.")] = None,
    until: Annotated[Text, panelled(_LIMITS, "DATE", "Keep rows up to this ISO date.")] = None,
    date_field: Annotated[Text, panelled(_LIMITS, "FIELD", "The field for those two.")] = None,
    ignore_total: Annotated[
        bool, panelled(_LIMITS, None, "Disregard the page's own count.", "--ignore-total")
    ] = False,
    fields: Annotated[
        Several, panelled(_FIELDS, "A,B", "Keep these fields, in this order.")
    ] = None,
    type: Annotated[Several, panelled(_FIELDS, "FIELD=TYPE", "string, number or date.")] = None,
    require: Annotated[Several, panelled(_FIELDS, "A,B", "Leave out rows that lack these.")] = None,
    default: Annotated[
        Several, panelled(_FIELDS, "FIELD=VALUE", "Fill in a missing value.")
    ] = None,
    date_order: Annotated[Text, panelled(_FIELDS, "dmy|mdy", "How to read 01/02/2025.")] = None,
    key: Annotated[Several, panelled(_FIELDS, "A,B", "Rows equal in these are duplicates.")] = None,
    keep_duplicates: Annotated[
        bool, panelled(_FIELDS, None, "Keep rows that an earlier page had.", "--keep-duplicates")
    ] = False,
    raw: Annotated[
        bool, panelled(_FIELDS, None, "Add each item's markdown and HTML.", "--raw")
    ] = False,
    details: Annotated[
        bool, panelled(_FIELDS, None, "Add what each item's own page says.", "--details")
    ] = False,
    item_selector: Annotated[Text, panelled(_LEARNING, "CSS", "The items of the list.")] = None,
    next_selector: Annotated[
        Text, panelled(_LEARNING, "CSS", "The link or button for more.")
    ] = None,
    engine: Annotated[
        Text, panelled(_LEARNING, "ENGINE", "Only http, browser or firecrawl.")
    ] = None,
    relearn: Annotated[
        bool, panelled(_LEARNING, None, "Analyse the page again.", "--relearn")
    ] = False,
    base_url: Annotated[Text, panelled(_LEARNING, "URL", "Where a saved file came from.")] = None,
    model: Annotated[Text, panelled(_MODEL, "NAME", "Let this model help; or none.")] = None,
    prompt: Annotated[Text, panelled(_MODEL, "TEXT", "What to get, in plain words.")] = None,
    delay: Delay = None,
    concurrency: Concurrency = None,
    attempts: Attempts = None,
    backoff: Backoff = None,
    timeout: Timeout = None,
    header: Headers = None,
    cookie: Cookies = None,
    proxy: Proxy = None,
    ignore_robots: IgnoreRobots = False,
    background: Background = False,
    as_json: AsJson = False,
    db: Db = None,
) -> None:
    """Get every row of a listing, typed."""
    from gleanery.fetch.options import parse_cookies, parse_headers

    destination = Destination.of(
        output, format, displayed=displayed, as_json=as_json, background=background
    )
    workspace = open_workspace(context, db)
    work = partial(
        workspace.scrape,
        url,
        name=name,
        description=description,
        pages=pages,
        items=items,
        since=since,
        until=until,
        date_field=date_field,
        fields=fields,
        types=_one_each(type, "--type FIELD=TYPE"),
        required=require,
        defaults=_one_each(default, "--default FIELD=VALUE"),
        date_order=date_order,
        key=key,
        keep_duplicates=keep_duplicates,
        ignore_total=ignore_total,
        raw=raw,
        details=details,
        item_selector=item_selector,
        next_selector=next_selector,
        engine=engine,
        relearn=relearn,
        redefine=redefine,
        base_url=base_url,
        model=model,
        prompt=prompt,
        delay=delay,
        concurrency=concurrency,
        attempts=attempts,
        backoff=backoff,
        timeout=timeout,
        headers=parse_headers(header or ()),
        cookies=parse_cookies(cookie or ()),
        proxy=proxy,
        ignore_robots=ignore_robots,
        background=background,
    )
    run_and_report(workspace, work, destination)


def _one_each(given: list[str] | None, form: str) -> dict[str, str]:
    return {name: values[-1] for name, values in assignments(given, form).items()}
