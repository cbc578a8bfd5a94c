"""Gives a year to each date that lacks one."""

import re
from bisect import bisect_right
from collections import defaultdict
from datetime import date
from itertools import pairwise
from statistics import median_low

from gleanery.extract.entities.anchors import Anchor
from gleanery.extract.entities.cues import is_stock
from gleanery.extract.entities.page import Page
from gleanery.extract.entities.when.days import Day, Mention
from gleanery.html.tree import HEADINGS

_YEAR = re.compile(r"(?<![\d/.–-])(20\d\d)(?!\d| ?[/–-] ?\d)")
_IN_ADDRESS = re.compile(r"[/=_-](20\d\d)(?=$|[/&_.]|-[01]\d\b)")
_PAST_COSTS = 2.5  # a programme looks further ahead than back


def settle_years(page: Page, anchors: list[Anchor]) -> None:
    lacking = [anchor for anchor in anchors if anchor.mention.first.year is None]
    stated = _Stated(page) if lacking else None
    runs: defaultdict[object, list[Anchor]] = defaultdict(list)
    for anchor in lacking:
        assert stated is not None
        if year := stated.year_of(anchor.mention):
            _give(anchor.mention, year)
        else:
            runs[anchor.style if not anchor.is_prose else anchor].append(anchor)
    for run in runs.values():
        assert stated is not None
        _settle_run(run, stated)
    for anchor in anchors:
        mention = anchor.mention
        if mention.last and mention.last.year is None:
            _give(mention, mention.first.year or page.today.year)
        if not _agrees(mention, mention.first.year or 0):
            anchor.flags.append("The weekday that the page gives is not that of the date.")
        if mention.is_ambiguous:
            anchor.flags.append("The day and the month could be the other way round.")


class _Stated:
    """The years that the page gives in its headings, its address and its other dates."""

    def __init__(self, page: Page) -> None:
        self._days: dict[tuple[int | None, int | None], int] = {}
        self._headings: list[tuple[int, int, int | None]] = []
        dated = []
        for mention in page.when.mentions:
            year, month, day = mention.first
            line = page.lines.line_at(mention.start)
            if year is None or page.is_furniture(line.block):
                continue
            if day is None and line.end - line.start < 60 and not line.block.link:
                if not page.lines.holder_at(mention.start).link:
                    self._headings.append((mention.start, year, month))
            elif day and abs(year - page.today.year) < 25:
                self._days.setdefault((month, day), year)
                dated.append(_date(mention.first, year))
        for line in page.lines.all:
            text = page.text[line.start : line.end]
            if line.block.tag in HEADINGS and len(text) < 80 and (year_found := _YEAR.search(text)):
                if is_stock(text) or line.block is page.heading:
                    self._headings.append((line.start - 1, int(year_found[1]), None))
        self._headings.sort(key=lambda heading: heading[0])
        self._starts = [heading[0] for heading in self._headings]
        named = _IN_ADDRESS.search(page.document.url)
        self.around = page.today
        if len(dated) > 1 and (page.today - max(dated)).days > 300 and not named:
            self.around = median_low(dated)  # the page has not been touched since
        elif named and int(named[1]) != page.today.year:
            self.around = date(int(named[1]), 4, 15)

    def year_of(self, mention: Mention) -> int | None:
        years = []
        if at := bisect_right(self._starts, mention.start):
            _, year, month = self._headings[at - 1]
            if month == mention.first.month or (not month and abs(year - self.around.year) < 25):
                years.append(year)
        same_day = self._days.get(mention.first[1:])
        years += [same_day] if same_day and abs(same_day - self.around.year) < 2 else []
        return next((year for year in years if _agrees(mention, year)), None)


def _settle_run(run: list[Anchor], stated: _Stated) -> None:
    """Like dates are in order, so that a January after a December is in the next year."""
    mentions = [anchor.mention for anchor in run]
    turns, turn = [0], 0
    for before, mention in pairwise(mentions):
        step = (mention.first.month or 0) - (before.first.month or 0)
        turn += (step < -5) - (step > 8)
        turns.append(turn)
    around = stated.around

    def cost(mention: Mention, year: int) -> float:
        start = _date(mention.first, year)
        end = _date(mention.last, year + _wraps(mention)) if mention.last else start
        days = max((start - around).days, _PAST_COSTS * (around - end).days, 0)
        return days + 1500 * (not _agrees(mention, year))

    years = range(around.year - 4, around.year + 3)
    best = min(
        years, key=lambda y: sum(cost(m, y + t) for m, t in zip(mentions, turns, strict=True))
    )
    is_ordered = abs(turn) < 2 and not any(mention.last or mention.is_end for mention in mentions)
    for anchor, mention, turn in zip(run, mentions, turns, strict=True):
        year = best + turn
        if not is_ordered or not _agrees(mention, year):
            near = range(around.year - 1, around.year + 2) if run[1:] else years
            year = min(near, key=lambda year: cost(mention, year))
        _give(mention, year)
        if mention.weekday is None or not _agrees(mention, year):
            anchor.is_year_assumed = True
            anchor.flags.append(f"The page gives no year, so {year} was assumed.")


def _give(mention: Mention, year: int) -> None:
    mention.first = mention.first._replace(year=year)
    if mention.last and mention.last.year is None:
        mention.last = mention.last._replace(year=year + _wraps(mention))


def _wraps(mention: Mention) -> bool:
    last = mention.last
    return last is not None and _date(last, 2000) < _date(mention.first, 2000)


def _agrees(mention: Mention, year: int) -> bool:
    day = mention.first._replace(year=year)
    return day.exists and mention.weekday in (None, _date(day, year).weekday())


def _date(day: Day, year: int) -> date:
    is_real = day._replace(year=year).exists
    return date(year, day.month or 1, (day.day or 1) if is_real else 28)
