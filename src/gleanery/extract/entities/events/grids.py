"""The days that a calendar, a timetable or a row of tabs gives only by their position."""

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Container, Iterator
from dataclasses import replace
from itertools import islice

from gleanery.core.values.dates.calendars import Day
from gleanery.core.values.dates.text import Mention
from gleanery.core.values.dates.words import MaskedText
from gleanery.extract.entities.page import TextPage
from gleanery.extract.entities.vocabulary import (
    has_class,
    word_set,
)
from gleanery.html.tree import HEADINGS, Element

_BARE_DAY = re.compile(
    r"^(?:(?<!W\n)(?P<before>W+)[ .,\n]{1,3}(?P<named>[0-3]?\d)(?![\d:/]|\.\d|\n\d\d?\n)"
    r"[ .]{0,3}(?=$|[ T:|–-])"
    r"|(?P<day>[0-3]?\d)[ .]{0,3}(?:[ \n](?:[(\[/|·][ \n]?)?(?P<after>W+)\.?(?=$|[ )\]])|$))",
    re.M,
)
_NAMED_DAY = re.compile(r"\n(W+)[ .,\n]{1,3}([0-3]?\d)[ .]{0,3}(?=\n)")
_MONTH = re.compile(r"MM+")
_MONTH_IN_URL = re.compile(r"[/=](20\d\d)[-/]([01]\d)(?:/?$|[/?&]\D)")
_TAB_TARGETS = ("aria-controls", "data-bs-target", "data-target", "href")
_DAY_CLASSES = word_set("day_classes")
MAX_HEADING = 60


def find_calendar_days(page: TextPage, mentions: list[Mention]) -> list[Mention]:
    """Bare days, such as "Fri 7", in the month of the heading above them."""
    masked, lines = page.dates.masked, page.lines
    stated = _month_headings(page, mentions)
    months = stated or _month_of_weekdays(page)
    if not months:
        return []
    starts, taken = [m.start for m in mentions], [m.end for m in mentions]
    heads = [at for at, _ in months]
    runs: defaultdict[tuple[int, int, bool], list[Mention]] = defaultdict(list)
    for found in _BARE_DAY.finditer(masked.text):
        head = bisect_right(heads, found.start()) - 1
        if head < 0 or bisect_right(taken, found.start()) < bisect_left(starts, found.end()):
            continue
        number = "named" if found["named"] else "day"
        side = "before" if found["before"] else "after"
        weekday = masked.weekday(found.span(side)) if found[side] else None
        box, is_day_box = _day_box(lines.holder_at(found.start(number)))
        if weekday is not None or (is_day_box and stated):
            day = months[head][1]._replace(day=int(found[number]))
            mention = Mention(*found.span(), day, weekday=weekday, is_bare=True)
            mention.doubt = "" if stated else "The page gives no month, so the weekday chose it."
            runs[head, box.path, weekday is None and box.tag == "td"].append(mention)
    return [m for (_, _, is_grid), run in runs.items() for m in _assign_months(run, is_grid)]


def _day_box(holder: Element) -> tuple[Element, bool]:
    """The element round a day's number, and whether it is a table cell or has a day's class."""
    near = holder.with_ancestors(2)
    if cell := next((element for element in near if element.tag == "td"), None):
        return cell, True
    box = holder.parent if holder.tag == "a" and holder.parent else holder
    return box, has_class(near, _DAY_CLASSES)


def _month_headings(page: TextPage, mentions: list[Mention]) -> list[tuple[int, Day]]:
    masked = page.dates.masked
    heads = [
        (mention.start, mention.first)
        for mention in mentions
        if mention.first.day is None and not mention.last
        if len(page.lines.line_at(mention.start).text) < MAX_HEADING
    ]
    # A grid's heading stands between links to the months before and after.
    heads = [head for head in heads if not page.lines.holder_at(head[0]).link] or heads
    for found in _MONTH.finditer(masked.text):
        line = page.lines.line_at(found.start())
        is_heading = line.block.tag in HEADINGS and len(line.text) < 30 and len(found[0]) > 3
        is_alone = found.span() == (line.start, line.end)
        if (is_alone or is_heading) and not page.lines.holder_at(found.start()).link:
            heads.append((found.start(), Day(None, masked.month(found.span()), None)))
    return sorted(heads, key=lambda head: head[0]) or _month_of_page(page)


def _month_of_page(page: TextPage) -> list[tuple[int, Day]]:
    """The month that the page's address or title names, as the heading of all of it."""
    if (found := _MONTH_IN_URL.search(page.document.url)) and 0 < int(found[2]) < 13:
        return [(0, Day(int(found[1]), int(found[2]), None))]
    named = MaskedText(f"{page.document.title[:80]} {page.path}", page.language)
    months = {named.month(found.span()) for found in _MONTH.finditer(named.text)}
    return [(0, Day(None, months.pop(), None))] if len(months) == 1 else []


