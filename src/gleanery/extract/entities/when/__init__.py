"""Finds dates and times in running text, in the languages that CLDR knows."""

import re
from typing import NamedTuple

from gleanery.core.values.context import DateOrder
from gleanery.extract.entities.when.scanning import scan
from gleanery.extract.entities.when.words import language_of

_ORDERS: tuple[DateOrder, ...] = ("dmy", "mdy")


class Stated(NamedTuple):
    days: set[tuple[int | None, int | None, int | None]]
    """The year if it is written, the month and the day."""
    clocks: set[tuple[int, int]]


def stated_in(text: str, language: str) -> Stated:
    """Every day and time that a text, which may be Markdown, can be taken to state.

    Numerals that can be read two ways give both readings, and a range gives both its ends.
    """
    lines = (" ".join(line.split()) for line in re.sub(r"[*_#\\]", "", text).splitlines())
    text = "\n".join(filter(None, lines))
    scans = [
        scan(text, tongue, order, is_settled=True)
        for tongue in {language, language_of(text, language)}
        for order in _ORDERS
    ]
    return Stated(
        {day for one in scans for m in one.mentions for day in (m.first, m.last) if day},
        {(t.hour, t.minute) for one in scans for c in one.clocks for t in (c.at, c.until) if t},
    )
