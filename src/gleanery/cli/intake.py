"""`gleanery import` and `gleanery types`."""

import os
from pathlib import Path
from typing import Annotated, Any

import typer

from gleanery.cli import screen
from gleanery.cli.options import (
    INCOMPLETE,
    WRONG_USAGE,
    AsJson,
    Db,
    assignments,
    is_bare,
    open_workspace,
    panelled,
)
from gleanery.cli.table_options import READING, Encoding, HeaderRow, Separator, SheetName
from gleanery.core.errors import NotFoundError, UsageError
from gleanery.core.text import counted, truncate

_PROBLEMS_SHOWN = 10
_EXAMPLE_LENGTH = 60

commands = typer.Typer()
types = typer.Typer(help="List, show or add entity types.")
commands.add_typer(types, name="types")


@commands.command("import", no_args_is_help=True)
def import_table(
    context: typer.Context,
    source: Annotated[
        str, typer.Argument(help="A CSV, XLSX or JSON file, a dataset's id or a recipe's name.")
    ],
    type: Annotated[
        str, typer.Option("--as", metavar="TYPE", help="An entity type, or a .toml file to add.")
    ],
    maps: Annotated[
        list[str] | None,
        typer.Option(
            "--map",
            metavar="FIELD=COLUMN",
            help="Fill a field from a column. Repeat it to join columns; FIELD= leaves it out.",
        ),
    ] = None,
    skip_unfit: Annotated[
        bool, typer.Option("--skip-unfit", help="Leave out unfit values and rows, and go on.")
    ] = False,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Show the mapping and any problems; store nothing.")
    ] = False,
    sheet: SheetName = None,
    separator: Separator = None,
    encoding: Encoding = None,
    header_row: HeaderRow = None,
    date_order: Annotated[str | None, panelled(READING, "dmy|mdy", "For 03/04/2026.")] = None,
    decimal: Annotated[str | None, panelled(READING, "point|comma", "For 1,234.")] = None,
    as_json: AsJson = False,
    db: Db = None,
) -> None:
    """Send the rows of a file or a dataset to review, as entities of a type."""
    reading: dict[str, Any] = {
        "sheet": sheet, "separator": separator, "encoding": encoding, "header_row": header_row
    }  # fmt: skip
    options: dict[str, Any] = {
        "type": Path(type) if type.lower().endswith(".toml") else type,
        "mapping": assignments(maps, "--map FIELD=COLUMN"),
        "date_order": date_order,
        "decimal": decimal,
        "skip_unfit": skip_unfit,
        "dry_run": dry_run,
    }
    workspace = open_workspace(context, db)
    if _is_a_file(source):
        report = workspace.import_file(source, **options, **reading)
    else:
        try:
            workspace.dataset(source)
        except NotFoundError as error:
            mistake = UsageError if Path(source).suffix else NotFoundError
            raise mistake(f"There is no file, dataset or recipe {source!r}.") from error
        if flags := [name for name, value in reading.items() if value is not None]:
            raise UsageError(f"--{flags[0].replace('_', '-')} is for files, not for datasets.")
        report = workspace.import_dataset(source, **options)
    if as_json:
        screen.print_json(report)
    else:
        _print_mapping(report)
    _say_outcome(report)
    if dry_run and report["problems"] and not skip_unfit:
        raise typer.Exit(WRONG_USAGE)
    raise typer.Exit(0 if report["complete"] else INCOMPLETE)


def _is_a_file(source: str) -> bool:
    """A folder of that name does not hide a recipe, and a name too long for a file is no error."""
    return os.access(source, os.F_OK) and not Path(source).is_dir()


def _print_mapping(report: dict[str, Any]) -> None:
    def example(name: str) -> str:
        value = next((values[name] for values in report["sample"] if name in values), "")
        text = "; ".join(map(str, value)) if isinstance(value, list) else str(value)
        return truncate(text, _EXAMPLE_LENGTH)

    rows = [(" + ".join(own), name, example(name)) for name, own in report["mapping"].items()]
    left = [(column, "(left out)", "") for column in report["unmapped"]]
    screen.print_table(("column", "field", "example"), rows + left)


def _say_outcome(report: dict[str, Any]) -> None:
    from gleanery.curate.imports.rows import RowProblem

    for warning in report["warnings"]:
        screen.warn(warning)
    for problem in report["problems"][:_PROBLEMS_SHOWN]:
        screen.warn(str(RowProblem(**problem)))
    rows, problems = counted(report["rows"], "row"), counted(report["problem_count"], "problem")
    if report["job_id"] is None:
        screen.say(f"Read {rows}, with {problems}. Nothing was stored.")
        return
    kinds = ("new", "changed", "unchanged", "vanished", "flagged", "skipped")
    counts = ", ".join(f"{report[kind]:,} {kind}" for kind in kinds if report[kind])
    screen.say(f"Imported {rows} as {report['entity_type']}: {counts}.")
    if report["new"] or report["changed"]:
        screen.say(f"To review them: gleanery review list --job {report['job_id']}")
    if report["changed"]:
        screen.say("Those approved before stay approved, with their new values.")


@types.callback(invoke_without_command=True)
def bare(context: typer.Context, as_json: AsJson = False, db: Db = None) -> None:
    if is_bare(context):
        list_types(context, as_json)


@types.command("list")
def list_types(context: typer.Context, as_json: AsJson = False, db: Db = None) -> None:
    """List the entity types."""
    found = open_workspace(context, db).types()
    if as_json:
        screen.print_items(found)
        return
    screen.print_table(
        ("name", "version", "entities", "fields"),
        (
            (t["name"], "preset" if t["preset"] else t["version"], t["entities"], [*t["fields"]])
            for t in found
        ),
    )


@types.command("show")
def show_type(
    context: typer.Context,
    name: Annotated[str, typer.Argument(help="Its plural or its singular.")],
    db: Db = None,
) -> None:
    """Print a type as TOML, to edit and add again."""
    print(open_workspace(context, db).export_type(name), end="")


@types.command("add")
def add_type(
    context: typer.Context,
    file: Annotated[Path, typer.Argument(help="A .toml file.")],
    as_json: AsJson = False,
    db: Db = None,
) -> None:
    """Add a type, or a new version of one."""
    added = open_workspace(context, db).add_type(file)
    if as_json:
        screen.print_json(added)
    for change in added["changes"]:
        screen.say(change)
    for warning in added["warnings"]:
        screen.warn(warning)
    state = "stored as" if added["created"] or added["changes"] else "unchanged, at"
    screen.say(f"The type {added['name']} is {state} version {added['version']}.")
