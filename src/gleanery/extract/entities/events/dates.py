"""The dates that a page displays for its events, each with a year.

Besides written dates, there are those in attributes, and days that a calendar or a timetable gives
only by their position.
"""

import re
from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Container, Iterator
from dataclasses import dataclass, field, replace
from datetime import date
from itertools import islice, pairwise
from statistics import median_low

from gleanery.core.entities.status import in_any_language
from gleanery.core.values.dates.calendars import Day
from gleanery.core.values.dates.text import Mention
from gleanery.extract.entities.page import TextLine, TextPage
from gleanery.extract.entities.vocabulary import (
    class_words,
    has_class,
    is_generic,
    normalize,
    word_pattern,
    word_set,
)
from gleanery.html.tree import HEADINGS, Element

_OTHER_DATE_LABEL = re.compile(word_pattern("other_date_labels").pattern + r"(?: \w+){0,2}$")
_OPENING_LABEL = re.compile(
    r"(?:opening|reception|private view|preview|vernissage|eroffnung|finissage|inaugura\w+)"
    r"(?: \w+){0,2}$"
)
_POSTED_CLASSES = word_set("posted_classes")
_CODE_TAGS = ("pre", "code", "samp", "kbd")
_DATE_CLASSES = word_set("date_classes")
_END_CLASSES = word_set("end_classes")
_NOT_AN_END = ("start", "flex", "items", "justify", "text")  # as in `start-end` and `text-end`
_ISO_DAY = re.compile(r"((?:19|20)\d\d)-?([01]\d)-?([0-3]\d)(?:[T ]\d\d:\d\d|$)")
_DATE_ATTRIBUTES = ("datetime", "data-date", "data-day", "data-start", "data-start-date")
_SET_OFF = re.compile(r"(?:^|[^\w\s]|\d|\b(?:on|am|vom|ab|le|du|el|del|dal|il|op|from))\s*$", re.I)
_MAX_ANCHORS = 3_000
_BARE_DAY = re.compile(
    r"^(?:(?<!W\n)(?P<before>W+)[ .,\n]{1,3}(?P<named>[0-3]?\d)(?![\d:/]|\.\d)"
    r"[ .]{0,3}(?=$|[ T:|–-])"
    r"|(?P<day>[0-3]?\d)[ .]{0,3}(?:[ \n](?P<after>W+)\.?(?=$| )|$))",
    re.M,
)
_BARE_MONTH = re.compile(r"^M+$", re.M)
_DAY_CLASSES = word_set("day_classes")
_MAX_HEADING = 60
_YEAR = re.compile(r"(?<![\d/.–-])(20\d\d)(?!\d| ?[/–-] ?\d)")
_YEAR_IN_URL = re.compile(r"[/=_-](20\d\d)(?=$|[/&_.]|-[01]\d\b)")
_PAST_WEIGHT = 2.5  # a programme looks further ahead than back
_WRONG_WEEKDAY_COST = 1500  # in days of distance


@dataclass(eq=False)
class DateAnchor:
    """A date that may be an event's. The search for the event's title starts from it."""

    mention: Mention
    holder: Element
    style: tuple[int, tuple[str, ...]]
    """Equal for the dates of similar records."""
    is_prose: bool = False
    is_opening: bool = False
    """Whether it is the day of an exhibition's opening, which counts less than its run."""
    is_year_assumed: bool = False
    timestamp: str = ""
    """The value of its `datetime` attribute, or the like."""
    flags: list[str] = field(default_factory=list)

    @property
    def start(self) -> int:
        return self.mention.start

    @property
    def end(self) -> int:
        return self.mention.end


def find_anchors(page: TextPage) -> list[DateAnchor]:
    """The dates in the page's order, without those of publication, of sale and the like."""
    if not page.text:
        return []
    written = [replace(m) for m in page.dates.mentions[: 2 * _MAX_ANCHORS]]
    timestamps = _apply_date_attributes(page, written)
    written = _apply_timetable_heads(page, sorted(written, key=lambda mention: mention.start))
    mentions = sorted([*written, *_find_calendar_days(page, written)], key=lambda m: m.start)
    anchors = [a for mention in mentions if (a := _make_anchor(page, mention))]
    for anchor in anchors:
        anchor.timestamp = timestamps.get(anchor.start, "")
    styles = Counter(a.style for a in anchors if not a.is_prose)
    sure = [a for a in anchors if not a.mention.is_weak or _is_a_date(page, a, styles[a.style])]
    return list(islice(_join_ends(page, sure), _MAX_ANCHORS))


