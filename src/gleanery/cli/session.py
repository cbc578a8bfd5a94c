"""What commands share: their session, common flags, and the exit statuses."""

import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, TypeVar

import typer

from gleanery.cli import screen
from gleanery.cli.screen import Json
from gleanery.core.errors import UsageError
from gleanery.core.options import Option
from gleanery.core.paths import expand_path, is_a_file

if TYPE_CHECKING:
    from gleanery.workspace import Workspace

FAILED, WRONG_USAGE, INCOMPLETE = 1, 2, 3
_SCREENFUL = 50

Output = TypeVar("Output", str, Path)

Db = Annotated[
    str | None,
    typer.Option("--db", metavar="PATH|URL", help="The workspace: a file or a postgresql:// URL."),
]
AsJson = Annotated[bool, typer.Option("--json", help="Print the result as one JSON object.")]
Concurrency = Annotated[int, Option("Run up to N jobs at once.", "N")]
Yes = Annotated[bool, typer.Option("--yes", "-y", help="Do not ask for confirmation.")]
OutputPath = Annotated[
    Path | None,
    typer.Option("--output", "-o", metavar="FILE", help="A file, such as rows.csv or rows.xlsx."),
]
FileOrDatabase = Annotated[
    str | None,
    typer.Option(
        "--output",
        "-o",
        metavar="FILE|URL",
        help="A file, such as rows.csv. With --table, a .sqlite file or a postgresql:// URL.",
    ),
]
TableName = Annotated[str | None, Option("The database's table to make or replace.", "NAME")]
OutputFormat = Annotated[str | None, Option("The format, if no file ending gives it.", "FORMAT")]
Displayed = Annotated[bool, Option("Write values as the page shows them, untyped.")]


@dataclass(kw_only=True)
class PlainSession:
    """One run of a command that has no --json. The fields of a session are the command's flags."""

    context: typer.Context
    db: Db = None

    @property
    def location(self) -> str | None:
        """What --db names, after the command or before it."""
        return self.db or self.context.obj or None

    @cached_property
    def workspace(self) -> "Workspace":
        """Opened on first use, so that wrong usage makes no file. It closes with the command."""
        from gleanery.workspace import Workspace

        location = self.location
        is_new = location and "://" not in location and not is_a_file(str(expand_path(location)))
        workspace = self.context.with_resource(Workspace.open(location))
        if is_new:  # a mistyped name would look like lost data
            screen.say(f"Made a new workspace: {location}")
        return workspace


@dataclass(kw_only=True)
class Session(PlainSession):
    as_json: AsJson = False

    def print_if_json(self, value: Json) -> None:
        if self.as_json:
            screen.print_json(value)

    def print_list(
        self,
        found: Sequence[Json],
        headers: Sequence[str],
        if_empty: str,
        make_row: Callable[[Json], Sequence[object]] | None = None,
    ) -> None:
        """Print JSON or a table. Without `make_row`, the headers are the keys to show."""
        if self.as_json:
            screen.print_items(found)
        elif not found:
            screen.say(if_empty)
        elif make_row:
            screen.print_table(headers, map(make_row, found))
        else:
            screen.print_table(headers, ([one[key] for key in headers] for one in found))


@dataclass(kw_only=True)
class PagedSession(Session):
    limit: Annotated[
        int | None, typer.Option(metavar="N", min=0, help="List at most N (50; with --json, all).")
    ] = None
    offset: Annotated[int, typer.Option(metavar="N", min=0, help="Skip the first N.")] = 0

    def print_page(
        self,
        find: Callable[..., Sequence[Json]],
        show: Callable[[Sequence[Json]], None],
        if_empty: str,
    ) -> None:
        """Print one page of what `find(limit=, offset=)` gives, and say how to get the next."""
        limit, offset = self.limit, self.offset
        if self.as_json:
            screen.print_items(find(limit=limit, offset=offset))
            return
        size = _SCREENFUL if limit is None else limit
        found = find(limit=size + 1, offset=offset)
        if not found:
            screen.say(if_empty)
            return
        show(found[:size])
        if len(found) > size:
            screen.say(f"There are more: go on with --offset {offset + size}, or raise --limit.")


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


def file_or_stdout(output: Output | None) -> Output | None:
    """The output file, or None for standard output, which `-` also names."""
    return None if str(output) == "-" else output


def describe_output(output: str, *, complete: bool = True) -> str:
    """Where an export goes, without a database's password. Call it before writing."""
    from gleanery.files.exporters.databases import find_database, names_database
    from gleanery.files.exporters.formats import choose_destination

    if names_database(output):
        return find_database(output, expand_path).name
    return str(choose_destination(expand_path(output), complete=complete)[0])


def parse_assignments(texts: Sequence[str] | None, form: str) -> dict[str, list[str]]:
    """Read NAME=VALUE arguments into the values of each name. `form` is shown in an error."""
    values: dict[str, list[str]] = {}
    for text in texts or ():
        name, equals, value = text.partition("=")
        if not equals or not name.strip():
            raise UsageError(f"Write {text!r} as {form}.")
        values.setdefault(name.strip(), []).append(value)
    return values
