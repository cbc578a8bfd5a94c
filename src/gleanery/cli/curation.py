"""The options, and the ways to show entities, that `review`, `pairs` and `golden` share."""

import re
from typing import Annotated, Any

import typer

from gleanery.cli import screen
from gleanery.cli.screen import Json
from gleanery.core.entities.status import CANCELLED, POSTPONED, STATUSES
from gleanery.core.text import truncate

Types = Annotated[
    list[str] | None, typer.Option("--type", metavar="TYPE", help="Only entities of this type.")
]
InJob = Annotated[
    str | None,
    typer.Option(
        "--job", metavar="JOB", help="Only from this crawl or import: an id, a URL or `latest`."
    ),
]
Note = Annotated[
    str | None, typer.Option("--note", metavar="TEXT", help="Your reason, for the audit log.")
]

_CELL_WIDTH = 60
_DETAILS_SHOWN = 2


def report_decision(outcome: Json, as_json: bool, next_step: str = "") -> None:
    if as_json:
        screen.print_json(outcome)
    if outcome["action_id"] is None:
        screen.say("Nothing was changed.")
    else:
        screen.say(f"{outcome['summary']} {next_step}".strip())


def own_fields(record: Json) -> dict[str, Any]:
    """The fields that an entity's or a golden record's type defines. The first is its name."""
    from gleanery.core.entities.types import RESERVED

    return {name: value for name, value in record.items() if name not in RESERVED}


def format_name(record: Json) -> str:
    return shorten(next(iter(own_fields(record).values())))


def format_details(record: Json) -> str:
    """A few short values that tell records of the same name apart, with at most one date."""
    _name, *values = own_fields(record).values()
    texts = [str(value) for value in values if value and not isinstance(value, list)]
    texts = [text for text in dict.fromkeys(texts) if len(text) <= _CELL_WIDTH]
    later_dates = [text for text in texts if re.match(r"\d{4}-\d\d-", text)][1:]
    called_off = [status.upper() for status in (CANCELLED, POSTPONED) if status in texts]
    details = [text for text in texts if text not in later_dates and text not in STATUSES]
    return shorten("; ".join([*called_off, *details[:_DETAILS_SHOWN]]))


def shorten(value: object, width: int = _CELL_WIDTH) -> str:
    return truncate(screen.as_text(value), width)
