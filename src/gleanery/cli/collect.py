"""The commands that collect links: `add`, `remove`, `collect`, `classify`, `links` and `status`."""

import sys
from functools import partial
from typing import Annotated

import typer

from gleanery.cli import screen
from gleanery.cli.commands import Commands, Flags
from gleanery.cli.reports import format_cost, run_and_report
from gleanery.cli.screen import Json
from gleanery.cli.session import (
    FAILED,
    OutputFormat,
    OutputPath,
    Session,
    file_or_stdout,
    refuse_json_with_rows,
)
from gleanery.collect.options import ClassifyOptions, CollectOptions
from gleanery.core.errors import UsageError
from gleanery.core.options import Option, option_fields
from gleanery.core.text import counted

commands = Commands()

Phase = Annotated[
    str,
    Option(
        "collect: hub pages to take links from. classify: entries of the reading list.",
        "collect|classify",
    ),
]

_MAX_INVALID_SHOWN = 20
_MAX_ERRORS_SHOWN = 100
_TITLE_WIDTH = 100


@commands.command()
def add(
    session: Session,
    urls: Annotated[
        list[str] | None,
        typer.Argument(metavar="FILE|URL...", help="URLs, or lists of them; - is standard input."),
    ] = None,
    phase: Phase = "collect",
    source: Annotated[str | None, Option("A label for them.", "LABEL")] = None,
) -> None:
    """Add hub pages, whose links are collected: URLs, or text, CSV, bookmarks or OPML files."""
    if not urls and sys.stdin.isatty():
        raise UsageError("Name a file or some URLs, or pipe a list in.")
    inputs = [sys.stdin.buffer if url == "-" else url for url in urls or ["-"]]
    report = session.workspace.add(inputs, phase=phase, source=source)
    session.print_if_json(screen.with_notices(report))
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
    session: Session,
    urls: Annotated[
        list[str], typer.Argument(metavar="FILE|URL...", help="URLs, or lists of them.")
    ],
    phase: Phase = "collect",
) -> None:
    """Remove a hub page with its links, or an entry of the reading list."""
    removed = session.workspace.remove(urls, phase=phase)
    session.print_if_json({"removed": removed})
    screen.say(f"Removed {len(removed):,}. `gleanery add URL --phase {phase}` brings one back.")


@commands.command()
def collect(session: Session, options: Annotated[Flags, option_fields(CollectOptions)]) -> None:
    """Read the links on the added hub pages, and keep those that matter to your topic."""
    run_and_report(session, partial(session.workspace.collect, **options))


@commands.command()
def classify(session: Session, options: Annotated[Flags, option_fields(ClassifyOptions)]) -> None:
    """Fetch the collected links, best first, and record each one's kind, authors and summary."""
    run_and_report(session, partial(session.workspace.classify, **options))


@commands.command()
def links(
    session: Session,
    output: OutputPath = None,
    format: OutputFormat = None,
    relevancy: Annotated[
        float | None, Option("Every link that scores R or more, on the list or not.", "R")
    ] = None,
    limit: Annotated[int | None, Option("Only the best N.", "N")] = None,
) -> None:
    """Show the reading list, best first, or write it to a file such as list.md."""
    workspace, path = session.workspace, file_or_stdout(output)
    if output or format:
        refuse_json_with_rows(session.as_json, path is None)
        to = path or sys.stdout
        warnings = workspace.export_links(to, format=format, relevancy=relevancy, limit=limit)
        screen.warn(*warnings)
        if session.as_json:
            screen.print_json(screen.with_notices({"output": str(path), "warnings": warnings}))
        elif path:
            screen.say(f"Wrote {path}.")
        return
    rows = workspace.links(relevancy=relevancy, limit=limit)
    if any(row["relevance"] is None for row in rows):
        screen.warn(*workspace.collect_status()["warnings"])
    empty = "There are no such links. See `gleanery status`, or try --relevancy 0."
    session.print_list(rows, ("score", "title", "link"), empty, _link_row)


def _link_row(row: Json) -> tuple[str, str, str]:
    score = "" if row["relevance"] is None else f"{row['relevance']:.2f}"
    return score, row["title"][:_TITLE_WIDTH], row["link"]


@commands.command()
def status(session: Session) -> None:
    """Show the state of collecting: counts by status and label, errors, and model costs."""
    found = session.workspace.collect_status()
    if session.as_json:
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
