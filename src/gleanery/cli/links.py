"""`gleanery add`, `remove`, `links` and `status`."""

import sys
from typing import Annotated, Any

import typer

from gleanery.cli import screen
from gleanery.cli.options import (
    FAILED,
    AsJson,
    Db,
    OutputFormat,
    OutputPath,
    file_or_stdout,
    open_workspace,
    refuse_json_with_rows,
)
from gleanery.cli.usage import cost_of
from gleanery.core.errors import UsageError
from gleanery.core.text import counted

Phase = Annotated[
    str,
    typer.Option(
        "--phase",
        metavar="collect|classify",
        help="Hub pages to collect from, or links for the reading list itself.",
    ),
]
_SHOWN = 20

commands = typer.Typer()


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
    """Add hub pages from a list: text, CSV, Markdown, bookmarks or OPML."""
    if not urls and sys.stdin.isatty():
        raise UsageError("Name a file or some URLs, or pipe a list in.")
    given = [sys.stdin.buffer if url == "-" else url for url in urls or ["-"]]
    report = open_workspace(context, db).add(given, phase=phase, source=source)
    if as_json:
        screen.print_json(report)
    for warning in report["warnings"]:
        screen.warn(warning)
    added, existing, invalid = (report[name] for name in ("added", "existing", "invalid"))
    for entry in invalid[:_SHOWN]:
        place = f" ({entry['place']})" * bool(entry["place"])
        screen.warn(f"Left out {entry['text']!r}{place}: {entry['reason']}.")
    if len(invalid) > _SHOWN:
        screen.warn(f"And {len(invalid) - _SHOWN:,} more, which --json lists.")
    screen.say(
        f"{len(added):,} added, {len(existing):,} already there, {len(invalid):,} not a URL."
    )
    if not (added or existing):
        screen.complain("There is no URL in what was given.")
        raise typer.Exit(FAILED)
    screen.say(f"Next: gleanery {phase}")


@commands.command(no_args_is_help=True)
def remove(
    context: typer.Context,
    urls: Annotated[list[str], typer.Argument(metavar="FILE|URL...")],
    phase: Phase = "collect",
    as_json: AsJson = False,
    db: Db = None,
) -> None:
    """Take away a source with its links, or an entry of the reading list."""
    removed = open_workspace(context, db).remove(urls, phase=phase)
    if as_json:
        screen.print_json({"removed": removed})
    screen.say(f"Removed {len(removed):,}. `gleanery add URL --phase {phase}` brings one back.")


@commands.command()
def links(
    context: typer.Context,
    output: OutputPath = None,
    format: OutputFormat = None,
    relevancy: Annotated[
        float | None, typer.Option(metavar="R", help="Every link from this score, promoted or not.")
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
        for warning in warnings:
            screen.warn(warning)
        if as_json:
            screen.print_json({"output": str(path), "warnings": warnings})
        elif path:
            screen.say(f"Wrote {path}.")
        return
    rows = workspace.links(relevancy=relevancy, limit=limit)
    if any(row["relevance"] is None for row in rows):
        for warning in workspace.collect_status()["warnings"]:
            screen.warn(warning)
    if as_json:
        screen.print_items(rows)
    elif rows:
        screen.print_table(("score", "title", "link"), map(_shown, rows))
    else:
        screen.say("There are no such links. See `gleanery status`, or try --relevancy 0.")


def _shown(row: dict[str, Any]) -> tuple[str, str, str]:
    score = "" if row["relevance"] is None else f"{row['relevance']:.2f}"
    return score, row["title"][:100], row["link"]


@commands.command()
def status(context: typer.Context, as_json: AsJson = False, db: Db = None) -> None:
    """Show how collecting stands: counts by status and label, errors, tokens and money."""
    found = open_workspace(context, db).collect_status()
    if as_json:
        screen.print_json(found)
        return
    for warning in found["warnings"]:
        screen.warn(warning)
    used = found["usage"]
    tokens = counted(used["input_tokens"] + used["output_tokens"], "token")
    screen.print_facts(
        {
            "topic": found["topic"],
            "categories": len(found["categories"]) or None,
            "links": "{total:,}, of which {promoted:,} promoted".format(**found["links"]),
            "models": f"{counted(used['calls'], 'call')}, {tokens}, cost {cost_of(used)}",
        }
    )
    for name in ("sources", "candidates"):
        _print_phase(name, found[name])


def _print_phase(name: str, phase: dict[str, Any]) -> None:
    statuses = list(phase["by_status"])
    labelled = [row for row in phase["by_label"] if row["label"] or len(phase["by_label"]) > 1]
    rows = [*labelled, {"label": "all", **phase["by_status"]}]
    print()
    screen.print_table(
        (name, *statuses),
        ([row["label"] or "no label", *(f"{row[s]:,}" for s in statuses)] for row in rows),
    )
    problems = [(row["url"], row["error"]) for row in phase["errors"]]
    if problems:
        print()
        screen.print_table(("url", "error"), problems[: 5 * _SHOWN])
    if len(problems) > 5 * _SHOWN:
        screen.say(f"And {len(problems) - 5 * _SHOWN:,} more, which --json lists.")