def _month_of_weekdays(page: TextPage) -> list[tuple[int, Day]]:
    """The month near today in which the first of several days such as "Mon 4" has its weekday."""
    masked = page.dates.masked
    named = list(islice(_NAMED_DAY.finditer(masked.text), 3))
    for shift in (0, 1, -1, 2) if len(named) == 3 else ():
        year, month = divmod(12 * page.today.year + page.today.month - 1 + shift, 12)
        day = Day(year, month + 1, int(named[0][2]))
        if day.exists and day.to_date().weekday() == masked.weekday(named[0].span(1)):
            return [(0, day._replace(day=None))]
    return []


def _assign_months(run: list[Mention], is_grid: bool) -> list[Mention]:
    """A grid opens with the last days of the month before, and ends with the first of the next."""
    days = [mention.first.day or 0 for mention in run]
    falls = [n for n in range(1, len(days)) if days[n] < days[n - 1]]
    falls = [n for n in falls if not _share_a_month(run[n - 1], run[n])]
    if len(falls) > 2 or (is_grid and len(run) < 3):
        return [m for m in run if m.weekday is not None and m.first.exists]
    opens_early = len(run) >= 28 and falls and falls[0] < 7
    shift = -1 if opens_early else 0
    for n, mention in enumerate(run):
        shift += n in falls
        year, month = divmod((mention.first.month or 1) - 1 + shift, 12)
        known = mention.first.year
        mention.first = Day(known and known + year, month + 1, mention.first.day)
    return [mention for mention in run if mention.first.exists]


def _share_a_month(first: Mention, second: Mention) -> bool:
    """Whether the weekdays show it. They cannot in February, which March repeats."""
    if first.weekday is None or second.weekday is None or first.first.month == 2:
        return False
    return (
        (first.first.day or 0) - (second.first.day or 0) - first.weekday + second.weekday
    ) % 7 == 0


def apply_timetable_heads(page: TextPage, mentions: list[Mention]) -> list[Mention]:
    """The mentions, with the days that head a table's columns moved into the cells below."""
    rows = defaultdict(list)
    for mention in mentions:
        holder = page.lines.holder_at(mention.start)
        cell = next((e for e in holder.with_ancestors() if e.tag in ("td", "th")), None)
        if cell and cell.parent and cell.length < mention.end - mention.start + 8:
            rows[cell.parent].append((cell.nth, mention))
    moved: list[Mention] = []
    heads: set[int] = set()
    for row, days in rows.items():
        if len({mention.first for _, mention in days}) < 3:
            continue
        by_column = dict(days)
        for cell in _cells_below(page, row, rows):
            start, end = page.lines.span(cell)
            if cell.nth in by_column and page.clocks_in(start, end):
                moved.append(replace(by_column[cell.nth], start=start + 1, end=start + 1))
                heads.update(id(mention) for _, mention in days)
    return sorted([*(m for m in mentions if id(m) not in heads), *moved], key=lambda m: m.start)


def _cells_below(page: TextPage, row: Element, stops: Container[Element]) -> Iterator[Element]:
    """The cells of the table's later rows, as far as the next row in `stops`."""
    table = next((e for e in row.ancestors() if e.tag == "table"), row)
    for below in page.tree.elements[row.end + 1 : table.end + 1]:
        if below in stops:
            return
        if below.tag == "td" and below.depth == row.depth + 1:
            yield below


def apply_tabs(page: TextPage, mentions: list[Mention]) -> tuple[list[Mention], dict[int, Element]]:
    """The mentions, with the days that label tabs moved to their panels; and those, by start."""
    tabs = [(m, target) for m in mentions if (target := _tab_target(page, m))]
    if len({mention.first for mention, _ in tabs}) < 2:
        return mentions, {}
    named = {_panel_name(element): element for element in page.tree.elements}
    labels, moved, panels = set(), [], {}
    for mention, target in tabs:
        panel = named.get(target)
        if panel is None or panel.contains(page.lines.holder_at(mention.start)):
            continue
        labels.add(id(mention))
        start, end = page.lines.span(panel)
        start += page.text[start : start + 1].isspace()
        days = {one.first.month_and_day for one in page.mentions_in(start, end)}
        if start < end and start not in panels and mention.first.month_and_day not in days:
            moved.append(replace(mention, start=start, end=start))
            panels[start] = panel
    kept = [mention for mention in mentions if id(mention) not in labels]
    return sorted([*kept, *moved], key=lambda mention: mention.start), panels


def _tab_target(page: TextPage, mention: Mention) -> str:
    """The name of the panel that a click on the date shows."""
    for element in page.lines.holder_at(mention.start).with_ancestors(2):
        if element.length > mention.end - mention.start + 12:
            break
        if name := element.get("data-w-tab"):  # Webflow's
            return name
        for attribute in _TAB_TARGETS:
            target = element.get(attribute)
            if target[1:] and (target[0] == "#" or attribute == "aria-controls"):
                return target.removeprefix("#")
    return ""


def _panel_name(element: Element) -> str:
    return element.get("data-w-tab") or element.get("id")
