"""The commands that read datasets: `datasets`, `export`, `changes`, `search` and `embed`."""

import sys
from collections.abc import Iterator
from functools import partial
from itertools import islice, zip_longest
from typing import TYPE_CHECKING, Annotated

import typer

from gleanery.cli import screen
from gleanery.cli.groups import add_group, has_no_command
from gleanery.cli.options import (
    INCOMPLETE,
    AsJson,
    Background,
    Db,
    Displayed,
    OutputFormat,
    OutputPath,
    Sort,
    Where,
    file_or_stdout,
    open_workspace,
    refuse_json_with_rows,
)
from gleanery.cli.pipes import stop_when_pipe_closes
from gleanery.cli.reports import run_and_report
from gleanery.cli.screen import Json
from gleanery.core.errors import UsageError
from gleanery.core.notices import restate, with_hint
from gleanery.core.paths import expand_path
from gleanery.core.text import counted, truncate

if TYPE_CHECKING:
    from gleanery.datasets.changes import DatasetChanges

commands = typer.Typer()
datasets = add_group(commands, "datasets", "List or show the results of runs.")

DatasetName = Annotated[str, typer.Argument(help="A dataset's id, or a recipe's name.")]

_MAX_CHANGES_INDENTED = 1000
_CHANGE_WIDTH = 90
_CONTEXT_BEFORE_CHANGE = 20
_HIT_WIDTH = 120


@datasets.callback(invoke_without_command=True)
def list_by_default(context: typer.Context, as_json: AsJson = False, db: Db = None) -> None:
    if has_no_command(context):
        list_datasets(context, as_json)


@datasets.command("list")
def list_datasets(context: typer.Context, as_json: AsJson = False, db: Db = None) -> None:
    """List the datasets."""
    found = open_workspace(context, db).datasets()
    if as_json:
        screen.print_items([screen.with_notices(dataset) for dataset in found])
    elif found:
        rows = (
            [one["id"], one["name"], one["status"], one["stats"]["total_items"], one["created_at"]]
            for one in found
        )
        screen.print_table(("id", "name", "status", "rows", "started"), rows)
    else:
        screen.say("There are no datasets yet. `gleanery scrape URL` makes one.")


@datasets.command("show")
def show_dataset(
    context: typer.Context, dataset: DatasetName, as_json: AsJson = False, db: Db = None
) -> None:
    """Show a dataset's status and first rows."""
    workspace = open_workspace(context, db)
    found = workspace.dataset(dataset)
    if as_json:
        screen.print_json(screen.with_notices(found))
        return
    screen.print_facts(
        {
            "dataset": found["id"],
            "recipe": found["recipe_name"],
            "url": found["metadata"]["source_url"] or None,
            "status": found["status"],
            "stopped by": found["stop_reason"],
            "warning": tuple(with_hint(warning, "cli") for warning in found["warnings"]),
            "rows": found["stats"]["total_items"],
            "pages": found["stats"]["pages_scraped"],
            "started": found["created_at"],
        }
    )
    print()
    rows = list(islice(workspace.rows(found["id"]), screen.PREVIEW_ROWS))
    screen.print_preview(found["schema"]["fields"], rows, as_data=True)


@commands.command(no_args_is_help=True)
def export(
    context: typer.Context,
    dataset: DatasetName,
    output: OutputPath = None,
    format: OutputFormat = None,
    displayed: Displayed = False,
    where: Where = None,
    sort: Sort = None,
    as_json: AsJson = False,
    db: Db = None,
) -> None:
    """Write a dataset to a file, or to standard output."""
    from gleanery.files.exporters.formats import choose_destination

    path = file_or_stdout(output)
    refuse_json_with_rows(as_json, path is None)
    workspace = open_workspace(context, db)
    found = workspace.dataset(dataset)
    count, complete = found["stats"]["total_items"], found["status"] == "complete"
    written = path and choose_destination(expand_path(path), complete=complete)[0]
    warnings = []
    with stop_when_pipe_closes():
        to = path or sys.stdout
        warnings = workspace.export(
            found["id"], to, format=format, displayed=displayed, where=where, sort=sort
        )
    if where:
        count = workspace.items(found["id"], where=where, limit=0).total
    if not complete:
        why = found["warnings"][0] if found["warnings"] else "Its run has not ended."
        warnings.insert(0, restate(f"This dataset is incomplete. {why}", why))
    screen.warn(*warnings)
    if as_json:
        facts = {"dataset_id": found["id"], "status": found["status"], "items": count}
        screen.print_json(
            screen.with_notices({**facts, "output": str(written), "warnings": warnings})
        )
    elif path:
        screen.say(f"Wrote {counted(count, 'row')} to {written}.")
    raise typer.Exit(0 if complete else INCOMPLETE)


