"""`gleanery changes`."""

from typing import Annotated, Any

import typer

from gleanery.cli import screen
from gleanery.cli.options import AsJson, Db, open_workspace
from gleanery.core.text import cut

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
    found = open_workspace(context, db).changes(recipe, before=before, after=after, key=key)
    lines = [
        *(("added", _label(row)) for row in found["added"]),
        *(("removed", _label(row)) for row in found["removed"]),
        *(
            (
                "changed",
                _label(change["row"]),
                one["field"],
                *_excerpts(one["before"], one["after"]),
            )
            for change in found["changed"]
            for one in change["fields"]
        ),
    ]
    if as_json:
        screen.print_json(found)
    elif lines:
        headers = ("change", "item", "field", "before", "after")
        screen.print_table(headers[: max(map(len, lines))], lines)
    for warning in found["warnings"]:
        screen.warn(warning)
    counts = ", ".join(f"{len(found[kind]):,} {kind}" for kind in ("added", "removed", "changed"))
    by = f", by {' and '.join(found['key'])}" if found["key"] else ""
    screen.say(f"{counts if lines else 'No changes'}; {found['unchanged']:,} as before{by}.")
    screen.say(f"Between the runs of {found['before_at']} and {found['after_at']}.")


def _label(row: dict[str, Any]) -> str:
    values = [str(value) for value in row.values() if value is not None]
    return _cut(str(row.get("title") or ", ".join(values[:3])))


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
    return cut(text, _LONGEST)
