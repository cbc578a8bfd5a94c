"""`gleanery changes`."""

import sys
from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated, Any

import typer

from gleanery.cli import screen
from gleanery.cli.options import AsJson, Db, open_workspace
from gleanery.cli.pipes import while_read
from gleanery.core.text import truncate

if TYPE_CHECKING:
    from gleanery.datasets.changes import DatasetChanges as Changes

_MOST_INDENTED = 1000
_LONGEST = 90
_LEAD_IN = 20


def changes(
    context: typer.Context,
    recipe: Annotated[str, typer.Argument(metavar="RECIPE", help="A recipe's name or id.")],
    before: Annotated[
        str | None, typer.Option(metavar="DATASET", help="Compare from this run.")
    ] = None,
    after: Annotated[
        str | None, typer.Option(metavar="DATASET", help="Compare up to this run.")
    ] = None,
    key: Annotated[
        list[str] | None, typer.Option(metavar="A,B", help="The fields that name an item.")
    ] = None,
    as_json: AsJson = False,
    db: Db = None,
) -> None:
    """List the rows added, removed and changed between a recipe's last two runs."""
    from gleanery.datasets.roles import column_for

    workspace = open_workspace(context, db)
    with workspace.stream_changes(recipe, before=before, after=after, key=key) as found:
        summary, counts = found.summary, found.counts
        title = column_for("title", workspace.dataset(summary["after"])["schema"]["fields"])
        with while_read():
            if as_json and sys.stdout.isatty() and sum(counts.values()) <= _MOST_INDENTED:
                screen.print_json(found.as_json())
            elif as_json:
                found.write_json(sys.stdout)
            elif any(counts.values()):
                headers = ("change", "item", "field", "before", "after")
                screen.print_long_table(
                    headers[: 5 if counts["changed"] else 2], _lines(found, title)
                )
    for warning in summary["warnings"]:
        screen.warn(warning)
    told = ", ".join(f"{counts[kind]:,} {kind}" for kind in ("added", "removed", "changed"))
    by = f", by {' and '.join(summary['key'])}" if summary["key"] else ""
    screen.say(
        f"{told if any(counts.values()) else 'No changes'}; {summary['unchanged']:,} as before{by}."
    )
    screen.say(f"Between the runs of {summary['before_at']} and {summary['after_at']}.")


def _lines(found: "Changes", title: str | None) -> Iterator[tuple[object, ...]]:
    for kind in ("added", "removed"):
        yield from ((kind, _label(row, title)) for row in found.entries(kind))
    for change in found.entries("changed"):
        label = _label(change["row"], title)
        for one in change["fields"]:
            yield "changed", label, one["field"], *_excerpts(one["before"], one["after"])


def _label(row: dict[str, Any], title: str | None) -> str:
    values = [str(value) for value in row.values() if value is not None]
    return _cut(str((title and row.get(title)) or ", ".join(values[:3])))


def _excerpts(before: object, after: object) -> tuple[object, object]:
    """The two values; of long texts, the part where they first differ."""
    if not (isinstance(before, str) and isinstance(after, str)):
        first, second = (_cut(v) if isinstance(v, str) else v for v in (before, after))
        return first, second
    pairs = enumerate(zip(before, after, strict=False))
    same = next((at for at, (a, b) in pairs if a != b), min(len(before), len(after)))
    if max(len(before), len(after)) > _LONGEST and same > _LEAD_IN:
        before, after = (f"…{text[same - _LEAD_IN :]}" for text in (before, after))
    return _cut(before), _cut(after)


def _cut(text: str) -> str:
    return truncate(text, _LONGEST)
