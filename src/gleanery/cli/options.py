"""Options and exit statuses that commands share."""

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

Db = Annotated[
    str | None,
    typer.Option("--db", metavar="PATH|URL", help="The workspace: a file or a postgresql:// URL."),
]
AsJson = Annotated[bool, typer.Option("--json", help="Print one JSON object instead.")]
Background = Annotated[bool, typer.Option("--background", help="Queue it for a worker.")]
OutputPath = Annotated[
    Path | None,
    typer.Option(
        "--output", "-o", metavar="FILE", help="A .csv, .json, .jsonl, .xlsx, .parquet or .md file."
    ),
]
OutputFormat = Annotated[
    str | None,
    typer.Option("--format", metavar="FORMAT", help="The format, where no file's ending says it."),
]
Displayed = Annotated[
    bool, typer.Option("--displayed", help="Write values as the page words them, untyped.")
]
Where = Annotated[
    list[str] | None,
    typer.Option(metavar="FILTER", help="Only rows that meet this, such as 'price < 100'."),
]
Sort = Annotated[
    str | None, typer.Option(metavar="FIELD", help="Order by this; -FIELD for the highest first.")
]
CrawlName = Annotated[
    str, typer.Argument(metavar="CRAWL", help="Its id, its first URL, or `latest`.")
]


def panelled(panel: str | None, metavar: str | None, help: str, *names: str) -> Any:
    """An option that the help shows under a heading."""
    parser = _milliseconds if metavar == "MS" else None
    return typer.Option(
        *names, metavar=metavar, help=help, rich_help_panel=panel, show_default=False, parser=parser
    )


def _milliseconds(text: str) -> int:
    try:
        return int(text)
    except ValueError:
        raise typer.BadParameter("Give whole milliseconds: 500 is half a second.") from None


def open_workspace(context: typer.Context, db: str | None) -> "Workspace":
    """The workspace named on this command or before it. It closes with the command."""
    from gleanery.workspace import Workspace

    named = db or context.obj
    is_new = named and "://" not in named and not is_a_file(str(expand_path(named)))
    workspace = context.with_resource(Workspace.open(named))
    if is_new:  # a mistyped name would look like lost data
        screen.say(f"Made a new workspace: {named}")
    return workspace


def is_bare(context: typer.Context) -> bool:
    """Whether a group that lists was called with no command. Only --db may stand before one."""
    context.obj = context.params["db"] or context.obj
    if (command := context.invoked_subcommand) is None:
        return True
    for option in context.command.params:
        if option.name != "db" and context.params[str(option.name)] != option.default:
            raise UsageError(f"Write {option.opts[0]} after `{command}`, not before it.")
    return False


def refuse_json_with_rows(as_json: bool, rows_on_stdout: bool) -> None:
    if as_json and rows_on_stdout:
        raise UsageError(
            "--json and the rows cannot both go to standard output. Name a file with -o."
        )


def file_or_stdout(output: Path | None) -> Path | None:
    return None if str(output) == "-" else output


def assignments(given: Sequence[str] | None, form: str) -> dict[str, list[str]]:
    found: dict[str, list[str]] = {}
    for text in given or ():
        name, equals, value = text.partition("=")
        if not equals or not name.strip():
            raise UsageError(f"Write {text!r} as {form}.")
        found.setdefault(name.strip(), []).append(value)
    return found
