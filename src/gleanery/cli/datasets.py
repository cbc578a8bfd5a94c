"""The commands that read datasets: `datasets`, `export`, `changes`, `search` and `embed`."""

import sys
from collections.abc import Iterator
from functools import partial
from itertools import zip_longest
from typing import TYPE_CHECKING, Annotated

import typer

from gleanery.cli import screen
from gleanery.cli.commands import Commands, Flags
from gleanery.cli.reports import run_and_report
from gleanery.cli.screen import Json
from gleanery.cli.session import (
    INCOMPLETE,
    Displayed,
    FileOrDatabase,
    OutputFormat,
    Session,
    TableName,
    describe_output,
    file_or_stdout,
    refuse_json_with_rows,
)
from gleanery.core.errors import UsageError
from gleanery.core.notices import restate, with_hint
from gleanery.core.options import Background, option_fields
from gleanery.core.text import counted, truncate
from gleanery.core.verb_options import ChangeOptions, RowQueryOptions, SearchOptions

if TYPE_CHECKING:
    from gleanery.datasets.changes import DatasetChanges

commands = Commands()
datasets = commands.add_group("datasets", "List or show the results of runs.")

DatasetName = Annotated[str, typer.Argument(help="A dataset's id, or a recipe's name.")]

_MAX_CHANGES_INDENTED = 1000
_CHANGE_WIDTH = 90
_CONTEXT_BEFORE_CHANGE = 20
_HIT_WIDTH = 120


@datasets.list_command
def list_datasets(session: Session) -> None:
    """List the datasets."""
    found = [screen.with_notices(dataset) for dataset in session.workspace.datasets()]
    empty = "There are no datasets yet. `gleanery scrape URL` makes one."
    session.print_list(found, ("id", "name", "status", "rows", "started"), empty, _dataset_row)


def _dataset_row(one: Json) -> list[object]:
    return [one["id"], one["name"], one["status"], one["stats"]["total_items"], one["created_at"]]


@datasets.command("show")
def show_dataset(session: Session, dataset: DatasetName) -> None:
    """Show a dataset's status and first rows."""
    workspace = session.workspace
    found = workspace.dataset(dataset)
    if session.as_json:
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
    screen.print_preview(found["schema"]["fields"], workspace.rows(found["id"]), as_data=True)


@commands.command(no_args_is_help=True)
def export(
    session: Session,
    dataset: DatasetName,
    query: Annotated[Flags, option_fields(RowQueryOptions)],
    output: FileOrDatabase = None,
    format: OutputFormat = None,
    table: TableName = None,
    displayed: Displayed = False,
) -> None:
    """Write a dataset to a file, to a table of your own database, or to standard output."""
    path = file_or_stdout(output)
    refuse_json_with_rows(session.as_json, path is None)
    workspace = session.workspace
    found = workspace.dataset(dataset)
    count, complete = found["stats"]["total_items"], found["status"] == "complete"
    written = path and describe_output(path, complete=complete)
    warnings = []
    with screen.stop_when_pipe_closes():
        to = path or sys.stdout
        warnings = workspace.export(
            found["id"], to, format=format, table=table, displayed=displayed, **query
        )
    if query["where"]:
        count = workspace.items(found["id"], where=query["where"], limit=0).total
    if not complete:
        why = found["warnings"][0] if found["warnings"] else "Its run has not ended."
        warnings.insert(0, restate(f"This dataset is incomplete. {why}", why))
    screen.warn(*warnings)
    if session.as_json:
        facts = {"dataset_id": found["id"], "status": found["status"], "items": count}
        facts |= {"output": str(written), "warnings": warnings}
        screen.print_json(screen.with_notices(facts))
    elif path:
        screen.say(f"Wrote {counted(count, 'row')} to {written}.")
    raise typer.Exit(0 if complete else INCOMPLETE)


@commands.command(no_args_is_help=True)
def changes(
    session: Session,
    recipe: Annotated[str, typer.Argument(metavar="RECIPE", help="A recipe's name or id.")],
    options: Annotated[Flags, option_fields(ChangeOptions)],
) -> None:
    """List the rows added, removed and changed between a recipe's last two runs."""
    from gleanery.datasets.catalog import column_for

    workspace = session.workspace
    with workspace.stream_changes(recipe, **options) as found:
        summary, counts = found.summary, found.counts
        title = column_for("title", workspace.dataset(summary["after"])["schema"]["fields"])
        with screen.stop_when_pipe_closes():
            if session.as_json:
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
    session: Session,
    words: Annotated[
        list[str],
        typer.Argument(metavar="[DATASET] QUERY", help="With no dataset, all rows are searched."),
    ],
    options: Annotated[Flags, option_fields(SearchOptions)],
) -> None:
    """Find rows, golden records or a crawl's pages, by meaning and by keywords."""
    if len(words) > 2:
        raise UsageError('Put the query in quotes: gleanery search DATASET "ships at sea"')
    dataset, query = (None, words[0]) if len(words) == 1 else (words[0], words[1])
    workspace = session.workspace
    is_everything = dataset is None and not (options["golden"] or options["crawl"])
    if is_everything and any(one["name"] == query for one in workspace.datasets()):
        screen.say(f"Searching everything for {query!r}. To search that dataset, add a query.")
    with screen.progress_bar("Searching") as on_progress:
        found = workspace.search(query, dataset, **options, on_progress=on_progress)
    if session.as_json:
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
def embed(session: Session, dataset: DatasetName, background: Background = False) -> None:
    """Compute a dataset's embeddings now, so that the first search by meaning need not."""
    run_and_report(session, partial(session.workspace.embed, dataset, background=background))