def _apply_date_attributes(page: TextPage, mentions: list[Mention]) -> dict[int, str]:
    """Complete the mentions from attributes such as `datetime`, and add those that they lack.

    Returns the attributes' values by the start of their mention.
    """
    timestamps: dict[int, str] = {}
    ends = [mention.end for mention in mentions]
    taken = -1
    for element, day, timestamp in _dated_elements(page):
        start, end = page.lines.span(element)
        start += page.text[start : start + 1].isspace()
        if start >= end:
            continue
        at = bisect_left(ends, start + 1)
        if at < len(ends) and (mention := mentions[at]).start < end:
            swapped = mention.first.swapped
            if mention.numerals and not mention.last and swapped.month_and_day == day.month_and_day:
                mention.first = swapped
            if mention.first.month_and_day == day.month_and_day:
                mention.first = mention.first._replace(year=mention.first.year or day.year)
                mention.is_weak = mention.is_ambiguous = False
                timestamps.setdefault(mention.start, timestamp)
        elif start != taken and not _is_an_end(element):
            end = min(end, page.lines.line_at(start).end)
            is_brief = end - start <= (30 if element.tag == "time" else 6)
            is_close = at > 0 and start - ends[at - 1] < 12
            is_repeat = is_close and mentions[at - 1].first.month_and_day == day.month_and_day
            if not is_repeat and "ago" not in page.text[start : start + 30].split():
                mentions.append(Mention(start, end if is_brief else start, day))
                timestamps[start], taken = timestamp, start
    return timestamps


def _dated_elements(page: TextPage) -> Iterator[tuple[Element, Day, str]]:
    for element in page.tree.elements:
        stated = (element.get(name) for name in _DATE_ATTRIBUTES if name in element.attributes)
        found = next(filter(None, map(_ISO_DAY.match, stated)), None)
        if found and (day := Day(*map(int, found.groups()))).exists:
            yield element, day, found.string


def _make_anchor(page: TextPage, mention: Mention) -> DateAnchor | None:
    """None if the place or the label of the date shows that it is not an event's."""
    holder, line = page.lines.around(mention.start, mention.end), page.lines.line_at(mention.start)
    before = page.text[max(line.start, mention.start - 200) : mention.start]
    if page.is_boilerplate(holder) or not _may_be_event_day(page, mention, line, before):
        return None
    near = holder.with_ancestors(2)
    names = {word for element in near if element.length < 150 for word in class_words(element)}
    is_posted = names & _POSTED_CLASSES and not names & {"event", "dtstart"}
    label = normalize(before[-40:]) or _label_above(page, line)
    if is_posted or _OTHER_DATE_LABEL.search(label) or any(e.tag in _CODE_TAGS for e in near):
        return None
    if mention.is_end:  # "postponed until 6 May" names a new day, and not a last one
        postponed = in_any_language("postponed").finditer(before)
        mention.is_end = not any(word.end() >= len(before) - 1 for word in postponed)
    is_prose = _is_in_prose(page, mention, holder, before)
    return DateAnchor(mention, holder, line.style, is_prose, bool(_OPENING_LABEL.search(label)))


def _may_be_event_day(page: TextPage, mention: Mention, line: TextLine, before: str) -> bool:
    year, _, day = mention.first
    if day is None and not (mention.last or mention.is_end):
        return False  # only a month
    if year and year < page.today.year - 10 and re.search(r"[*†] ?$", before):
        return False  # a birth or a death
    is_bare = year is None and mention.weekday is None
    if is_bare and mention.numerals[:1] == "." and page.language == "en":
        return bool(page.clocks_in(line.start, line.end))  # in English, "24.1." numbers a section
    return True


