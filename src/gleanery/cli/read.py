"""`gleanery read`."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from gleanery.cli import screen
from gleanery.cli.commands import Commands, Flags
from gleanery.cli.session import INCOMPLETE, Session, file_or_stdout
from gleanery.core.errors import UsageError
from gleanery.core.options import option_fields
from gleanery.core.paths import expand_path, refuse_to_overwrite
from gleanery.reading.options import PageOptions

commands = Commands()

_FORMATS = ("md", "txt", "json")

PagePath = Annotated[
    Path | None,
    typer.Option("--output", "-o", metavar="FILE", help="A .md file, or .json for all its fields."),
]


@commands.command(no_args_is_help=True)
def read(
    session: Session,
    source: Annotated[
        str, typer.Argument(metavar="URL|FILE", help="A page or a PDF, on the web or saved.")
    ],
    options: Annotated[Flags, option_fields(PageOptions, without=["concurrency"])],
    output: PagePath = None,
) -> None:
    """Print a page's main content as Markdown. With --json, its title, authors and date too."""
    from gleanery.files.exporters.formats import (
        choose_destination,
        resolve_format,
        write_atomically,
    )
    from gleanery.reading.local import find_file, read_file

    file, path = find_file(source), file_or_stdout(output)
    if path:
        path = expand_path(path)
        format = "md" if path.parent == Path("/dev") else path.suffix[1:].lower()
        if format not in _FORMATS:
            raise UsageError(f"Cannot write {path}. Name a file that ends in .md, .txt or .json.")
        resolve_format(path, format, _FORMATS)  # which checks that it can be written
    if path and file:
        refuse_to_overwrite(path, file)
    if file:  # which needs no workspace
        page = read_file(file, options["encoding"])
    else:
        page = session.workspace.read(source, **options)
    fields = screen.with_notices(asdict(page))
    screen.warn(*page.warnings)
    if path:
        text = json.dumps(fields, ensure_ascii=False) if format == "json" else page.markdown
        path, moved = choose_destination(path, complete=not page.warnings)
        write_atomically(path, lambda draft: draft.write_bytes(f"{text}\n".encode()))
        screen.warn(*moved)
        screen.say(f"Wrote {path}.")
    if session.as_json:
        screen.print_json(fields)
    elif not path and page.markdown:
        print(page.markdown)
    raise typer.Exit(INCOMPLETE if page.warnings else 0)
