"""`gleanery import` and `gleanery types`."""

import os
from pathlib import Path
from typing import Annotated

import typer

from gleanery.cli import screen
from gleanery.cli.commands import Commands, Flags
from gleanery.cli.screen import Json
from gleanery.cli.session import INCOMPLETE, WRONG_USAGE, PlainSession, Session
from gleanery.core.errors import NotFoundError, UsageError
from gleanery.core.options import Option, option_fields
from gleanery.core.text import counted, truncate
from gleanery.core.verb_options import ImportOptions, SheetOptions

commands = Commands()
types = commands.add_group("types", "List, show or add entity types.")

_PROBLEMS_SHOWN = 10
_EXAMPLE_WIDTH = 60


@commands.command("import", no_args_is_help=True)
def import_table(
    session: Session,
    source: Annotated[
        str,
        typer.Argument(help="A table or a calendar file, a dataset's id or a recipe's name."),
    ],
    type: Annotated[str, Option("An entity type, or a .toml file to add.", "TYPE", flag="--as")],
    options: Annotated[Flags, option_fields(ImportOptions)],
    file_options: Annotated[Flags, option_fields(SheetOptions)],
) -> None:
    """Send the rows of a file or a dataset to review, as entities of a type."""
    options["type"] = Path(type) if type.lower().endswith(".toml") else type
    workspace = session.workspace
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
    if session.as_json:
        screen.print_json(screen.with_notices(report))
    else:
        _print_mapping(report)
    _report_import(report)
    if options["dry_run"] and report["problems"] and not options["skip_unfit"]:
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


@types.list_command
def list_types(session: Session) -> None:
    """List the entity types."""
    headers = ("name", "version", "entities", "fields")
    session.print_list(session.workspace.types(), headers, "There are no types.", _type_row)


def _type_row(type: Json) -> list[object]:
    version = "preset" if type["preset"] else type["version"]
    return [type["name"], version, type["entities"], list(type["fields"])]


@types.command("show")
def show_type(
    session: PlainSession,
    name: Annotated[str, typer.Argument(help="A type's name, in the plural or the singular.")],
) -> None:
    """Print a type as TOML, to edit and add again."""
    print(session.workspace.export_type(name), end="")


@types.command("add")
def add_type(session: Session, file: Annotated[Path, typer.Argument(help="A .toml file.")]) -> None:
    """Add a type, or a new version of one."""
    added = session.workspace.add_type(file)
    session.print_if_json(screen.with_notices(added))
    for change in added["changes"]:
        screen.say(change)
    screen.warn(*added["warnings"])
    state = "stored as" if added["created"] or added["changes"] else "unchanged, at"
    screen.say(f"The type {added['name']} is {state} version {added['version']}.")
