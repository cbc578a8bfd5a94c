"""Kinds of value: each makes a page's wording together with what it means."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from datetime import date, timedelta
from random import Random

from babel.dates import format_date
from babel.numbers import format_decimal


@dataclass(frozen=True)
class Value:
    text: str
    meaning: float | date | timedelta | None = None
    currency: str | None = None
    link: str | None = None
    image: str | None = None
    parts: tuple["Value", ...] = ()


Row = dict[str, Value]  # a blank field is absent


@dataclass(frozen=True)
class Kind:
    look: str  # fields with one look can be taken for each other
    make: Callable[[Random, Row], Value]
    drift: Callable[[Random, Value], Value] = lambda rng, value: value


def spin(pattern: str, rng: Random) -> str:
    """Choose one of each `{a|b}`, and a digit for each `#`."""
    chosen = re.sub(r"\{(.*?)\}", lambda match: rng.choice(match[1].split("|")), pattern)
    return re.sub("#", lambda match: rng.choice("123456789"), chosen)


def text(pattern: str, *, changes: float = 0, look: str = "text") -> Kind:
    return Kind(
        look,
        lambda rng, row: Value(spin(pattern, rng)),
        lambda rng, value: Value(spin(pattern, rng)) if rng.random() < changes else value,
    )


def several(pattern: str, most: int) -> Kind:
    def make(rng: Random, row: Row) -> Value:
        words = dict.fromkeys(spin(pattern, rng) for _ in range(rng.randint(1, most)))
        return Value(", ".join(words), parts=tuple(map(Value, words)))

    return Kind("list", make)


def image(pattern: str) -> Kind:
    return Kind("image", lambda rng, row: Value("", image=spin(pattern, rng)))


def number(
    low: float,
    high: float,
    form: str = "{}",
    *,
    digits: int = 0,
    locale: str = "en",
    currency: str | None = None,
    changes: float = 0,
    times: str | None = None,
) -> Kind:
    """`changes` is the share of rows in which it moves; `times` makes it a multiple of a field.

    Negative `digits` round to tens or hundreds, and `form` may be `"one|many"`.
    """

    def worded(amount: float) -> Value:
        amount = round(amount, digits)
        decimals = "." + "0" * digits if digits > 0 else ""
        figures = format_decimal(amount, "#,##0" + decimals, locale)
        return Value(form.split("|")[0 if amount == 1 else -1].format(figures), amount, currency)

    def make(rng: Random, row: Row) -> Value:
        return worded(rng.uniform(low, high) * (row[times].meaning if times else 1))

    def drift(rng: Random, value: Value) -> Value:
        if rng.random() >= changes:
            return value
        if currency or digits > 0:  # prices and measures wander; counts grow
            return worded(min(high, value.meaning * rng.uniform(0.85, 1.12)))
        return worded(value.meaning * rng.uniform(1, 1.4) + rng.randint(1, 3))

    return Kind("money" if currency else "number", make, drift)


def day(form: str, locale: str = "en", *, after: str | None = None, changes: float = 0) -> Kind:
    def later(rng: Random, start: date, most: int) -> Value:
        when = start + timedelta(days=rng.randint(1, most))
        return Value(format_date(when, form, locale), when)

    def make(rng: Random, row: Row) -> Value:
        return later(rng, row[after].meaning, 20) if after else later(rng, date(2025, 2, 1), 240)

    def drift(rng: Random, value: Value) -> Value:
        return later(rng, value.meaning, 30) if rng.random() < changes else value

    return Kind("date", make, drift)


def age(most_hours: int, words: str = "{} hour ago|{} hours ago|{} day ago|{} days ago") -> Kind:
    def worded(hours: int) -> Value:
        forms = words.split("|")
        count, unit, forms = (hours, 1, forms[:2]) if hours < 24 else (hours // 24, 24, forms[2:])
        form = forms[1] if count > 1 else forms[0]
        return Value(form.format(count), timedelta(hours=count * unit))

    return Kind(
        "date",
        lambda rng, row: worded(rng.randint(1, most_hours)),
        lambda rng, value: worded(value.meaning // timedelta(hours=1) + max(5, most_hours // 4)),
    )


# A row's place in the listing, which is filled in once the rows are in order.
RANK = Kind("rank", lambda rng, row: Value(""))
