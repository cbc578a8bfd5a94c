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
    path = file_or_stdout(output)
    refuse_json_with_rows(as_json, path is None)
    workspace = open_workspace(context, db)
    found = workspace.dataset(dataset)
    warnings = workspace.export(
        found["id"], path or sys.stdout, format=format, displayed=displayed, where=where, sort=sort
    )
    count, complete = found["stats"]["total_items"], found["status"] == "complete"
    if where:
        count = workspace.items(found["id"], where=where, limit=0).total
    if not complete:
        why = found["warnings"][0] if found["warnings"] else "Its run has not ended."
        warnings.insert(0, f"This dataset is incomplete. {why}")
    for warning in warnings:
        screen.warn(warning)
    if as_json:
        facts = {"dataset_id": found["id"], "status": found["status"], "items": count}
        screen.print_json(facts | {"output": str(path), "warnings": warnings})
    elif path:
        screen.say(f"Wrote {counted(count, 'row')} to {path}.")
    raise typer.Exit(0 if complete else INCOMPLETE)
