"""Finds dates and times in running text, in the languages that CLDR knows."""

import re

from gleanery.core.values.context import DateOrder
from gleanery.reading.entities.when.scanning import scan
from gleanery.reading.entities.when.words import language_of

_ORDERS: tuple[DateOrder, ...] = ("dmy", "mdy")


def days_in(text: str, language: str) -> set[tuple[int | None, int, int]]:
    """The year (if written), month and day of every date that the text may state.

    Numerals that can be read two ways give both readings, and a range gives both its ends. The
    text may be Markdown.
    """
    lines = (" ".join(line.split()) for line in re.sub(r"[*_#\\]", "", text).splitlines())
    text = "\n".join(filter(None, lines))
    language = re.split("[-_]", language.lower())[0]
    return {
        (day.year, day.month, day.day)
        for tongue in {language, language_of(text, language)}
        for order in _ORDERS
        for mention in scan(text, tongue, order, is_settled=True).mentions
        for day in (mention.first, mention.last)
        if day and day.month and day.day
    }
