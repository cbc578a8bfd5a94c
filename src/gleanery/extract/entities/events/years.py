"""Gives a year to each date that is written without one."""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator
from datetime import date
from itertools import pairwise
from statistics import median_low

from gleanery.core.values.dates.calendars import Day
from gleanery.core.values.dates.text import Mention
from gleanery.extract.entities.events.dates import DateAnchor
from gleanery.extract.entities.events.grids import MAX_HEADING
from gleanery.extract.entities.page import TextPage
from gleanery.extract.entities.vocabulary import (
    is_generic,
)
from gleanery.html.tree import HEADINGS

_YEAR = re.compile(r"(?<![\d/.–-])(20\d\d)(?!\d| ?[/–-] ?\d)")
_YEAR_IN_URL = re.compile(r"[/=_-](20\d\d)(?=$|[/&_.]|-[01]\d\b)")
_PAST_WEIGHT = 2.5  # a programme looks further ahead than back
_WRONG_WEEKDAY_COST = 1500  # in days of distance


def assign_years(page: TextPage, anchors: list[DateAnchor]) -> None:
    """Give a year to each date that lacks one, and flag the dates that are in doubt."""
    if lacking := [anchor for anchor in anchors if anchor.mention.first.year is None]:
        stated = _StatedYears(page)
        runs: defaultdict[object, list[DateAnchor]] = defaultdict(list)
        for anchor in lacking:
            if year := stated.year_of(anchor.mention):
                _set_year(anchor.mention, year)
            else:
                runs[anchor if anchor.is_prose else anchor.style].append(anchor)
        for run in runs.values():
            _assume_years(run, stated.reference_day)
    for anchor in anchors:
        mention = anchor.mention
        if mention.last and mention.last.year is None:
            _set_year(mention, mention.first.year or page.today.year)
        if not _fits_year(mention, mention.first.year or 0):
            anchor.flags.append("The weekday that the page gives is not that of the date.")
        if mention.doubt:
            anchor.flags.append(mention.doubt)
        if mention.is_ambiguous:
            anchor.flags.append("The day and the month could be the other way round.")


class _StatedYears:
    """The years that the page gives in its headings, its URL and its other dates."""

    def __init__(self, page: TextPage) -> None:
        self._days: dict[tuple[int, int], int] = {}
        self._headings = list(_year_headings(page))
        """The offset of each heading with a year, the year, and the month if it names one."""
        dated = []
        for mention in page.dates.mentions:
            year, month, day = mention.first
            line = page.lines.line_at(mention.start)
            if year is None or page.is_boilerplate(line.block):
                continue
            if day is None and len(line.text) < MAX_HEADING and not line.block.link:
                if not page.lines.holder_at(mention.start).link:
                    self._headings.append((mention.start, year, month))
            elif day and abs(year - page.today.year) < 25:
                self._days.setdefault(mention.first.month_and_day, year)
                dated.append(_date_in_year(mention.first, year))
        self._headings.sort(key=lambda heading: (heading[0], heading[2] is None))
        self.reference_day = _reference_day(page, dated)

    def year_of(self, mention: Mention) -> int | None:
        years, near = [], self.reference_day.year
        if at := bisect_right(self._headings, mention.start, key=lambda heading: heading[0]):
            _, year, month = self._headings[at - 1]
            if month == mention.first.month or (not month and abs(year - near) < 25):
                years.append(year)
        same_day = self._days.get(mention.first.month_and_day)
        years += [same_day] if same_day and abs(same_day - near) < 2 else []
        return next((year for year in years if _fits_year(mention, year)), None)


def _year_headings(page: TextPage) -> Iterator[tuple[int, int, int | None]]:
    """Headings such as "Programme 2027"."""
    for line in page.lines.all:
        if line.block.tag in HEADINGS and len(line.text) < 80 and (year := _YEAR.search(line.text)):
            if is_generic(line.text) or line.block is page.heading:
                yield line.start - 1, int(year[1]), None


def _reference_day(page: TextPage, dated: list[date]) -> date:
    """The day that dates without a year are taken to be near. `dated` are those with a year."""
    if in_url := _YEAR_IN_URL.search(page.document.url):
        year = int(in_url[1])
        return page.today if year == page.today.year else date(year, 4, 15)
    is_stale = len(dated) > 1 and (page.today - max(dated)).days > 300
    return median_low(dated) if is_stale else page.today


def _assume_years(run: list[DateAnchor], reference: date) -> None:
    """Choose the years nearest to `reference`, taking dates of one style to be in order."""
    mentions = [anchor.mention for anchor in run]
    turns, turn = [0], 0  # for each date, how many new years have begun since the first
    for before, mention in pairwise(mentions):
        step = (mention.first.month or 0) - (before.first.month or 0)
        if step < -5:  # as from December to January
            turn += 1
        elif step > 8:
            turn -= 1
        turns.append(turn)

    def cost(mention: Mention, year: int) -> float:
        start = _date_in_year(mention.first, year)
        end = _date_in_year(mention.last or mention.first, _last_year(mention, year))
        days = max((start - reference).days, _PAST_WEIGHT * (reference - end).days, 0)
        return days if _fits_year(mention, year) else days + _WRONG_WEEKDAY_COST

    def total_cost(year: int) -> float:
        return sum(cost(one, year + turn) for one, turn in zip(mentions, turns, strict=True))

    years = range(reference.year - 4, reference.year + 3)
    best = min(years, key=total_cost)
    is_ordered = abs(turn) < 2 and not any(mention.last or mention.is_end for mention in mentions)
    for anchor, mention, turn in zip(run, mentions, turns, strict=True):
        year = best + turn
        if not is_ordered or not _fits_year(mention, year):
            near = range(reference.year - 1, reference.year + 2) if len(run) > 1 else years
            year = min(near, key=lambda year: cost(mention, year))
        _set_year(mention, year)
        if mention.weekday is None or not _fits_year(mention, year):
            anchor.is_year_assumed = True
            anchor.flags.append(f"The page gives no year, so {year} was assumed.")


def _set_year(mention: Mention, year: int) -> None:
    mention.first = mention.first._replace(year=year)
    if mention.last and mention.last.year is None:
        mention.last = mention.last._replace(year=_last_year(mention, year))


def _last_year(mention: Mention, year: int) -> int:
    """The year in which a range ends, if it starts in `year`."""
    first, last = mention.first, mention.last or mention.first
    return year + 1 if _date_in_year(last, 2000) < _date_in_year(first, 2000) else year


def _fits_year(mention: Mention, year: int) -> bool:
    """Whether the day exists in that year, and falls on the weekday that the page gives."""
    day = mention.first._replace(year=year)
    return day.exists and mention.weekday in (None, _date_in_year(day, year).weekday())


def _date_in_year(day: Day, year: int) -> date:
    is_real = day._replace(year=year).exists
    return date(year, day.month or 1, (day.day or 1) if is_real else 28)
