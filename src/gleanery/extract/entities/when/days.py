"""Single days in a text, with as much of each as is written."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import date
from typing import NamedTuple

from gleanery.core.values.context import DateOrder
from gleanery.core.values.dates import full_year
from gleanery.extract.entities.when.words import Shape


class Day(NamedTuple):
    year: int | None
    month: int | None
    day: int | None

    @property
    def exists(self) -> bool:
        try:
            date(
                self.year or 2000,
                1 if self.month is None else self.month,
                1 if self.day is None else self.day,
            )
        except ValueError:
            return False
        return True

    @property
    def swapped(self) -> "Day":
        return Day(self.year, self.day, self.month)


@dataclass(slots=True)
class Mention:
    """A day, a month, or a range of them, at its place in the text."""

    start: int
    end: int
    first: Day
    last: Day | None = None
    weekday: int | None = None
    is_end: bool = False
    """Whether it is a last day, as in "until 3 May"."""
    is_weak: bool = False
    """Whether it may be no date at all, as with `1/2`."""
    numerals: str = ""
    """The separator, if day and month are numerals whose order is open."""
    is_ambiguous: bool = False
    is_bare: bool = False
    """Whether it is only a number, in a calendar."""


_DAY = r"(?P<day>[0-3]?\d)(?!\d)"
_NO_DIGIT = r"(?<![\d$£€#])(?<!\d[.,:])"
_MONTH = r"(?<!M)(?P<month>M++)"
_YEAR = r"(?P<year>(?:19|20)\d\d)(?!\d)"
_YEAR_FIRST = re.compile(
    rf"(?<![\d.]){_YEAR}(?:[-/]|\. ?| ?[年년] ?)(\d\d?)"
    r"(?:[-/]|\. ?| ?[月월] ?)(\d\d?)(?!\d)[日일t]?"
)
_YEAR_LAST = re.compile(
    r"(?<![\d$£€])(?<!\d[.,:])(\d\d?)(?:([-/.])(\d\d?)\2((?:19|20)?\d\d)(?![\d:]|\.\d)"
    r"| ?([/.|·]) ?(\d\d?) ?\5[ \n]?((?:19|20)\d\d)(?!\d))"
)
_EASTERN = re.compile(r"(?<!\d)(\d\d?) ?[月월] ?(\d\d?) ?[日일]")
_YEARLESS = re.compile(
    rf"{_NO_DIGIT}(?<!\d/)(\d\d?)(?:(\.) ?(\d\d?)\.(?!\d)"
    r"|([./])(\d\d?)(?![\d%€a-z]|[.,/]\d| ?[€$£]))"
)
_DAY_MONTH = re.compile(rf"{_NO_DIGIT}{_DAY}[ .]{{0,4}}(?:(?:of|de|d[’']|[-/]) ?)?{_MONTH}")
_MONTH_DAY = re.compile(rf"{_MONTH}(?:[ .]{{0,3}}(?:the )?|[-/]){_DAY}(?![.,:]\d\d?\b|[%€a-z+])")
_STACKED = re.compile(
    rf"(?:^|(?<=[\nW])|(?<=W[ .,])|(?<=W[.,] )|(?<=[-–] )|(?<=[-–]))"
    rf"(?:{_DAY}[ .]{{0,3}}\n(?:W++\.?\n)?{_MONTH}"
    r"|(?P<month2>M++)\.?\n(?:W++\.?\n)?(?P<day2>[0-3]?\d)(?!\.\d)(?= {0,3}(?:[\n,.W–-]|$)))"
)
_MONTH_YEAR = re.compile(rf"{_MONTH}[ .,/]{{0,3}}(?:de |\n(?=\d{{4}}$))?{_YEAR}", re.M)
_YEAR_AFTER = re.compile(
    rf"[ .,/]{{0,5}}(?:del? |-(?=\d))?{_YEAR}(?: ?r\.)?"
    r"|[ .,]{0,4}\n(?P<alone>20\d\d)(?= ?(?:[\nT–-]|$))"
    r"|(?:\.? ?['’]|-(?<=M-)|\.? (?<!\d )(?=[23]\d ?(?:[\n|,T–-]|$)))(?P<short>\d\d)(?![\d.:])"
)
_DAY_AFTER = re.compile(r"\.? ([0-3]?\d)(?![\d:]|\.\d)(?! {0,3}\.? ?(?:de )?M)")


def dated_numerals(shape: Shape) -> list[Mention]:
    """Numerals with a year. They are read before times, which look like their parts."""

    def year_last(found: re.Match[str]) -> Mention | None:
        first, mark, second, year = found[1], *filter(None, found.groups()[1:])
        if mark != "/" and len(first + second + year) < 5:
            return None  # `1.2.10` is a version
        day = Day(full_year(year), int(second), int(first))
        return _either_way(Mention(*found.span(), day, numerals=mark))

    def year_first(found: re.Match[str]) -> Mention:
        return Mention(*found.span(), Day(int(found[1]), int(found[2]), int(found[3])))

    return [*_take(shape, _YEAR_FIRST, year_first), *_take(shape, _YEAR_LAST, year_last)]


def other_days(shape: Shape, order: DateOrder) -> list[Mention]:
    def worded(found: re.Match[str]) -> Mention:
        suffix = "" if found["month"] else "2"
        month, day = shape.month(found.span("month" + suffix)), int(found["day" + suffix])
        year, end = year_after(shape, found.end())
        return Mention(found.start(), end, Day(year, month, day))

    def day_first(found: re.Match[str]) -> Mention | None:
        if after := _DAY_AFTER.match(shape.text, found.end()):  # "Hall 2 May 6"
            opens = re.search(r"[\nW][ .,]*$", shape.before(found.start(), 4))
            has_year = year_after(shape, after.end())[0]
            if has_year or (order == "mdy" and not opens):
                return None
        return worded(found)

    def yearless(found: re.Match[str]) -> Mention | None:
        first, mark, second = filter(None, found.groups())
        day = Day(None, int(second), int(first))
        return _either_way(Mention(*found.span(), day, numerals=mark, is_weak=not found[2]))

    def month_only(found: re.Match[str]) -> Mention:
        day = Day(int(found["year"]), shape.month(found.span("month")), None)
        return Mention(*found.span(), day)

    return [
        *_take(shape, _EASTERN, lambda f: Mention(*f.span(), Day(None, int(f[1]), int(f[2])))),
        *_take(shape, _DAY_MONTH, day_first),
        *_take(shape, _MONTH_DAY, worded),
        *_take(shape, _STACKED, worded),
        *_take(shape, _YEARLESS, yearless),
        *_take(shape, _MONTH_YEAR, month_only),
    ]


def year_after(shape: Shape, at: int) -> tuple[int | None, int]:
    """The year that follows, if one does, and where the date then ends."""
    found = _YEAR_AFTER.match(shape.text, at)
    if found is None:
        return None, at
    return full_year(found["year"] or found["alone"] or found["short"]), found.end()


def _either_way(mention: Mention) -> Mention:
    if not mention.first.exists:
        mention.first = mention.first.swapped
        mention.numerals += "mdy"
    elif not mention.first.swapped.exists:
        mention.numerals += "dmy"
    return mention


def _take(
    shape: Shape, pattern: re.Pattern[str], read: Callable[[re.Match[str]], Mention | None]
) -> Iterator[Mention]:
    taken: list[Mention] = []
    at = 0
    while found := pattern.search(shape.text, at):
        mention, at = read(found), found.end()
        if mention and mention.first.exists:
            taken.append(mention)
            at = mention.end
    shape.mask([(mention.start, mention.end) for mention in taken], "D")
    return iter(taken)
