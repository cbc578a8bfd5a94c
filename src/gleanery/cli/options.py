"""The options and exit statuses that commands share, and the reading of their values."""

import sys
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from gleanery.cli import screen
from gleanery.core.errors import UsageError
from gleanery.core.paths import expand_path, is_a_file

if TYPE_CHECKING:
    from gleanery.workspace import Workspace

FAILED, WRONG_USAGE, INCOMPLETE = 1, 2, 3
READING_PANEL = "Reading the file"


def panel_option(panel: str | None, metavar: str | None, help: str, *names: str) -> Any:
    """An option that `--help` shows under the heading `panel`."""
    parser = _parse_milliseconds if metavar == "MS" else None
    return typer.Option(
        *names, metavar=metavar, help=help, rich_help_panel=panel, show_default=False, parser=parser
    )


def _parse_milliseconds(text: str) -> int:
    try:
        return int(text)
    except ValueError:
        raise typer.BadParameter("Give whole milliseconds: 500 is half a second.") from None


Db = Annotated[
    str | None,
    typer.Option("--db", metavar="PATH|URL", help="The workspace: a file or a postgresql:// URL."),
]
AsJson = Annotated[bool, typer.Option("--json", help="Print the result as one JSON object.")]
Background = Annotated[
    bool, typer.Option("--background", help="Queue the job for a worker, and return at once.")
]
Yes = Annotated[bool, typer.Option("--yes", "-y", help="Do not ask for confirmation.")]
OutputPath = Annotated[
    Path | None,
    typer.Option(
        "--output", "-o", metavar="FILE", help="A .csv, .json, .jsonl, .xlsx, .parquet or .md file."
    ),
]
OutputFormat = Annotated[
    str | None,
    typer.Option("--format", metavar="FORMAT", help="The format, if no file ending gives it."),
]
Displayed = Annotated[
    bool, typer.Option("--displayed", help="Write values as the page shows them, untyped.")
]
Where = Annotated[
    list[str] | None,
    typer.Option(metavar="FILTER", help="Only rows that match, such as 'price < 100'."),
]
Sort = Annotated[
    str | None, typer.Option(metavar="FIELD", help="Sort by a field; -FIELD for the highest first.")
]
Limit = Annotated[
    int | None,
    typer.Option("--limit", metavar="N", min=0, help="List at most N (50; with --json, all)."),
]
Offset = Annotated[int, typer.Option("--offset", metavar="N", min=0, help="Skip the first N.")]
SheetName = Annotated[
    str | None, panel_option(READING_PANEL, "NAME", "A workbook's sheet, or a JSON key.")
]
Separator = Annotated[
    str | None, panel_option(READING_PANEL, "CHAR", "A character, tab, space or none.")
]
Encoding = Annotated[
    str | None, panel_option(READING_PANEL, "NAME", "Such as windows-1250 or mac-roman.")
]
HeaderRow = Annotated[
    int | None, panel_option(READING_PANEL, "N", "The header's row; 0 if there is none.")
]


def open_workspace(context: typer.Context, db: str | None) -> "Workspace":
    """Open the workspace that --db names, before or after the command. It closes with that."""
    from gleanery.workspace import Workspace

    location = db or context.obj
    is_new = location and "://" not in location and not is_a_file(str(expand_path(location)))
    workspace = context.with_resource(Workspace.open(location))
    if is_new:  # a mistyped name would look like lost data
        screen.say(f"Made a new workspace: {location}")
    return workspace


def confirm_deletion(what: str) -> None:
    """Ask at the terminal. Without one there is nobody to ask, so --yes is needed."""
    if not sys.stdin.isatty():
        raise UsageError(f"To delete {what}, pass --yes.")
    typer.confirm(f"Delete {what}?", abort=True, err=True)


def refuse_json_with_rows(as_json: bool, rows_on_stdout: bool) -> None:
    if as_json and rows_on_stdout:
        raise UsageError(
            "--json and the rows cannot both go to standard output. Name a file with -o."
        )


def file_or_stdout(output: Path | None) -> Path | None:
    """The output file, or None for standard output, which `-` also names."""
    return None if str(output) == "-" else output


def parse_assignments(texts: Sequence[str] | None, form: str) -> dict[str, list[str]]:
    """Read NAME=VALUE arguments into the values of each name. `form` is shown in an error."""
    values: dict[str, list[str]] = {}
    for text in texts or ():
        name, equals, value = text.partition("=")
        if not equals or not name.strip():
            raise UsageError(f"Write {text!r} as {form}.")
        values.setdefault(name.strip(), []).append(value)
    return values
