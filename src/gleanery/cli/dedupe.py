"""`gleanery dedupe`."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from gleanery.cli import screen
from gleanery.cli.interview import read_reply, show_pair
from gleanery.cli.options import (
    AsJson,
    OutputFormat,
    OutputPath,
    file_or_stdout,
    refuse_json_with_rows,
)
from gleanery.cli.table_options import Encoding, HeaderRow, Separator, SheetName
from gleanery.core.errors import UsageError
from gleanery.core.paths import refuse_to_overwrite
from gleanery.core.text import clean, counted

if TYPE_CHECKING:
    from gleanery.files.reading.sheet import Sheet
    from gleanery.functions.table_dedupe import TableDedupe

commands = typer.Typer()


@commands.command(no_args_is_help=True)
def dedupe(
    file: Annotated[Path, typer.Argument(help="A CSV, XLSX or JSON file.")],
    output: OutputPath = None,
    merged: Annotated[
        bool, typer.Option("--merged", help="Write one row for each cluster.")
    ] = False,
    ask: Annotated[bool, typer.Option("--ask", help="Ask about the doubtful pairs.")] = False,
    max_questions: Annotated[
        int | None, typer.Option(metavar="N", min=0, help="The most that --ask puts (100).")
    ] = None,
    columns: Annotated[
        list[str] | None, typer.Option(metavar="A,B", help="Compare by these columns only.")
    ] = None,
    id_column: Annotated[
        str | None, typer.Option(metavar="COLUMN", help="Each row's own id: not compared.")
    ] = None,
    source_column: Annotated[
        str | None, typer.Option(metavar="COLUMN", help="Says which list each row came from.")
    ] = None,
    sheet: SheetName = None,
    separator: Separator = None,
    encoding: Encoding = None,
    header_row: HeaderRow = None,
    format: OutputFormat = None,
    as_json: AsJson = False,
) -> None:
    """Find the rows of a spreadsheet that are the same thing. Needs no workspace."""
    from gleanery.files.reading.formats import read_sheet
    from gleanery.files.reading.sheet import ReadOptions
    from gleanery.files.rewriting import Rewriter, format_for

    path = file_or_stdout(output)
    refuse_json_with_rows(as_json, path is None)
    if max_questions is not None and not ask:
        raise UsageError("--max-questions goes with --ask.")
    format = format_for(path, format)
    table = read_sheet(file, ReadOptions(sheet, separator, encoding, header_row))
    if path:
        refuse_to_overwrite(path, file)
    warnings = table.warnings + _slipped(table)
    for warning in warnings:
        screen.warn(warning)

    from gleanery.functions.table_dedupe import TableDedupe

    with screen.messages().status(f"Comparing {counted(len(table.rows), 'row')}"):
        work = TableDedupe(
            table,
            id_column=id_column,
            source_column=source_column,
            columns=_column_names(table, columns or []),
        )
    most = 100 if max_questions is None else max_questions
    answers = _interview(work, table, most) if ask else 0
    clusters = work.clusters()
    result = work.merged(clusters) if merged else work.labelled(clusters)
    if path is None:
        Rewriter(result, format).to_stream(sys.stdout)
    for warning in Rewriter(result, format).to_file(path) if path else ():
        screen.warn(warning)
        warnings.append(warning)
    rows, duplicates = len(table.rows), len(table.rows) - len(clusters)
    if as_json:
        counts = {"rows": rows, "clusters": len(clusters), "duplicates": duplicates}
        where = {"cluster_column": work.cluster_column, "output": str(path)}
        screen.print_json(counts | {"answers": answers} | where | {"warnings": warnings})
    screen.say(
        f"{counted(rows, 'row')}, {counted(len(clusters), 'cluster')}: "
        f"{counted(duplicates, 'duplicate')}" + f", after {counted(answers, 'answer')}" * ask + "."
    )
    if path:
        added = "" if merged else f", with the column {work.cluster_column}"
        screen.say(f"Wrote {counted(len(result.rows), 'row')} to {path}{added}.")


def _slipped(table: "Sheet") -> list[str]:
    if not table.overlong:
        return []
    return [
        f"Cells may have slipped in {counted(len(table.overlong), 'row')} with more of them than "
        f"the header, from row {min(table.overlong):,}. The extra cells are kept."
    ]


def _column_names(table: "Sheet", given: list[str]) -> list[str]:
    """A header may itself hold a comma."""
    parts = ([text] if clean(text) in table.columns else text.split(",") for text in given)
    return [name for names in parts for name in names if name.strip()]


def _interview(work: "TableDedupe", table: "Sheet", most: int) -> int:
    """Returns the number of answers. Ctrl-C and the end of input keep those given so far."""
    from gleanery.files.reading.sheet import as_text

    answers = 0
    try:
        for number in range(1, most + 1):
            if (pair := work.question()) is None:
                screen.say("No doubtful pair is left.")
                break
            a, b = (f"Row {table.numbers[index]:,}" for index in pair)
            left, right = (map(as_text, table.rows[index]) for index in pair)
            show_pair((a, b), zip(table.columns, left, right, strict=True), work.reasons(pair))
            reply = read_reply(number, most)
            if reply == "finish":
                break
            answers += reply != "skip"
            work.answer(pair, None if reply == "skip" else reply == "yes")
    except KeyboardInterrupt:
        screen.say("")
    return answers
