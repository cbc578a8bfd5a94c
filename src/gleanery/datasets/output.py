"""Sends the export of a dataset or of golden records to a file, a stream or a database."""

from collections.abc import Callable
from pathlib import Path
from typing import TextIO

from gleanery.context import WorkspaceContext
from gleanery.core.errors import UsageError
from gleanery.files.exporters.databases import find_database, names_database
from gleanery.files.exporters.formats import choose_destination
from gleanery.files.exporters.table import ExportTable


def write_export(
    context: WorkspaceContext,
    rows: ExportTable,
    output: str | Path | TextIO,
    format: str | None,
    table: str | None,
    *,
    complete: bool = True,
    before_commit: Callable[[], None] = lambda: None,
) -> list[str]:
    """Returns warnings. `before_commit` may raise, to leave a database's table as it was."""
    if table is None and (format or not names_database(output)):
        warnings: list[str] = []
        if isinstance(output, str | Path):
            path = context.database.output_path(output)
            output, warnings = choose_destination(path, complete=complete)
        return warnings + context.write_table(rows, output, format)
    if not context.is_local:
        raise UsageError("Only the command line and Python may write to a database.")
    if not names_database(output):
        raise UsageError(
            "A table is written to a database. As the output, give a .sqlite or .db file, or a "
            "postgresql:// URL."
        )
    database = find_database(str(output), context.database.output_path)
    # No name is guessed, since that could be one of another program's tables.
    if table is None:
        raise UsageError(f"To write to {database.name}, name the table to make or replace.")
    if format:
        raise UsageError("A table has no format. Name one or the other.")
    return database.replace_table(table, rows, complete, before_commit)
