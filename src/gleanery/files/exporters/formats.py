"""The export formats, and writing a file whole or not at all.

To add a text format, write its module beside this one and list it in `TEXT_WRITERS`. A binary one
goes in `FORMATS` and `_write`. Import its library late, since such libraries are slow or optional.
"""

import os
import secrets
from collections.abc import Callable, Sequence
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path
from typing import TextIO

from gleanery.core.errors import GleaneryError, MissingPartError, UsageError
from gleanery.core.notices import Notice
from gleanery.files.exporters.columnar import write_parquet
from gleanery.files.exporters.csv_json import write_csv, write_json, write_json_lines
from gleanery.files.exporters.markdown import write_markdown
from gleanery.files.exporters.table import ExportTable

TEXT_WRITERS = {
    "csv": write_csv,
    "json": write_json,
    "jsonl": write_json_lines,
    "md": write_markdown,
}

FORMATS = (*TEXT_WRITERS, "xlsx", "parquet")
_ALIASES = {"ndjson": "jsonl", "markdown": "md"}


def resolve_format(path: Path | None, format: str | None, known: Sequence[str] = FORMATS) -> str:
    """The format's name, after checking that it can be written to `path` (None for stdout)."""
    name = (format or (path.suffix[1:] if path else "jsonl")).lower()
    name = _ALIASES.get(name, name)
    if name not in known:
        why = f"There is no format {format!r}" if format else f"Cannot tell the format of {path}"
        raise UsageError(Notice(f"{why}. Use one of {', '.join(known)}.", "unknown_format"))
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


def choose_destination(path: Path, *, complete: bool) -> tuple[Path, list[str]]:
    """Where rows that were asked for at `path` go, with a warning if that is elsewhere.

    Incomplete rows never replace a file: they go beside it, as NAME.incomplete.EXT.
    """
    is_stream = path.is_relative_to("/dev/fd") or path.parent == Path("/dev")
    if complete or is_stream or not path.is_file():
        return path, []
    beside = path.with_name(f"{path.stem}.incomplete{path.suffix}")
    return beside, [f"{path} is left as it was: the incomplete rows are in {beside}."]


def write_stream(table: ExportTable, stream: TextIO, format: str | None) -> None:
    TEXT_WRITERS[resolve_format(None, format)](table, stream)


def write_file(table: ExportTable, path: Path, format: str | None) -> None:
    name = resolve_format(path, format)
    write_atomically(path, lambda draft: _write(table, draft, name))


def write_atomically(path: Path, write: Callable[[Path], object]) -> None:
    """Have `write` make a temporary file, and move that to `path` once it is complete."""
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


def _write(table: ExportTable, path: Path, format: str) -> None:
    if format == "xlsx":
        from gleanery.files.exporters.xlsx import write_xlsx

        write_xlsx(table, path)
    elif format == "parquet":
        write_parquet(table, path)
    else:
        with path.open("w", encoding="utf-8", newline="") as file:
            TEXT_WRITERS[format](table, file)
