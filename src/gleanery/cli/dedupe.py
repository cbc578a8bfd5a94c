"""`gleanery dedupe`."""

import sys
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from gleanery.cli import screen
from gleanery.cli.commands import Commands, Flags
from gleanery.cli.curation import read_reply, show_pair
from gleanery.cli.session import (
    AsJson,
    OutputFormat,
    OutputPath,
    file_or_stdout,
    refuse_json_with_rows,
)
from gleanery.core.errors import UsageError
from gleanery.core.options import Option, option_fields
from gleanery.core.paths import refuse_to_overwrite
from gleanery.core.text import clean, counted
from gleanery.core.verb_options import MatchOptions, SheetOptions

if TYPE_CHECKING:
    from gleanery.deduplication.table_matcher import TableDedupe

commands = Commands()

_DOUBTS = "Doubtful pairs"


@commands.command(no_args_is_help=True)
def dedupe(
    files: Annotated[list[Path], typer.Argument(metavar="FILE", help="CSV, XLSX or JSON files.")],
    matching: Annotated[Flags, option_fields(MatchOptions)],
    reading: Annotated[Flags, option_fields(SheetOptions)],
    output: OutputPath = None,
    merged: Annotated[bool, Option("Write one row for each cluster.")] = False,
    doubtful: Annotated[
        Path | None,
        Option("Write them to a .xlsx or .csv file, to answer.", "FILE", heading=_DOUBTS),
    ] = None,
    answers: Annotated[
        list[Path] | None, Option("Obey the answers in such a file.", "FILE", heading=_DOUBTS)
    ] = None,
    ask: Annotated[bool, Option("Ask about them here.", heading=_DOUBTS)] = False,
    max_questions: Annotated[
        int | None,
        typer.Option(
            metavar="N", min=0, help="The most that --ask puts (100).", rich_help_panel=_DOUBTS
        ),
    ] = None,
    format: OutputFormat = None,
    as_json: AsJson = False,
) -> None:
    """Find the rows of spreadsheets that are the same thing. Needs no workspace."""
    from gleanery.deduplication.pairs_file import read_answers, write_pairs
    from gleanery.deduplication.source import read_source
    from gleanery.files.exporters.rewriter import Rewriter, resolve_rewrite_format
    from gleanery.files.readers.sheet import ReadOptions

    path = file_or_stdout(output)
    refuse_json_with_rows(as_json, path is None)
    if max_questions is not None and not ask:
        raise UsageError("--max-questions goes with --ask.")
    format = resolve_rewrite_format(path, format)
    source = read_source(files, ReadOptions(**reading))
    warnings, lines = _warn(source.warnings), []
    for answers_path in answers or ():
        found, problems = read_answers(answers_path)
        lines += found
        warnings += _warn(problems)
    _check_destinations(path, doubtful, files, answers or [])

    from gleanery.cli.dedupe_summary import show_summary, summarize
    from gleanery.deduplication.outcome import Outcome
    from gleanery.deduplication.output import Output
    from gleanery.deduplication.table_matcher import TableDedupe

    with screen.messages().status(f"Comparing {counted(len(source.places), 'row')}"):
        work = TableDedupe(source, MatchOptions(**matching), lines)
    warnings += _warn(work.warnings)
    if ask:
        _interview(work, 100 if max_questions is None else max_questions)
    with screen.messages().status("Forming clusters"):
        outcome = Outcome(work)
        result = Output(outcome, format, merged=merged)
        facts = summarize(outcome, result, path, doubtful)
    try:
        if path is None:
            Rewriter(result.sheet, format).to_stream(sys.stdout)
        else:
            warnings += _warn(Rewriter(result.sheet, format).to_file(path))
    finally:  # the answers just given must outlive an output that cannot be written
        if doubtful:
            write_pairs(doubtful, outcome.list_pairs(), work.records)
    if as_json:
        screen.print_json(screen.with_notices(facts | {"warnings": warnings}))
    show_summary(facts, outcome, result, ask=ask)


def _warn(warnings: Sequence[str]) -> list[str]:
    screen.warn(*warnings)
    return list(warnings)


def _check_destinations(
    output: Path | None, doubtful: Path | None, files: Sequence[Path], answers: Sequence[Path]
) -> None:
    from gleanery.deduplication.pairs_file import check_pairs_path

    if output:
        for read in (*files, *answers):
            refuse_to_overwrite(output, read)
    if doubtful:
        for read in files:
            refuse_to_overwrite(doubtful, read)
        check_pairs_path(doubtful)
        if output and output.resolve() == doubtful.resolve():
            raise UsageError("-o and --doubtful name the same file. Give each its own.")


def _interview(work: "TableDedupe", most: int) -> None:
    """Ctrl-C and the end of input keep the answers given so far."""
    from gleanery.files.readers.sheet import as_text

    records, matcher = work.records, work.matcher
    try:
        for number in range(1, most + 1):
            if (pair := matcher.question()) is None:
                screen.say("No doubtful pair is left.")
                break
            a, b = (f"R{work.name_record(record)[1:]}" for record in pair)
            left, right = (map(as_text, records.rows[record]) for record in pair)
            fields = zip(records.columns, left, right, strict=True)
            show_pair((a, b), fields, matcher.reasons(*pair))
            if stakes := work.describe_stakes(pair):
                screen.say(clean(stakes))
            reply = read_reply(number, most)
            if reply == "finish":
                break
            work.answer(pair, None if reply == "skip" else reply == "yes")
    except KeyboardInterrupt:
        screen.say("")
