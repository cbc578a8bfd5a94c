"""What commands print: data on standard output, and messages and progress on standard error.

Scraped text is always shown as text, never as markup or terminal controls.
"""

import io
import json
import logging
import os
import stat
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from itertools import chain, islice, zip_longest
from typing import TYPE_CHECKING, Any, TextIO

from rich.console import Console
from rich.table import Table
from rich.text import Text

from gleanery.core.notices import describe_notices, with_hint
from gleanery.core.records import ResultPage
from gleanery.core.text import clean, storable
from gleanery.core.urls.secrets import without_secrets

if TYPE_CHECKING:
    from gleanery.jobs.outcomes import Progress

Json = Mapping[str, Any]

_PREVIEW_ROWS = 8
_MAX_ROWS_LAID_OUT = 1000
_PREVIEW_WIDTHS = {"title": 34, "string": 22, "url": 26}
_OTHER_PREVIEW_WIDTH = 25
_COLUMN_GAP = 2


def messages() -> Console:
    return Console(stderr=True, highlight=False)


def say(text: str, style: str = "", lead: str = "") -> None:
    """Print a message, with its hint if it is a notice. `lead` goes before it, in `style`."""
    line = Text.assemble((lead, f"bold {style}"), without_secrets(storable(with_hint(text, "cli"))))
    messages().print(line, soft_wrap=True)


def error(text: str) -> None:
    text = with_hint(text, "cli")
    say(text if text.endswith((".", "?", '"')) else f"{text}.", "red", "Error: ")


def warn(*warnings: str) -> None:
    for warning in warnings:
        say(warning, "yellow", "Warning: ")


class _SafeLogFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        return without_secrets(storable(super().format(record)))


def show_log() -> None:
    """Print what a long-running command logs."""
    handler, log = logging.StreamHandler(), logging.getLogger("gleanery")
    handler.setFormatter(_SafeLogFormatter("%(asctime)s %(message)s", "%Y-%m-%d %H:%M:%S"))
    log.addHandler(handler)
    log.setLevel(logging.INFO)
    log.propagate = False


@contextmanager
def progress_bar(label: str) -> Iterator[Callable[["Progress"], None]]:
    """Show a job's progress on a terminal, and nothing elsewhere. It starts with `label`."""
    from rich import progress as bars

    console = messages()
    parts = (bars.SpinnerColumn(), bars.BarColumn(), "{task.description}", bars.TimeElapsedColumn())
    with bars.Progress(
        *parts, console=console, transient=True, disable=not console.is_terminal
    ) as bar:
        task = bar.add_task(label, total=None)

        def show(progress: "Progress") -> None:
            total = None if progress.fraction is None else 1.001  # at 1 the spinner would stop
            bar.update(task, description=progress.summary, completed=progress.fraction, total=total)

        yield show


def print_json(value: Json) -> None:
    print(json.dumps(value, ensure_ascii=False, indent=2 if sys.stdout.isatty() else None))


def with_notices(result: Json) -> dict[str, Any]:
    """A result with the command line's hints in its `warnings`, and with `notices` beside them."""
    warnings = result["warnings"]
    return {
        **result,
        "warnings": [with_hint(warning, "cli") for warning in warnings],
        "notices": describe_notices(warnings, "cli"),
    }


def print_items(items: Sequence[Any], **extras: object) -> None:
    """Print a list as JSON. For one page of a longer list, `total` counts the whole list."""
    total = items.total if isinstance(items, ResultPage) else len(items)
    print_json({"items": items, "total": total, **extras})


def as_text(value: object) -> str:
    """A value on one line."""
    if value is None:
        return ""
    return clean(", ".join(map(str, value)) if isinstance(value, list) else str(value))


def _cell(value: object) -> Text:
    return Text(as_text(value))


def _data_console() -> Console:
    """Standard output. In a pipe it is wide enough that no row is wrapped."""
    return Console(highlight=False, width=None if sys.stdout.isatty() else 10_000)