@commands.command(no_args_is_help=True)
def changes(
    context: typer.Context,
    recipe: Annotated[str, typer.Argument(metavar="RECIPE", help="A recipe's name or id.")],
    before: Annotated[
        str | None, typer.Option(metavar="DATASET", help="Compare from this run.")
    ] = None,
    after: Annotated[
        str | None, typer.Option(metavar="DATASET", help="Compare up to this run.")
    ] = None,
    key: Annotated[
        list[str] | None, typer.Option(metavar="A,B", help="The fields that identify a row.")
    ] = None,
    as_json: AsJson = False,
    db: Db = None,
) -> None:
    """List the rows added, removed and changed between a recipe's last two runs."""
    from gleanery.datasets.catalog import column_for

    workspace = open_workspace(context, db)
    with workspace.stream_changes(recipe, before=before, after=after, key=key) as found:
        summary, counts = found.summary, found.counts
        title = column_for("title", workspace.dataset(summary["after"])["schema"]["fields"])
        with stop_when_pipe_closes():
            if as_json:
                _print_changes_as_json(found)
            elif any(counts.values()):
                details = ("field", "before", "after") if counts["changed"] else ()
                screen.print_long_table(("change", "item", *details), _change_rows(found, title))
    screen.warn(*summary["warnings"])
    totals = "No changes"
    if any(counts.values()):
        totals = ", ".join(f"{counts[kind]:,} {kind}" for kind in ("added", "removed", "changed"))
    by_key = f", by {' and '.join(summary['key'])}" if summary["key"] else ""
    screen.say(f"{totals}; {summary['unchanged']:,} as before{by_key}.")
    screen.say(f"Between the runs of {summary['before_at']} and {summary['after_at']}.")


def _print_changes_as_json(found: "DatasetChanges") -> None:
    """A few changes are indented for a terminal. Otherwise they are streamed."""
    found.summary = screen.with_notices(found.summary)
    if sys.stdout.isatty() and sum(found.counts.values()) <= _MAX_CHANGES_INDENTED:
        screen.print_json(found.as_json())
    else:
        found.write_json(sys.stdout)


def _change_rows(found: "DatasetChanges", title: str | None) -> Iterator[tuple[object, ...]]:
    for kind in ("added", "removed"):
        yield from ((kind, _label_row(row, title)) for row in found.entries(kind))
    for change in found.entries("changed"):
        label = _label_row(change["row"], title)
        for field in change["fields"]:
            yield "changed", label, field["field"], *_excerpt(field["before"], field["after"])


def _label_row(row: Json, title: str | None) -> str:
    """The row's title, or else its first few values."""
    values = [str(value) for value in row.values() if value is not None]
    return truncate(str((title and row.get(title)) or ", ".join(values[:3])), _CHANGE_WIDTH)


def _excerpt(before: object, after: object) -> list[object]:
    """Shorten two values for the table. Of long texts, keep the part where they first differ."""
    if isinstance(before, str) and isinstance(after, str):
        differences = (at for at, (a, b) in enumerate(zip_longest(before, after)) if a != b)
        start = next(differences, 0) - _CONTEXT_BEFORE_CHANGE
        if start > 0 and max(len(before), len(after)) > _CHANGE_WIDTH:
            before, after = f"…{before[start:]}", f"…{after[start:]}"
    return [truncate(v, _CHANGE_WIDTH) if isinstance(v, str) else v for v in (before, after)]


@commands.command(no_args_is_help=True)
def search(
    context: typer.Context,
    words: Annotated[
        list[str],
        typer.Argument(metavar="[DATASET] QUERY", help="With no dataset, everything is searched."),
    ],
    golden: Annotated[
        str | None, typer.Option(metavar="TYPE", help="Search golden records: a type, or all.")
    ] = None,
    where: Where = None,
    mode: Annotated[
        str, typer.Option("--mode", metavar="MODE", help="meaning, keywords, or hybrid for both.")
    ] = "hybrid",
    limit: Annotated[int, typer.Option(metavar="N", help="Show at most N results.")] = 10,
    offset: Annotated[int, typer.Option(metavar="N", help="Skip the first N.")] = 0,
    as_json: AsJson = False,
    db: Db = None,
) -> None:
    """Find rows or golden records, by meaning and by keywords."""
    if len(words) > 2:
        raise UsageError('Put the query in quotes: gleanery search DATASET "ships at sea"')
    dataset, query = (None, words[0]) if len(words) == 1 else (words[0], words[1])
    workspace = open_workspace(context, db)
    if dataset is None and not golden and any(one["name"] == query for one in workspace.datasets()):
        screen.say(f"Searching everything for {query!r}. To search that dataset, add a query.")
    with screen.progress_bar("Searching") as on_progress:
        found = workspace.search(
            query,
            dataset,
            golden=golden,
            where=where,
            mode=mode,
            limit=limit,
            offset=offset,
            on_progress=on_progress,
        )
    if as_json:
        screen.print_json(screen.with_notices(found))
    elif found["items"]:
        screen.print_table(("similarity", "row", "source_url"), map(_hit_row, found["items"]))
    else:
        screen.say("Nothing was found.")
    screen.warn(*found["warnings"])
    raise typer.Exit(0 if found["complete"] else INCOMPLETE)


def _hit_row(hit: Json) -> tuple[str, str, str]:
    cells = (cell if isinstance(cell, list) else [cell] for cell in hit["extracted_data"].values())
    texts = (str(value) for cell in cells for value in cell if value is not None)
    row = " · ".join(text for text in texts if not text.startswith(("http://", "https://")))
    return f"{hit['similarity']:.2f}", row[:_HIT_WIDTH], hit["source_url"]


@commands.command(no_args_is_help=True)
def embed(
    context: typer.Context,
    dataset: DatasetName,
    background: Background = False,
    as_json: AsJson = False,
    db: Db = None,
) -> None:
    """Compute a dataset's embeddings now, so that the first search by meaning need not."""
    workspace = open_workspace(context, db)
    run_and_report(workspace, partial(workspace.embed, dataset, background=background), as_json)
