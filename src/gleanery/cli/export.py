"""`gleanery export`."""

import sys
from typing import Annotated

import typer

from gleanery.cli import screen
from gleanery.cli.options import (
    INCOMPLETE,
    AsJson,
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
from gleanery.cli.pipes import while_read
from gleanery.core.paths import expand_path
from gleanery.core.text import counted


def export(
    context: typer.Context,
    dataset: Annotated[str, typer.Argument(help="A dataset's id, or a recipe's name.")],
    output: OutputPath = None,
    format: OutputFormat = None,
    displayed: Displayed = False,
    where: Where = None,
    sort: Sort = None,
    as_json: AsJson = False,
    db: Db = None,
) -> None:
    """Write a dataset to a file, or to standard output."""
    from gleanery.files.export import destination_for

    path = file_or_stdout(output)
    refuse_json_with_rows(as_json, path is None)
    workspace = open_workspace(context, db)
    found = workspace.dataset(dataset)
    count, complete = found["stats"]["total_items"], found["status"] == "complete"
    written = path and destination_for(expand_path(path), complete=complete)[0]
    warnings = []
    with while_read():
        to = path or sys.stdout
        warnings = workspace.export(
            found["id"], to, format=format, displayed=displayed, where=where, sort=sort
        )
    if where:
        count = workspace.items(found["id"], where=where, limit=0).total
    if not complete:
        why = found["warnings"][0] if found["warnings"] else "Its run has not ended."
        warnings.insert(0, f"This dataset is incomplete. {why}")
    for warning in warnings:
        screen.warn(warning)
    if as_json:
        facts = {"dataset_id": found["id"], "status": found["status"], "items": count}
        screen.print_json(facts | {"output": str(written), "warnings": warnings})
    elif path:
        screen.say(f"Wrote {counted(count, 'row')} to {written}.")
    raise typer.Exit(0 if complete else INCOMPLETE)
