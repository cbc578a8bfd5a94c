"""What commands print. Scraped text is always shown as text, never as markup or controls."""

import json
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import chain, islice, zip_longest
from typing import TYPE_CHECKING, Any

from rich.console import Console
from rich.table import Table
from rich.text import Text

from gleanery.core.notices import describe_notices, with_hint
from gleanery.core.records import ResultPage
from gleanery.core.text import clean, storable
from gleanery.core.urls.secrets import without_secrets

if TYPE_CHECKING:
    from gleanery.jobs.outcomes import Progress as Headway

PREVIEW_ROWS = 8
_MOST_LAID_OUT = 1000
_PREVIEW_WIDTHS = {"title": 34, "string": 22, "url": 26}


def messages() -> Console:
    return Console(stderr=True, highlight=False)


def say(text: str, style: str = "", lead: str = "") -> None:
    line = Text.assemble((lead, f"bold {style}"), without_secrets(storable(with_hint(text, "cli"))))
    messages().print(line, soft_wrap=True)


def complain(text: str) -> None:
    text = with_hint(text, "cli")
    say(text if text.endswith((".", "?", '"')) else f"{text}.", "red", "Error: ")


def warn(text: str) -> None:
    say(text, "yellow", "Warning: ")


def print_json(value: dict[str, Any]) -> None:
    print(json.dumps(value, ensure_ascii=False, indent=2 if sys.stdout.isatty() else None))


def with_notices(result: Mapping[str, Any]) -> dict[str, Any]:
    """A result with the command line's hints in its `warnings`, and with `notices` beside them."""
    warnings = result["warnings"]
    return {
        **result,
        "warnings": [with_hint(warning, "cli") for warning in warnings],
        "notices": describe_notices(warnings, "cli"),
    }


def print_items(items: list[Any], **beside: object) -> None:
    """A list as JSON. Of a part of one, `total` is the length of the whole."""
    total = items.total if isinstance(items, ResultPage) else len(items)
    print_json({"items": items, "total": total, **beside})


def _data_console() -> Console:
    return Console(highlight=False, width=None if sys.stdout.isatty() else 10_000)


def _cell(value: object) -> Text:
    if isinstance(value, list):
        value = ", ".join(map(str, value))
    return Text("" if value is None else clean(str(value)))


def print_table(headers: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    table = Table(box=None, pad_edge=False, header_style="bold")
    for header in headers:
        table.add_column(header, overflow="fold", no_wrap=header == "id")
    for row in rows:
        table.add_row(*map(_cell, row))
    _print_trimmed(table)


def print_long_table(headers: Sequence[str], rows: Iterator[Sequence[object]]) -> None:
    """Of any length. Past `_MOST_LAID_OUT` rows, the first of them set the columns' widths."""
    first = list(islice(rows, _MOST_LAID_OUT))
    if len(first) < _MOST_LAID_OUT:
        print_table(headers, first)
        return
    columns = zip_longest(headers, *first)
    widths = [max(_cell(value).cell_len for value in column) for column in columns]
    for row in chain([headers], first, rows):
        cells = zip(map(_cell, row), widths, strict=False)
        print("  ".join(f"{cell}{' ' * (width - cell.cell_len)}" for cell, width in cells).rstrip())


def print_facts(facts: dict[str, object]) -> None:
    table = Table(box=None, pad_edge=False, show_header=False)
    table.add_column(style="bold", no_wrap=True)
    table.add_column(overflow="fold")
    for name, value in facts.items():
        for line in value if isinstance(value, tuple) else [value] * (value is not None):
            table.add_row(name, _cell(without_secrets(str(line))))
    _print_trimmed(table)


def _print_trimmed(table: Table) -> None:
    console = _data_console()
    with console.capture() as captured:
        console.print(table)
    print("\n".join(line.rstrip() for line in captured.get().splitlines()))


def print_preview(
    fields: list[dict[str, Any]], rows: list[dict[str, Any]], *, as_data: bool
) -> None:
    """The first rows, in as many columns as the screen holds. Addresses give way first."""
    console = _data_console() if as_data else messages()
    widths, room = {}, console.width
    for field in sorted(fields, key=lambda field: field["type"] == "url"):
        name = field["name"]
        longest = max((_cell(row[name]).cell_len for row in rows), default=0)
        cap = _PREVIEW_WIDTHS.get(
            "title" if field.get("role", name) == "title" else field["type"], 25
        )
        width = max(min(longest, cap), _cell(name).cell_len, len(field["type"]))
        if width + 2 <= room:
            widths[name], room = width, room - width - 2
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


@contextmanager
def progress_bar(start: str = "Reading the page") -> Iterator[Callable[["Headway"], None]]:
    """Shows a job's progress on a terminal, and nothing elsewhere."""
    from rich import progress as bars

    console = messages()
    parts = (bars.SpinnerColumn(), bars.BarColumn(), "{task.description}", bars.TimeElapsedColumn())
    with bars.Progress(
        *parts, console=console, transient=True, disable=not console.is_terminal
    ) as bar:
        task = bar.add_task(start, total=None)

        def show(progress: "Headway") -> None:
            total = None if progress.fraction is None else 1.001  # so that it spins to the end
            bar.update(task, description=progress.summary, completed=progress.fraction, total=total)

        yield show
