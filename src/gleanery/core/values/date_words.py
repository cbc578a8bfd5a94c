"""Names of months and weekdays, and phrases like "3 hours ago", from Unicode's CLDR."""

import re
from collections.abc import Iterator
from datetime import timedelta
from functools import cache
from typing import Literal, NamedTuple

from babel import Locale
from babel.dates import format_timedelta

from gleanery.core.word_lists import load_toml, words_in

LANGUAGES = """en de fr es it pt nl pl ru uk cs sv da nb fi tr ro hu el id sk hr sl bg ca et lv lt
    ja zh zh_Hant ko ar he hi vi""".split()
Unit = Literal["second", "minute", "hour", "day", "week", "month", "year"]
UNIT_SECONDS: dict[Unit, int] = {
    "second": 1, "minute": 60, "hour": 3600, "day": 86_400, "week": 604_800,
    "month": 2_592_000, "year": 31_536_000,
}  # fmt: skip
_WORDS = load_toml(__package__, "date_words.toml")
FILLERS = words_in(_WORDS["fillers"])
NAMED_DAYS = {
    word: days_ahead
    for name, days_ahead in (("yesterday", -1), ("today", 0), ("tomorrow", 1))
    for word in sorted(words_in(_WORDS[name]))
}
_SPARE_MONTHS = {"sept": 9, "jän": 1, "jänner": 1, "mrz": 3, "setiembre": 9}


class Vocabulary(NamedTuple):
    months: dict[str, int]
    weekdays: frozenset[str]


def vocabularies(language: str) -> Iterator[Vocabulary]:
    """The page's language first, since `listopad` is a different month in Czech and Croatian."""
    return map(_vocabulary, _in_order(language))


def relative_unit(phrase: str, language: str) -> tuple[Unit, int] | None:
    """The unit and direction of a phrase whose number is written `#`."""
    key = _phrase_key(phrase)
    return next(filter(None, (_phrases(name).get(key) for name in _in_order(language))), None)


def _in_order(language: str) -> list[str]:
    return [language, *LANGUAGES] if language in LANGUAGES else LANGUAGES


@cache
def _vocabulary(language: str) -> Vocabulary:
    locale = Locale.parse(language)
    forms = [(use, width) for use in ("format", "stand-alone") for width in ("wide", "abbreviated")]
    months = {
        name.lower().rstrip(".").split()[-1]: number
        for use, width in forms
        for number, name in locale.months[use][width].items()
    }
    if language == "en":
        months |= _SPARE_MONTHS
    else:  # sites clip month names to three letters, whatever CLDR prescribes
        clipped = {name[:3]: number for name, number in months.items()}
        clashes = {name[:3] for name, number in months.items() if clipped[name[:3]] != number}
        months = {name: n for name, n in clipped.items() if name not in clashes} | months
    weekdays = frozenset(
        word
        for use, width in forms
        for name in locale.days[use][width].values()
        for word in re.findall(r"\w+", name.lower())
    )
    return Vocabulary(months, weekdays)


@cache
def _phrases(language: str) -> dict[str, tuple[Unit, int]]:
    locale = Locale.parse(language)
    phrases: dict[str, tuple[Unit, int]] = {}
    for width in ("long", "short", "narrow"):
        for unit, seconds in UNIT_SECONDS.items():
            for count in (-1, -2, -5, -20, 1, 2, 5):  # enough for every plural form
                text = format_timedelta(
                    timedelta(seconds=count * seconds),
                    granularity=unit,
                    threshold=float("inf"),
                    add_direction=True,
                    format=width,
                    locale=locale,
                )
                if re.search(r"\d", text) and text[0] not in "+-−":
                    key = _phrase_key(re.sub(r"\d+", "#", text))
                    phrases.setdefault(key, (unit, 1 if count > 0 else -1))
    if language == "en":
        phrases |= {"#minsago": ("minute", -1), "#hrsago": ("hour", -1), "#yrsago": ("year", -1)}
        phrases |= {"#secsago": ("second", -1), "#wksago": ("week", -1)}
    return phrases


def _phrase_key(phrase: str) -> str:
    return re.sub(r"[\s.]", "", phrase.lower())