def _label_above(page: TextPage, line: TextLine) -> str:
    above = page.lines.line_at(line.start - 1)
    if not line.start or len(above.text) >= 20 or above.block.tag in HEADINGS[:3]:
        return ""
    is_label = above.text.endswith(":") or above.block.tag in ("dt", "th")
    return normalize(above.text) if is_label else ""


def _is_in_prose(page: TextPage, mention: Mention, holder: Element, before: str) -> bool:
    """Whether the date is part of a sentence. `before` is the text before it on its line."""
    lines = page.lines
    after = page.text[mention.end : min(lines.line_at(mention.end).end, mention.end + 200)]
    if len(after) > 70 and re.match(r",? [a-zà-ÿ]+ [a-zà-ÿ]", after):
        return True
    if len(lines.text_of(holder)) < mention.end - mention.start + 25 and not holder.emphasis:
        return False  # it has an element to itself
    if len(before) > 90 and not re.search(r"[|·•–—-] ?$", before):
        return True
    is_heading = lines.line_at(mention.start).block.tag in HEADINGS
    if not _SET_OFF.search(before) and (len(before) > 40 or is_heading or len(after) > 60):
        return True
    is_running = len(before) > 25 and sum(word.islower() for word in before.split()[-6:]) >= 3
    return is_running and before.rstrip()[-1:].isalpha() and "." in after


def _is_a_date(page: TextPage, anchor: DateAnchor, alike: int) -> bool:
    """Whether numerals such as 5/6 stand where a date would."""
    line = page.lines.line_at(anchor.start)
    if anchor.is_prose:
        return False
    if page.clocks_in(anchor.end, min(line.end, anchor.end + 6)):
        return True
    if has_class(anchor.holder.with_ancestors(1), _DATE_CLASSES):
        return True
    is_padded = anchor.mention.numerals[:1] == "/" or anchor.end - anchor.start >= 5
    return anchor.start == line.start and alike >= 3 and is_padded


def _join_ends(page: TextPage, anchors: list[DateAnchor]) -> Iterator[DateAnchor]:
    """Join a start to an end that stands in an element or under a label of its own."""
    head: DateAnchor | None = None
    for anchor in anchors:
        mention = anchor.mention
        if head and not (head.mention.last or head.mention.is_end or mention.last):
            between = page.dates.masked.text[head.end : anchor.start]
            is_end = mention.is_end or _is_an_end(anchor.holder)
            if is_end and len(between) < 40 and len(re.findall("[a-z]", between)) < 8:
                head.mention.last, head.mention.end = mention.first, mention.end
                continue
        head = anchor
        yield anchor


def _is_an_end(element: Element) -> bool:
    near = (e for e in element.with_ancestors(1) if e.length < 60)
    return has_class((e for e in near if not has_class([e], _NOT_AN_END)), _END_CLASSES)


def _find_calendar_days(page: TextPage, mentions: list[Mention]) -> list[Mention]:
    """Bare days, such as "Fri 7", in the month of the heading above them."""
    masked, lines = page.dates.masked, page.lines
    months = _month_headings(page, mentions)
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
        if weekday is not None or is_day_box:
            day = months[head][1]._replace(day=int(found[number]))
            mention = Mention(*found.span(), day, weekday=weekday, is_bare=True)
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
        if len(page.lines.line_at(mention.start).text) < _MAX_HEADING
    ]
    # A grid's heading stands between links to the months before and after.
    heads = [head for head in heads if not page.lines.holder_at(head[0]).link] or heads
    for found in _BARE_MONTH.finditer(masked.text):
        if not page.lines.holder_at(found.start()).link:
            heads.append((found.start(), Day(None, masked.month(found.span()), None)))
    return sorted(heads, key=lambda head: head[0])


def _assign_months(run: list[Mention], is_grid: bool) -> list[Mention]:
    """A grid opens with the last days of the month before, and ends with the first of the next."""
    days = [mention.first.day or 0 for mention in run]
    falls = [n for n in range(1, len(days)) if days[n] < days[n - 1]]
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


def _apply_timetable_heads(page: TextPage, mentions: list[Mention]) -> list[Mention]:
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
            if day is None and len(line.text) < _MAX_HEADING and not line.block.link:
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
