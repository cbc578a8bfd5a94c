"""What the commands that curate share: showing entities, and asking about pairs of records."""

import re
import sys
from collections.abc import Iterable, Sequence
from typing import Annotated, Any, Literal

from rich.table import Table
from rich.text import Text

from gleanery.cli import screen
from gleanery.cli.screen import Json
from gleanery.cli.session import Session
from gleanery.core.entities.status import CANCELLED, POSTPONED, STATUSES
from gleanery.core.options import Option
from gleanery.core.text import clean, truncate

Types = Annotated[list[str] | None, Option("Only entities of this type.", "TYPE")]
Reply = Literal["yes", "no", "skip", "finish"]

_WORDS: tuple[Reply, ...] = ("yes", "no", "skip", "finish")
_REPLIES: dict[str, Reply] = {word[:n]: word for word in _WORDS for n in (1, None)}
_REPLIES |= {"q": "finish", "quit": "finish"}
_CELL_WIDTH, _PAIR_CELL_WIDTH = 60, 300
_DETAILS_SHOWN = 2


def report_decision(session: Session, outcome: Json, next_step: str = "") -> None:
    session.print_if_json(outcome)
    say_decision(outcome, next_step)


def say_decision(outcome: Json, next_step: str = "") -> None:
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


def show_pair(
    titles: tuple[str, str], fields: Iterable[tuple[str, str, str]], reasons: Sequence[str] = ()
) -> None:
    """Print two records side by side. Each field is its name, the left value and the right."""
    shown = Table(box=None, pad_edge=False, header_style="bold")
    shown.add_column(style="dim", overflow="fold")
    for title in titles:
        shown.add_column(Text(clean(title)), overflow="fold")
    for name, left, right in fields:
        a, b = clean(left), clean(right)
        if a or b:
            style = "" if a == b else "yellow"
            cells = (Text(truncate(text, _PAIR_CELL_WIDTH), style) for text in (a, b))
            shown.add_row(Text(clean(name)), *cells)
    screen.messages().print("", shown, sep="\n")
    if reasons:
        screen.say(clean("; ".join(reasons)), lead="Evidence: ")


def read_reply(number: int, most: int) -> Reply:
    """Ask until the reply is understood. Ctrl-C and the end of input mean finish."""
    prompt = f"Question {number} of up to {most}. The same? [y]es [n]o [s]kip [f]inish: "
    while True:
        print(prompt, end="", file=sys.stderr, flush=True)
        try:
            line = sys.stdin.readline()
        except KeyboardInterrupt:
            line = ""
        if not line or not sys.stdin.isatty():
            print(file=sys.stderr)
        if not line:
            return "finish"
        if reply := _REPLIES.get(line.strip().lower()):
            return reply
