"""The export formats, and writing a file whole or not at all.

To add a format, write its module beside this one and list it in `FORMATS`, from which the command
line, the REST API and the web app take theirs. The module is imported only when it is used.
"""

import os
import re
import secrets
from collections.abc import Callable, Collection
from contextlib import suppress
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple, TextIO

from gleanery.core.errors import GleaneryError, MissingPartError, UsageError
from gleanery.core.notices import Notice
from gleanery.files.exporters.table import ExportTable


class ExportFormat(NamedTuple):
    label: str
    media_type: str
    writer: str
    """Its module in this package and its function, which takes the table and a stream or a path."""
    is_text: bool = True
    can_subscribe: bool = False
    """Whether calendar apps, feed readers or spreadsheets read it from a URL."""

    def write(self, table: ExportTable, target: TextIO | Path) -> None:
        module, function = self.writer.split(":")
        getattr(import_module(f"{__package__}.{module}"), function)(table, target)


_XLSX_TYPE = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"
FORMATS = {
    "csv": ExportFormat("CSV", "text/csv", "csv_json:write_csv", can_subscribe=True),
    "json": ExportFormat("JSON", "application/json", "csv_json:write_json", can_subscribe=True),
    "jsonl": ExportFormat("JSON Lines", "application/jsonl", "csv_json:write_json_lines"),
    "md": ExportFormat("Markdown", "text/markdown", "markdown:write_markdown"),
    "xlsx": ExportFormat("Excel", _XLSX_TYPE, "xlsx:write_xlsx", is_text=False),
    "parquet": ExportFormat(
        "Parquet", "application/vnd.apache.parquet", "columnar:write_parquet", is_text=False
    ),
    "ics": ExportFormat("Calendar", "text/calendar", "ical:write_calendar", can_subscribe=True),
    "atom": ExportFormat(
        "Atom feed", "application/atom+xml", "atom:write_atom", can_subscribe=True
    ),
}
_ALIASES = {"ndjson": "jsonl", "markdown": "md", "ical": "ics", "icalendar": "ics"}
_URL_SCHEME = re.compile(r"[a-z][a-z0-9+]+:", re.IGNORECASE)


def resolve_format(path: Path | None, format: str | None, known: Collection[str] = FORMATS) -> str:
    """The format's name, after checking that it can be written to `path` (None for stdout)."""
    if path and any(_URL_SCHEME.fullmatch(part) for part in path.parts):  # it may hold a password
        raise UsageError(
            "The output here is a file, not a URL. Only the export of a dataset or of golden "
            "records writes to a database."
        )
    name = (format or (path.suffix[1:] if path else "jsonl")).lower()
    name = _ALIASES.get(name, name)
    if name not in known:
        why = f"There is no format {format!r}" if format else f"Cannot tell the format of {path}"
        raise UsageError(Notice(f"{why}. Use one of {', '.join(known)}.", "unknown_format"))
    if name == "parquet" and not find_spec("pyarrow"):
        raise MissingPartError.for_extra("parquet", "Writing Parquet")
    if path is None:
        if name in FORMATS and not FORMATS[name].is_text:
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
    FORMATS[resolve_format(None, format)].write(table, stream)


def write_file(table: ExportTable, path: Path, format: str | None) -> None:
    name = resolve_format(path, format)
    write_atomically(path, lambda draft: _write(table, draft, FORMATS[name]))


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


def _write(table: ExportTable, path: Path, format: ExportFormat) -> None:
    if format.is_text:
        with path.open("w", encoding="utf-8", newline="") as file:
            format.write(table, file)
    else:
        format.write(table, path)
