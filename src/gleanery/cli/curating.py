"""What the commands of review, pairs and golden records share."""

import re
from collections.abc import Callable
from typing import Annotated, Any

import typer
from typer.core import TyperGroup

from gleanery.cli import screen
from gleanery.core.entities.status import CANCELLED, POSTPONED, STATUSES
from gleanery.core.text import clean, truncate

Json = dict[str, Any]

Types = Annotated[list[str] | None, typer.Option("--type", metavar="TYPE", help="Of this type.")]
InJob = Annotated[
    str | None,
    typer.Option("--job", metavar="JOB", help="Of this crawl or import: an id, a URL or `latest`."),
]
Note = Annotated[str | None, typer.Option("--note", metavar="TEXT", help="Why, for the record.")]
Limit = Annotated[
    int | None,
    typer.Option("--limit", metavar="N", min=0, help="At most this many (50; with --json, all)."),
]
Offset = Annotated[int, typer.Option("--offset", metavar="N", min=0, help="Skip this many.")]

SCREENFUL = 50


def group(help: str, default: str) -> typer.Typer:
    """A group that runs `default` when its first argument is none of its commands."""

    class WithDefault(TyperGroup):
        def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
            is_completing = ctx.resilient_parsing and not args
            is_own = bool(args) and args[0] in (*self.commands, *ctx.help_option_names)
            if not (is_own or is_completing):
                args = [default, *args]
            return super().parse_args(ctx, args)

    return typer.Typer(help=help, cls=WithDefault)


def print_list(
    find: Callable[..., list[Json]],
    show: Callable[[list[Json]], None],
    *,
    limit: int | None,
    offset: int,
    as_json: bool,
    if_empty: str,
) -> None:
    """`find` takes a limit and an offset."""
    if as_json:
        screen.print_items(find(limit=limit, offset=offset))
        return
    most = SCREENFUL if limit is None else limit
    found = find(limit=most + 1, offset=offset)
    if not found:
        screen.say(if_empty)
        return
    show(found[:most])
    if len(found) > most:
        screen.say(f"There are more: go on with --offset {offset + most}, or raise --limit.")


def report_action(outcome: Json, as_json: bool, then: str = "") -> None:
    if as_json:
        screen.print_json(outcome)
    if outcome["action_id"] is None:
        screen.say("Nothing was changed.")
    else:
        screen.say(f"{outcome['summary']} {then}".strip())


def fields_of(record: Json) -> Json:
    """An entity's or a golden record's own fields, the naming one first."""
    from gleanery.core.entities.types import RESERVED

    return {name: value for name, value in record.items() if name not in RESERVED}


def name_of(record: Json) -> str:
    return shortened(next(iter(fields_of(record).values())), 60)


def glance(record: Json) -> str:
    """The short values after the name, to tell namesakes apart."""
    values = [v for v in list(fields_of(record).values())[1:] if v and not isinstance(v, list)]
    texts = [text for text in map(str, values) if len(text) <= 60]
    dates = [text for text in texts if re.match(r"\d{4}-\d\d-", text)]
    shown = dict.fromkeys(text for text in texts if text not in dates or text == dates[0])
    off = [status.upper() for status in (CANCELLED, POSTPONED) if status in shown]
    return shortened("; ".join([*off, *[text for text in shown if text not in STATUSES][:2]]), 60)


def as_text(value: object) -> str:
    if value is None:
        return ""
    return clean(", ".join(map(str, value)) if isinstance(value, list) else str(value))


def shortened(value: object, width: int) -> str:
    return truncate(as_text(value), width)
