"""`gleanery import` and `gleanery types`."""

import os
from pathlib import Path
from typing import Annotated, Any

import typer

from gleanery.cli import screen
from gleanery.cli.groups import add_group, has_no_command
from gleanery.cli.options import (
    INCOMPLETE,
    READING_PANEL,
    WRONG_USAGE,
    AsJson,
    Db,
    Encoding,
    HeaderRow,
    Separator,
    SheetName,
    open_workspace,
    panel_option,
    parse_assignments,
)
from gleanery.cli.screen import Json
from gleanery.core.errors import NotFoundError, UsageError
from gleanery.core.text import counted, truncate

commands = typer.Typer()
types = add_group(commands, "types", "List, show or add entity types.")

_PROBLEMS_SHOWN = 10
_EXAMPLE_WIDTH = 60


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
        bool, typer.Option("--skip-unfit", help="Leave out values and rows that do not fit.")
    ] = False,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Show the mapping and any problems; store nothing.")
    ] = False,
    sheet: SheetName = None,
    separator: Separator = None,
    encoding: Encoding = None,
    header_row: HeaderRow = None,
    date_order: Annotated[
        str | None, panel_option(READING_PANEL, "dmy|mdy", "How to read 03/04/2026.")
    ] = None,
    decimal: Annotated[
        str | None, panel_option(READING_PANEL, "point|comma", "The decimal mark, as in 1,234.")
    ] = None,
    as_json: AsJson = False,
    db: Db = None,
) -> None:
    """Send the rows of a file or a dataset to review, as entities of a type."""
    file_options: dict[str, Any] = {
        "sheet": sheet, "separator": separator, "encoding": encoding, "header_row": header_row
    }  # fmt: skip
    options: dict[str, Any] = {
        "type": Path(type) if type.lower().endswith(".toml") else type,
        "mapping": parse_assignments(maps, "--map FIELD=COLUMN"),
        "date_order": date_order,
        "decimal": decimal,
        "skip_unfit": skip_unfit,
        "dry_run": dry_run,
    }
    workspace = open_workspace(context, db)
    if _names_a_file(source):
        report = workspace.import_file(source, **options, **file_options)
    else:
        try:
            workspace.dataset(source)
        except NotFoundError as error:
            error_type = UsageError if Path(source).suffix else NotFoundError
            raise error_type(f"There is no file, dataset or recipe {source!r}.") from error
        if flags := [name for name, value in file_options.items() if value is not None]:
            raise UsageError(f"--{flags[0].replace('_', '-')} is for files, not for datasets.")
        report = workspace.import_dataset(source, **options)
    if as_json:
        screen.print_json(screen.with_notices(report))
    else:
        _print_mapping(report)
    _report_import(report)
    if dry_run and report["problems"] and not skip_unfit:
        raise typer.Exit(WRONG_USAGE)
    raise typer.Exit(0 if report["complete"] else INCOMPLETE)


def _names_a_file(source: str) -> bool:
    """A folder of that name does not hide a recipe, and a name too long for a file is no error."""
    return os.access(source, os.F_OK) and not Path(source).is_dir()


def _print_mapping(report: Json) -> None:
    rows = []
    for field, columns in report["mapping"].items():
        value = next((values[field] for values in report["sample"] if field in values), "")
        example = "; ".join(map(str, value)) if isinstance(value, list) else str(value)
        rows.append((" + ".join(columns), field, truncate(example, _EXAMPLE_WIDTH)))
    rows += [(column, "(left out)", "") for column in report["unmapped"]]
    screen.print_table(("column", "field", "example"), rows)


def _report_import(report: Json) -> None:
    from gleanery.curate.imports.rows import RowProblem

    screen.warn(*report["warnings"])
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
def list_by_default(context: typer.Context, as_json: AsJson = False, db: Db = None) -> None:
    if has_no_command(context):
        list_types(context, as_json)


@types.command("list")
def list_types(context: typer.Context, as_json: AsJson = False, db: Db = None) -> None:
    """List the entity types."""
    found = open_workspace(context, db).types()
    if as_json:
        screen.print_items(found)
    else:
        screen.print_table(("name", "version", "entities", "fields"), map(_type_row, found))


def _type_row(type: Json) -> list[object]:
    version = "preset" if type["preset"] else type["version"]
    return [type["name"], version, type["entities"], list(type["fields"])]


@types.command("show")
def show_type(
    context: typer.Context,
    name: Annotated[str, typer.Argument(help="A type's name, in the plural or the singular.")],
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
        screen.print_json(screen.with_notices(added))
    for change in added["changes"]:
        screen.say(change)
    screen.warn(*added["warnings"])
    state = "stored as" if added["created"] or added["changes"] else "unchanged, at"
    screen.say(f"The type {added['name']} is {state} version {added['version']}.")
