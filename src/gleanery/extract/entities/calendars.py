"""Days that a calendar or a timetable gives only by their place."""

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from dataclasses import replace

from gleanery.extract.entities.cues import name_words, words
from gleanery.extract.entities.page import Page
from gleanery.extract.entities.when.days import Day, Mention

_BARE_DAY = re.compile(
    r"^(?:(?<!W\n)(?P<before>W+)[ .,\n]{1,3}(?P<named>[0-3]?\d)(?![\d:/]|\.\d)"
    r"[ .]{0,3}(?=$|[ T:|–-])"
    r"|(?P<day>[0-3]?\d)[ .]{0,3}(?:[ \n](?P<after>W+)\.?(?=$| )|$))",
    re.M,
)
_BARE_MONTH = re.compile(r"^M+$", re.M)
_DAY_WORDS = words("day date daynum daynumber tag datum jour dia dag")
_MAX_HEADING = 60


def calendar_days(page: Page, mentions: list[Mention]) -> list[Mention]:
    """Bare days, such as "Fri 7", in the month of the heading above them."""
    shape, lines = page.when.shape, page.lines
    months = _month_headings(page, mentions)
    if not months:
        return []
    starts, taken = [m.start for m in mentions], [m.end for m in mentions]
    heads = [at for at, _ in months]
    runs: defaultdict[tuple[int, int, bool], list[Mention]] = defaultdict(list)
    for found in _BARE_DAY.finditer(shape.text):
        head = bisect_right(heads, found.start()) - 1
        if head < 0 or bisect_right(taken, found.start()) < bisect_left(starts, found.end()):
            continue
        number = "named" if found["named"] else "day"
        side = "before" if found["before"] else "after"
        weekday = shape.weekday(found.span(side)) if found[side] else None
        holder = lines.holder_at(found.start(number))
        near = [holder, *list(holder.ancestors())[:2]]
        is_placed = any(e.tag == "td" or _DAY_WORDS.intersection(name_words(e)) for e in near)
        if weekday is not None or is_placed:
            day = months[head][1]._replace(day=int(found[number]))
            path = near[0].parent.path if near[0].tag == "a" and near[0].parent else holder.path
            cell = next((e.path for e in near if e.tag == "td"), path)
            is_grid = weekday is None and any(e.tag == "td" for e in near)
            runs[head, cell, is_grid].append(
                Mention(*found.span(), day, weekday=weekday, is_bare=True)
            )
    return [m for (_, _, is_grid), run in runs.items() for m in _in_their_months(run, is_grid)]


def _month_headings(page: Page, mentions: list[Mention]) -> list[tuple[int, Day]]:
    shape = page.when.shape
    heads = [
        (mention.start, mention.first)
        for mention in mentions
        if mention.first.day is None and not mention.last
        if (line := page.lines.line_at(mention.start)).end - line.start < _MAX_HEADING
    ]
    # A grid's heading stands between links to the months before and after.
    heads = [head for head in heads if not _is_a_pager(page, head[0])] or heads
    for found in _BARE_MONTH.finditer(shape.text):
        if not page.lines.holder_at(found.start()).link:
            heads.append((found.start(), Day(None, shape.month(found.span()), None)))
    return sorted(heads, key=lambda head: head[0])


def _is_a_pager(page: Page, at: int) -> bool:
    return page.lines.holder_at(at).link is not None


def _in_their_months(run: list[Mention], is_grid: bool) -> list[Mention]:
    """A grid opens with the last days of the month before, and ends with the first of the next."""
    days = [mention.first.day or 0 for mention in run]
    falls = [n for n in range(1, len(days)) if days[n] < days[n - 1]]
    if len(falls) > 2 or (is_grid and len(run) < 3):
        return [m for m in run if m.weekday is not None and m.first.exists]
    shift = -(len(run) >= 28 and bool(falls) and falls[0] < 7)
    for n, mention in enumerate(run):
        shift += n in falls
        year, month = divmod((mention.first.month or 1) - 1 + shift, 12)
        known = mention.first.year
        mention.first = Day(known and known + year, month + 1, mention.first.day)
    return [mention for mention in run if mention.first.exists]


def timetable_days(page: Page, mentions: list[Mention]) -> list[Mention]:
    """The mentions, with the days that head a table's columns moved into the cells below."""
    rows = defaultdict(list)
    for mention in mentions:
        holder = page.lines.holder_at(mention.start)
        cell = next((e for e in (holder, *holder.ancestors()) if e.tag in ("td", "th")), None)
        if cell and cell.parent and cell.length < mention.end - mention.start + 8:
            rows[cell.parent].append((cell.nth, mention))
    moved: list[Mention] = []
    heads: set[int] = set()
    for row, days in rows.items():
        table = next((e for e in row.ancestors() if e.tag == "table"), None)
        if table is None or len({mention.first for _, mention in days}) < 3:
            continue
        by_column = dict(days)
        for below in page.tree.elements[row.end + 1 : table.end + 1]:
            if below in rows:
                break
            if below.tag == "td" and below.depth == row.depth + 1 and below.nth in by_column:
                start, end = page.lines.span(below)
                if page.clocks_in(start, end):
                    moved.append(replace(by_column[below.nth], start=start + 1, end=start + 1))
                    heads.update(id(mention) for _, mention in days)
    return sorted([*(m for m in mentions if id(m) not in heads), *moved], key=lambda m: m.start)
