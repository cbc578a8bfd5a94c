"""Chooses a table's format, and writes the file whole or not at all."""

import os
import secrets
from collections.abc import Callable, Sequence
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path
from typing import TextIO

from gleanery.core.errors import GleaneryError, MissingPartError, UsageError
from gleanery.core.notices import Notice
from gleanery.files.reading_list import write_reading_list
from gleanery.files.table import Table
from gleanery.files.text_formats import write_csv, write_json, write_json_lines

TEXT_WRITERS = {
    "csv": write_csv,
    "json": write_json,
    "jsonl": write_json_lines,
    "md": write_reading_list,
}
FORMATS = (*TEXT_WRITERS, "xlsx", "parquet")
_OTHER_NAMES = {"ndjson": "jsonl", "markdown": "md"}


def checked_format(path: Path | None, format: str | None, known: Sequence[str] = FORMATS) -> str:
    """The format to write, once it is sure to be writable there. None is standard output."""
    name = (format or (path.suffix[1:] if path else "jsonl")).lower()
    name = _OTHER_NAMES.get(name, name)
    if name not in known:
        problem = (
            f"There is no format {format!r}" if format else f"Cannot tell the format of {path}"
        )
        raise UsageError(Notice(f"{problem}. Use one of {', '.join(known)}.", "unknown_format"))
    if name == "parquet" and not find_spec("pyarrow"):
        raise MissingPartError.for_extra("parquet", "Writing Parquet")
    if path is None:
        if name not in TEXT_WRITERS:
            raise UsageError(Notice(f"The format {name} needs a file.", "format_needs_file"))
    elif path.is_dir():
        raise UsageError(f"Cannot write {path}: it is a folder.")
    elif not path.parent.is_dir():
        raise UsageError(f"Cannot write {path}: the folder {path.parent} does not exist.")
    elif not os.access(path if path.exists() else path.parent, os.W_OK):
        raise UsageError(f"Cannot write {path}: permission denied.")
    return name


def destination_for(path: Path, *, complete: bool) -> tuple[Path, list[str]]:
    """Where rows that were asked for at `path` go, with a warning if that is elsewhere.

    Incomplete rows never replace a file: they go beside it, as NAME.incomplete.EXT.
    """
    is_stream = path.is_relative_to("/dev/fd") or path.parent == Path("/dev")
    if complete or is_stream or not path.is_file():
        return path, []
    beside = path.with_name(f"{path.stem}.incomplete{path.suffix}")
    return beside, [f"{path} is left as it was: the incomplete rows are in {beside}."]


def write_stream(table: Table, stream: TextIO, format: str | None) -> None:
    TEXT_WRITERS[checked_format(None, format)](table, stream)


def write_file(table: Table, path: Path, format: str | None) -> None:
    name = checked_format(path, format)
    write_whole(path, lambda draft: _write(table, draft, name))


def write_whole(path: Path, write: Callable[[Path], object]) -> None:
    """Have `write` make the file elsewhere, and put it in place only once it is whole."""
    try:
        if path.exists() and not path.is_file():  # a pipe or a device cannot be replaced
            with suppress(BrokenPipeError):  # its reader has all that it wants
                write(path)
            return
        target = path.resolve()
        draft = target.with_name(f".gleanery-{secrets.token_hex(4)}.part")
        try:
            write(draft)
            if target.exists():
                draft.chmod(target.stat().st_mode)
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise GleaneryError(f"Cannot write {path}: {error.strerror or error}.") from error


def _write(table: Table, path: Path, format: str) -> None:
    if format == "xlsx":
        from gleanery.files.xlsx import write_xlsx

        write_xlsx(table, path)
    elif format == "parquet":
        from gleanery.files.parquet import write_parquet

        write_parquet(table, path)
    else:
        with path.open("w", encoding="utf-8", newline="") as file:
            TEXT_WRITERS[format](table, file)
