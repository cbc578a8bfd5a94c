"""The commands that collect links: `add`, `remove`, `collect`, `classify`, `links` and `status`."""

import sys
from functools import partial
from typing import Annotated, Any

import typer

from gleanery.cli import screen
from gleanery.cli.option_models import with_flags
from gleanery.cli.options import (
    FAILED,
    AsJson,
    Background,
    Db,
    OutputFormat,
    OutputPath,
    file_or_stdout,
    open_workspace,
    refuse_json_with_rows,
)
from gleanery.cli.reports import format_cost, run_and_report
from gleanery.cli.screen import Json
from gleanery.collect.options import ClassifyOptions, CollectOptions
from gleanery.core.errors import UsageError
from gleanery.core.text import counted

commands = typer.Typer()

Phase = Annotated[
    str,
    typer.Option(
        "--phase",
        metavar="collect|classify",
        help="collect: hub pages to take links from. classify: entries of the reading list.",
    ),
]

_MAX_INVALID_SHOWN = 20
_MAX_ERRORS_SHOWN = 100
_TITLE_WIDTH = 100


@commands.command()
def add(
    context: typer.Context,
    urls: Annotated[
        list[str] | None,
        typer.Argument(metavar="FILE|URL...", help="URLs, or lists of them; - is standard input."),
    ] = None,
    phase: Phase = "collect",
    source: Annotated[str | None, typer.Option(metavar="LABEL", help="A label for them.")] = None,
    as_json: AsJson = False,
    db: Db = None,
) -> None:
    """Add hub pages, whose links are collected: URLs, or text, CSV, bookmarks or OPML files."""
    if not urls and sys.stdin.isatty():
        raise UsageError("Name a file or some URLs, or pipe a list in.")
    inputs = [sys.stdin.buffer if url == "-" else url for url in urls or ["-"]]
    report = open_workspace(context, db).add(inputs, phase=phase, source=source)
    if as_json:
        screen.print_json(screen.with_notices(report))
    screen.warn(*report["warnings"])
    added, existing, invalid = report["added"], report["existing"], report["invalid"]
    for entry in invalid[:_MAX_INVALID_SHOWN]:
        place = f" ({entry['place']})" if entry["place"] else ""
        screen.warn(f"Left out {entry['text']!r}{place}: {entry['reason']}.")
    if len(invalid) > _MAX_INVALID_SHOWN:
        screen.warn(f"And {len(invalid) - _MAX_INVALID_SHOWN:,} more, which --json lists.")
    screen.say(
        f"{len(added):,} added, {len(existing):,} already there, {len(invalid):,} not a URL."
    )
    if not (added or existing):
        screen.error("There is no URL in what was given.")
        raise typer.Exit(FAILED)
    screen.say(f"Next: gleanery {phase}")


@commands.command(no_args_is_help=True)
def remove(
    context: typer.Context,
    urls: Annotated[
        list[str], typer.Argument(metavar="FILE|URL...", help="URLs, or lists of them.")
    ],
    phase: Phase = "collect",
    as_json: AsJson = False,
    db: Db = None,
) -> None:
    """Remove a hub page with its links, or an entry of the reading list."""
    removed = open_workspace(context, db).remove(urls, phase=phase)
    if as_json:
        screen.print_json({"removed": removed})
    screen.say(f"Removed {len(removed):,}. `gleanery add URL --phase {phase}` brings one back.")


@commands.command()
@with_flags(CollectOptions)
def collect(
    context: typer.Context,
    options: dict[str, Any],
    background: Background = False,
    as_json: AsJson = False,
    db: Db = None,
) -> None:
    """Read the links on the added hub pages, and keep those that matter to your topic."""
    workspace = open_workspace(context, db)
    run_and_report(workspace, partial(workspace.collect, **options, background=background), as_json)


@commands.command()
@with_flags(ClassifyOptions)
def classify(
    context: typer.Context,
    options: dict[str, Any],
    background: Background = False,
    as_json: AsJson = False,
    db: Db = None,
) -> None:
    """Fetch the collected links, best first, and record each one's kind, authors and summary."""
    workspace = open_workspace(context, db)
    work = partial(workspace.classify, **options, background=background)
    run_and_report(workspace, work, as_json)


@commands.command()
def links(
    context: typer.Context,
    output: OutputPath = None,
    format: OutputFormat = None,
    relevancy: Annotated[
        float | None,
        typer.Option(metavar="R", help="Every link that scores R or more, on the list or not."),
    ] = None,
    limit: Annotated[int | None, typer.Option(metavar="N", help="Only the best N.")] = None,
    as_json: AsJson = False,
    db: Db = None,
) -> None:
    """Show the reading list, best first, or write it to a file such as list.md."""
    workspace, path = open_workspace(context, db), file_or_stdout(output)
    if output or format:
        refuse_json_with_rows(as_json, path is None)
        to = path or sys.stdout
        warnings = workspace.export_links(to, format=format, relevancy=relevancy, limit=limit)
        screen.warn(*warnings)
        if as_json:
            screen.print_json(screen.with_notices({"output": str(path), "warnings": warnings}))
        elif path:
            screen.say(f"Wrote {path}.")
        return
    rows = workspace.links(relevancy=relevancy, limit=limit)
    if any(row["relevance"] is None for row in rows):
        screen.warn(*workspace.collect_status()["warnings"])
    if as_json:
        screen.print_items(rows)
    elif rows:
        screen.print_table(("score", "title", "link"), map(_link_row, rows))
    else:
        screen.say("There are no such links. See `gleanery status`, or try --relevancy 0.")


def _link_row(row: Json) -> tuple[str, str, str]:
    score = "" if row["relevance"] is None else f"{row['relevance']:.2f}"
    return score, row["title"][:_TITLE_WIDTH], row["link"]


@commands.command()
def status(context: typer.Context, as_json: AsJson = False, db: Db = None) -> None:
    """Show the state of collecting: counts by status and label, errors, and model costs."""
    found = open_workspace(context, db).collect_status()
    if as_json:
        screen.print_json(screen.with_notices(found))
        return
    screen.warn(*found["warnings"])
    usage = found["usage"]
    tokens = counted(usage["input_tokens"] + usage["output_tokens"], "token")
    screen.print_facts(
        {
            "topic": found["topic"],
            "categories": len(found["categories"]) or None,
            "links": "{total:,}, of which {promoted:,} promoted".format(**found["links"]),
            "models": f"{counted(usage['calls'], 'call')}, {tokens}, cost {format_cost(usage)}",
        }
    )
    _print_phase("sources", found["sources"])
    _print_phase("candidates", found["candidates"])


def _print_phase(name: str, phase: Json) -> None:
    statuses = list(phase["by_status"])
    labelled = [row for row in phase["by_label"] if row["label"] or len(phase["by_label"]) > 1]
    rows = [*labelled, {"label": "all", **phase["by_status"]}]
    print()
    screen.print_table(
        (name, *statuses),
        ([row["label"] or "no label", *(f"{row[s]:,}" for s in statuses)] for row in rows),
    )
    errors = [(row["url"], row["error"]) for row in phase["errors"]]
    if errors:
        print()
        screen.print_table(("url", "error"), errors[:_MAX_ERRORS_SHOWN])
    if len(errors) > _MAX_ERRORS_SHOWN:
        screen.say(f"And {len(errors) - _MAX_ERRORS_SHOWN:,} more, which --json lists.")