def print_table(headers: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    table = Table(box=None, pad_edge=False, header_style="bold")
    for header in headers:
        table.add_column(header, overflow="fold", no_wrap=header == "id")
    for row in rows:
        table.add_row(*map(_cell, row))
    _print_trimmed(table)


def print_long_table(headers: Sequence[str], rows: Iterator[Sequence[object]]) -> None:
    """Print a table of any length. A long one is streamed, and its first rows set the widths."""
    first = list(islice(rows, _MAX_ROWS_LAID_OUT))
    if len(first) < _MAX_ROWS_LAID_OUT:
        print_table(headers, first)
        return
    columns = zip_longest(headers, *first)
    widths = [max(_cell(value).cell_len for value in column) for column in columns]
    for row in chain([headers], first, rows):
        cells = zip(map(_cell, row), widths, strict=False)
        print("  ".join(f"{cell}{' ' * (width - cell.cell_len)}" for cell, width in cells).rstrip())


def print_facts(facts: Mapping[str, object]) -> None:
    """Print a line for each name and value. None gets no line, and a tuple one for each member."""
    table = Table(box=None, pad_edge=False, show_header=False)
    table.add_column(style="bold", no_wrap=True)
    table.add_column(overflow="fold")
    for name, value in facts.items():
        if value is not None:
            for line in value if isinstance(value, tuple) else [value]:
                table.add_row(name, _cell(without_secrets(str(line))))
    _print_trimmed(table)


def _print_trimmed(table: Table) -> None:
    """Print without the spaces that pad the last column."""
    console = _data_console()
    with console.capture() as captured:
        console.print(table)
    print("\n".join(line.rstrip() for line in captured.get().splitlines()))


def print_preview(fields: Sequence[Json], all_rows: Iterable[Json], *, as_data: bool) -> None:
    """Print a dataset's first rows, in as many columns as the screen holds."""
    rows = list(islice(all_rows, _PREVIEW_ROWS))
    console = _data_console() if as_data else messages()
    widths = _fit_columns(fields, rows, console.width)
    table = Table(box=None, pad_edge=False)
    shown = [field for field in fields if field["name"] in widths]
    for field in shown:
        header = Text.assemble(_cell(field["name"]), "\n", (field["type"], "dim not bold"))
        side: Any = "right" if field["type"] == "number" else "left"
        table.add_column(header, width=widths[field["name"]], no_wrap=True, justify=side)
    for row in rows:
        table.add_row(*(_cell(row[field["name"]]) for field in shown))
    console.print(table)
    if hidden := [field["name"] for field in fields if field not in shown]:
        console.print(Text(f"Also: {', '.join(hidden)}", "dim"))


def _fit_columns(fields: Sequence[Json], rows: Sequence[Json], room: int) -> dict[str, int]:
    """The widths of the columns that fit, by name. Columns of URLs are the first to be left out."""
    widths = {}
    for field in sorted(fields, key=lambda field: field["type"] == "url"):
        name = field["name"]
        kind = "title" if field.get("role", name) == "title" else field["type"]
        longest = max((_cell(row[name]).cell_len for row in rows), default=0)
        capped = min(longest, _PREVIEW_WIDTHS.get(kind, _OTHER_PREVIEW_WIDTH))
        width = max(capped, _cell(name).cell_len, len(field["type"]))
        if width + _COLUMN_GAP <= room:
            widths[name] = width
            room -= width + _COLUMN_GAP
    return widths


class _TolerantPipe(io.FileIO):
    raises_when_closed = False

    def write(self, data: Any) -> int:
        try:
            return super().write(data)
        except (BrokenPipeError, ConnectionResetError) as error:
            if self.raises_when_closed:
                raise BrokenPipeError from error
            return len(data)


def tolerate_closed_pipes() -> None:
    """Let the reader of a pipe leave early, as `head` does. What is printed after that is dropped.

    So a command still finishes its work, and exits with the status that the work earned.
    """
    sys.stdout, sys.stderr = _wrap_if_pipe(sys.stdout), _wrap_if_pipe(sys.stderr)


@contextmanager
def stop_when_pipe_closes() -> Iterator[None]:
    """End a block that only prints as soon as the reader of standard output has left."""
    pipe = getattr(getattr(sys.stdout, "buffer", None), "raw", None)
    if not isinstance(pipe, _TolerantPipe):
        yield
        return
    pipe.raises_when_closed = True
    try:
        with suppress(BrokenPipeError):
            yield
    finally:
        pipe.raises_when_closed = False


def _wrap_if_pipe(stream: TextIO) -> TextIO:
    if not isinstance(stream, io.TextIOWrapper):
        return stream
    mode = os.fstat(stream.fileno()).st_mode
    if not (stat.S_ISFIFO(mode) or stat.S_ISSOCK(mode)):
        return stream
    return io.TextIOWrapper(
        io.BufferedWriter(_TolerantPipe(stream.fileno(), "w", closefd=False)),
        encoding=stream.encoding,
        errors=stream.errors,
        line_buffering=stream.line_buffering or stream.write_through,
    )
