"""Finds the dates in running text, with ranges joined and lists of days spelled out.

The patterns work on a `MaskedText`, in which M is a month, W a weekday, D a day and T a time.
"""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from datetime import time
from typing import NamedTuple

from gleanery.core.text import ascii_digits
from gleanery.core.values.context import Culture, DateOrder
from gleanery.core.values.dates.calendars import (
    Day,
    full_year,
    has_buddhist_years,
    replace_buddhist_years,
)
from gleanery.core.values.dates.clocks import Clock, find_clocks
from gleanery.core.values.dates.time_zones import with_offset
from gleanery.core.values.dates.words import AND, TO, MaskedText, detect_language

_DAY = r"(?P<day>[0-3]?\d)(?!\d)"
_NO_DIGIT = r"(?<![\d$£€#])(?<!\d[.,:])"
_MONTH = r"(?<!M)(?P<month>M++)"
_YEAR = r"(?P<year>(?:19|20)\d\d)(?!\d)"
_YEAR_FIRST = re.compile(  # 2027-05-03
    rf"(?<![\d.]){_YEAR}(?:[-/]|\. ?| ?[年년] ?)(\d\d?)"
    r"(?:[-/]|\. ?| ?[月월] ?)(\d\d?)(?!\d)[日일t]?"
)
_YEAR_LAST = re.compile(  # 3/5/27, 3. 5. 2027
    r"(?<![\d$£€])(?<!\d[.,:])(\d\d?)(?:([-/.])(\d\d?)\2((?:19|20)?\d\d)(?![\d:]|\.\d)"
    r"| ?([/.|·]) ?(\d\d?) ?\5[ \n]?((?:19|20)\d\d)(?!\d))"
)
_MINGUO = re.compile(  # 116年5月3日 and 116/05/03, in the years that Taiwan counts from 1912
    r"(?<![\d.,/-])(1[0-2]\d)(?: ?年 ?|[./-])(\d\d?)(?: ?月 ?|[./-])(\d\d?)(?!\.?\d)日?"
)
_MINGUO_OFFSET = 1911
_EAST_ASIAN = re.compile(r"(?<!\d)(\d\d?) ?[月월] ?(\d\d?) ?[日일]")
_YEARLESS = re.compile(  # 3.5., 3/5
    rf"{_NO_DIGIT}(?<!\d/)(\d\d?)(?:(\.) ?(\d\d?)\.(?!\d)"
    r"|([./]|(?<=\d\d)\|(?=\d\d))(\d\d?)(?![\d%€a-z]|[.,/]\d| ?[€$£]))"
)
_SPLIT = re.compile(  # 3.5. or 3/5/27, with each number and mark in an element of its own
    r"(?<![^\n])(\d\d?)\n([./])\n(\d\d?)(?:\n\2(?:\n((?:20)?\d\d))?)?(?![^\n])"
)
_DAY_MONTH = re.compile(rf"{_NO_DIGIT}{_DAY}[ .]{{0,4}}(?:(?:of|de|d[’']|[-/]|W++\.?) ?)?{_MONTH}")
_MONTH_DAY = re.compile(rf"{_MONTH}(?:[ .]{{0,3}}(?:the )?|[-/]){_DAY}(?![.,:]\d\d?\b|[%€a-z+])")
_STACKED = re.compile(  # a day and a month on two lines, as on a calendar leaf
    rf"(?:^|(?<=[\nW])|(?<=W[ .,])|(?<=W[.,] )|(?<=[-–] )|(?<=[-–]))"
    rf"(?:{_DAY}[ .]{{0,3}}\n(?:W++\.?\n)?{_MONTH}"
    r"|(?P<month2>M++)\.?\n(?:W++\.?\n)?(?P<day2>[0-3]?\d)(?!\.\d)(?= {0,3}(?:[\n,.W–-]|$)))"
)
_MONTH_YEAR = re.compile(rf"{_MONTH}[ .,/]{{0,3}}(?:de |\n(?=\d{{4}}$))?{_YEAR}", re.M)
_YEAR_AFTER = re.compile(  # ", 2027", " '27", or a year on the next line
    rf"[ .,/]{{0,5}}(?:del? |-(?=\d))?{_YEAR}(?: ?r\.)?"
    r"|[ .,]{0,4}\n(?P<alone>20\d\d)(?= ?(?:[\nT–-]|$))"
    r"|(?:\.? ?['’]|-(?<=M-)|\.? (?<!\d )(?=[23]\d ?(?:[\n|,T–-]|$)))(?P<short>\d\d)(?![\d.:])"
)
_DAY_AFTER_MONTH = re.compile(r"\.? ([0-3]?\d)(?![\d:]|\.\d)(?! {0,3}\.? ?(?:de )?M)")
_WEEKDAY_BEFORE = re.compile(r"(?<![WM])(W+|M{3})[ .,\n|·•/–-]{0,6}(?:(?:the|den|der|le|dia) )?$")
_GERMAN_WEEKDAYS = ("mo", "di", "mi", "do", "fr", "sa", "so")  # which pages in English keep
_GERMAN_WEEKDAY = re.compile(rf"(?<![^\n])({'|'.join(_GERMAN_WEEKDAYS)})[.,]{{0,2}}[ \n]$")
_ASIAN_WEEKDAYS = ("一二三四五六日", "月火水木金土日", "월화수목금토일")
_ASIAN_WEEKDAY = re.compile(
    rf" ?[(（](?:週|周|星期)?([{''.join(_ASIAN_WEEKDAYS)}])(?:曜日?|・祝)?[)）]"
)
_WEEKDAY_AFTER = re.compile(r"[ .,\n|·•/(–-]{1,4}(W++)\b\.?\)?(?![ .,]*[\dD])")
_WEEKDAY = r"(?:W+[ .,]{0,7})?"
_EARLIER_DAY = re.compile(  # the "3–" of "3–7 May"
    rf"(?<![\w.:/$£€])(?P<weekday>W+[ .,]{{0,7}})?(?P<day>[0-3]?\d)[ .]{{0,3}}\n?"
    rf"(?:(?P<to>{TO})|{AND}|/)[ \n]?(?:(?:le|el|the) )?$"
)
_LATER_DAY = re.compile(  # the "–7" of "May 3–7"
    rf" {{0,3}}(?:(?P<to>{TO})|{AND}) ?{_WEEKDAY}(?P<day>[0-3]?\d)(?![\d:a-z+%]|\.\d| [a-z]{{4}})"
)
_MONTH_BEFORE = re.compile(rf"(?<!M)(M+)\.? ?{TO} ?$")
_RANGE_GAP = re.compile(  # the "at 8pm to" between two dates
    rf"[ .,\n@|·]{{0,4}}(?:(?:at|um|à|from) )?(?:T+[ \n]{{0,2}})?{TO}[ :\n]{{0,3}}(?:(?:le|el) )?"
)
_UNTIL = re.compile(
    r"(?<!\w)(?:until|till?|through|thru|ends?(?: on| date)?|ending|closes|closing|bis(?: zum)?"
    r"|endet?(?: am)?|jusqu.(?:au|à|en)|hasta(?: el)?|até(?: ao?)?(?: dia)?|fino al?l?|t/m"
    r"|tot(?: en met)?|t\.o\.m\.?|fram till|(?<=\n)to|(?<=\n)do"
    r"|(?:fecha|date) de fin|data (?:di )?fine|einddatum|enddatum"
    r"|(?:now|ongoing) ?(?:[-–—→]|to))[ :\n]{0,3}(?:the )?$"
)
_LOOSE_ISO = re.compile(
    r"(\d{4})-(\d\d?)-(\d\d?)(?:(?:T| ?[A-Z]{0,4} ?)(\d\d?):(\d\d)(?::(\d\d)(?:\.\d+)?)?"
    r" ?(?:(Z|UTC)|(?:GMT|UTC)?([+-])(\d\d?)(?::?(\d\d))?)?|T)?"
)
_COMPACT_ISO = re.compile(r"^(\d{4})(\d\d)(\d\d)T(\d\d)(\d\d)(\d\d)")
_OFFSET = re.compile(r"(?:GMT|UTC| )([+-]\d\d):?(\d\d)\b")
_YEAR_AFTER_TIME = re.compile(r"^(\w+ \w+ \d+) ([\d:]{8}) \w* ?(\d{4})")  # as Unix's `date` writes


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
    """The separator of a numeric day and month, with `dmy` or `mdy` if only one order fits."""
    is_ambiguous: bool = False
    is_bare: bool = False
    """Whether it is only a number, in a calendar."""
    doubt: str = ""
    """A sentence that says what was assumed, if the page does not spell the day out."""


class TextDates(NamedTuple):
    mentions: list[Mention]
    clocks: list[Clock]
    masked: MaskedText


class StatedDates(NamedTuple):
    days: set[tuple[int | None, int | None, int | None]]
    """The year if it is written, the month and the day."""
    clocks: set[tuple[int, int]]


def find_dates(
    text: str, language: str, order: DateOrder, *, is_order_fixed: bool = False
) -> TextDates:
    """`order` is how 3/4 is read. Unless it is fixed, the text's other dates may overrule it."""
    if has_buddhist_years(text, language):
        text = replace_buddhist_years(ascii_digits(text))
    masked = MaskedText(text, language)
    days = _find_numeric_dates(masked)
    clocks = find_clocks(text, masked)
    days = sorted([*days, *_find_other_dates(masked, order)], key=lambda mention: mention.start)
    floor = 0
    for mention in days:
        _add_weekday(mention, masked, floor)
        floor = mention.end
    _choose_order(days, order, is_order_fixed)
    return TextDates(_join_ranges(list(_expand_day_lists(days, masked)), masked), clocks, masked)


def find_all_readings(text: str, language: str) -> StatedDates:
    """Every day and time that a text, which may be Markdown, can be taken to state.

    Numerals that can be read two ways give both readings, and a range gives both its ends.
    """
    lines = (" ".join(line.split()) for line in re.sub(r"[*_#\\]", "", text).splitlines())
    text = "\n".join(filter(None, lines))
    orders: tuple[DateOrder, ...] = ("dmy", "mdy")
    languages = {language, detect_language(text, language)}
    found = [find_dates(text, one, o, is_order_fixed=True) for one in languages for o in orders]
    return StatedDates(
        {day for one in found for m in one.mentions for day in (m.first, m.last) if day},
        {(t.hour, t.minute) for one in found for c in one.clocks for t in (c.at, c.until) if t},
    )


def parse_timestamp(text: str, culture: Culture, order: DateOrder) -> str:
    """ISO 8601 for what markup gives as a timestamp. Empty if it states no day with its year."""
    if found := _LOOSE_ISO.fullmatch(_COMPACT_ISO.sub(r"\1-\2-\3T\4:\5:\6", text)):
        return _normalize_iso(found)
    reordered = _YEAR_AFTER_TIME.sub(r"\1 \3 \2", text[:100])
    mentions, clocks, _ = find_dates(reordered, culture.language, order)
    if not mentions or not mentions[0].first.year:
        return ""
    moment = mentions[0].first.iso(clocks[0].at if clocks else None)
    if "T" not in moment:
        return moment
    if (offset := _OFFSET.search(text)) and _is_offset(offset[1], offset[2]):
        return f"{moment}{offset[1]}:{offset[2]}"
    return (clocks[0].zone and with_offset(moment, clocks[0].zone, culture)) or moment


def _normalize_iso(found: re.Match[str]) -> str:
    """Leave out a time or an offset that cannot be."""
    day = Day(*map(int, found.groups()[:3]))
    hour, minute, second, utc, sign, hours, minutes = found.groups()[3:]
    if not day.exists or not day.year:
        return ""
    if hour is None or int(hour) > 23 or max(int(minute), int(second or 0)) > 59:
        return day.iso()
    zone = "+00:00" if utc else ""
    if sign and _is_offset(hours, minutes or "00"):
        zone = f"{sign}{int(hours):02}:{minutes or '00'}"
    return day.iso(time(int(hour), int(minute), int(second or 0))) + zone


def _is_offset(hours: str, minutes: str) -> bool:
    return abs(int(hours)) < 15 and int(minutes) < 60


def _find_numeric_dates(masked: MaskedText) -> list[Mention]:
    """Numerals with a year. They are read before times, which look like their parts."""

    def year_last(found: re.Match[str]) -> Mention | None:
        first, mark, second, year = found[1], *filter(None, found.groups()[1:])
        if mark != "/" and len(first + second + year) < 5:
            return None  # `1.2.10` is a version
        day = Day(full_year(year), int(second), int(first))
        return _rule_out_order(Mention(*found.span(), day, numerals=mark))

    def year_first(found: re.Match[str]) -> Mention:
        return Mention(*found.span(), Day(*map(int, found.groups())))

    def minguo(found: re.Match[str]) -> Mention:
        year, month, day = map(int, found.groups())
        return Mention(*found.span(), Day(year + _MINGUO_OFFSET, month, day))

    return [
        *_find_and_mask(masked, _YEAR_FIRST, year_first),
        *(_find_and_mask(masked, _MINGUO, minguo) if masked.language.startswith("zh") else ()),
        *_find_and_mask(masked, _YEAR_LAST, year_last),
    ]


def _find_other_dates(masked: MaskedText, order: DateOrder) -> list[Mention]:
    def east_asian(found: re.Match[str]) -> Mention:
        return Mention(*found.span(), Day(None, int(found[1]), int(found[2])))

    def worded(found: re.Match[str]) -> Mention:
        suffix = "" if found["month"] else "2"
        month, day = masked.month(found.span("month" + suffix)), int(found["day" + suffix])
        year, end = _year_after(masked, found.end())
        return Mention(found.start(), end, Day(year, month, day))

    def day_first(found: re.Match[str]) -> Mention | None:
        if after := _DAY_AFTER_MONTH.match(masked.text, found.end()):  # "Hall 2 May 6"
            opens = re.search(r"[\nW][ .,]*$", masked.before(found.start(), 4))
            has_year = _year_after(masked, after.end())[0]
            if has_year or (order == "mdy" and not opens):
                return None
        return worded(found)

    def yearless(found: re.Match[str]) -> Mention | None:
        first, mark, second = filter(None, found.groups())
        day = Day(None, int(second), int(first))
        return _rule_out_order(Mention(*found.span(), day, numerals=mark, is_weak=not found[2]))

    def split(found: re.Match[str]) -> Mention:
        day = Day(full_year(found[4]) if found[4] else None, int(found[3]), int(found[1]))
        is_weak = found[0].count(found[2]) == 1  # as a slide show counts its pictures
        return _rule_out_order(Mention(*found.span(), day, numerals=found[2], is_weak=is_weak))

    def month_only(found: re.Match[str]) -> Mention:
        day = Day(int(found["year"]), masked.month(found.span("month")), None)
        return Mention(*found.span(), day)

    return [
        *_find_and_mask(masked, _EAST_ASIAN, east_asian),
        *_find_and_mask(masked, _DAY_MONTH, day_first),
        *_find_and_mask(masked, _MONTH_DAY, worded),
        *_find_and_mask(masked, _STACKED, worded),
        *_find_and_mask(masked, _YEARLESS, yearless),
        *_find_and_mask(masked, _SPLIT, split),
        *_find_and_mask(masked, _MONTH_YEAR, month_only),
    ]


def _year_after(masked: MaskedText, at: int) -> tuple[int | None, int]:
    """The year that follows, if one does, and where the date then ends."""
    found = _YEAR_AFTER.match(masked.text, at)
    if found is None:
        return None, at
    return full_year(found["year"] or found["alone"] or found["short"]), found.end()


def _rule_out_order(mention: Mention) -> Mention:
    if not mention.first.exists:
        mention.first = mention.first.swapped
        mention.numerals += "mdy"
    elif not mention.first.swapped.exists:
        mention.numerals += "dmy"
    return mention


def _find_and_mask(
    masked: MaskedText, pattern: re.Pattern[str], read: Callable[[re.Match[str]], Mention | None]
) -> list[Mention]:
    taken: list[Mention] = []
    at = 0
    while found := masked.search(pattern, at):
        mention, at = read(found), found.end()
        if mention and mention.first.exists:
            taken.append(mention)
            at = mention.end
    masked.mask([(mention.start, mention.end) for mention in taken], "D")
    return taken


def _add_weekday(mention: Mention, masked: MaskedText, floor: int) -> None:
    if mention.first.day is None:
        return
    floor = max(floor, mention.start - 30)
    before = _WEEKDAY_BEFORE.search(masked.text, floor, mention.start)
    if before and "\n" in before[0] and re.search(r"[a-z] $", masked.before(before.start(), 2)):
        before = None  # the last word of the line above, as in "Black Friday"
    if before and (weekday := masked.weekday(before.span(1))) is not None:
        mention.start, mention.weekday, mention.is_weak = before.start(), weekday, False
    elif "." in mention.numerals and (
        german := _GERMAN_WEEKDAY.search(masked.lower, floor, mention.start)
    ):
        mention.start, mention.is_weak = german.start(), False
        mention.weekday = _GERMAN_WEEKDAYS.index(german[1])
    elif asian := _ASIAN_WEEKDAY.match(masked.lower, mention.end):
        names = next(names for names in _ASIAN_WEEKDAYS if asian[1] in names)
        mention.end, mention.weekday, mention.is_weak = asian.end(), names.index(asian[1]), False
    elif after := _WEEKDAY_AFTER.match(masked.text, mention.end):
        if masked.text[after.end() : after.end() + 2].strip(" ")[:1].islower():
            return  # "5 May, Sunday roast"
        if "\n" not in after[0] or masked.text[after.end() : after.end() + 1] in ("\n", ""):
            mention.end, mention.is_weak = after.end(), False
            mention.weekday = masked.weekday(after.span(1))


def _choose_order(days: list[Mention], order: DateOrder, is_order_fixed: bool) -> None:
    """Read each date such as 3/4 as the text's other dates with the same separator must be."""
    votes = Counter[str]() if is_order_fixed else _count_orders(days)
    for mention in days:
        if len(mark := mention.numerals) == 1:
            lead = votes[mark + "mdy"] - votes[mark + "dmy"]
            usual = order if mark != "." or is_order_fixed else "dmy"
            if lead > 0 or (lead == 0 and usual == "mdy"):
                mention.first = mention.first.swapped
            is_open = mark != "." and mention.first != mention.first.swapped
            mention.is_ambiguous = is_open and lead == 0


def _count_orders(days: list[Mention]) -> Counter[str]:
    """By separator and order, the dates whose order shows in their numbers or their weekday."""
    votes: Counter[str] = Counter()
    for mention in days:
        if len(mention.numerals) > 1 and not (mention.is_weak and mention.numerals[0] == "."):
            votes[mention.numerals] += 1
        elif mention.numerals and mention.weekday is not None and mention.first.year:
            for name, day in (("dmy", mention.first), ("mdy", mention.first.swapped)):
                votes[mention.numerals + name] += day.to_date().weekday() == mention.weekday
    return votes


def _expand_day_lists(days: list[Mention], masked: MaskedText) -> Iterator[Mention]:
    """Add the bare days that share a date's month: "3–7 May", "May 3, 4 and 9"."""
    floor = 0
    for index, mention in enumerate(days):
        group = [mention]
        ends_in_digit = masked.lower[mention.start : mention.end].rstrip(" .")[-1:].isdigit()
        if mention.first.day is None:
            _add_first_month(mention, masked, floor)
        elif ends_in_digit and not (mention.numerals or mention.first.year):
            ceiling = days[index + 1].start if index + 1 < len(days) else len(masked.text)
            _add_later_days(group, masked, ceiling)
        else:
            _add_earlier_days(group, masked, floor)
        floor = group[-1].end
        yield from group


def _add_first_month(mention: Mention, masked: MaskedText, floor: int) -> None:
    """Make a range of "May – June 2027"."""
    if found := _MONTH_BEFORE.search(masked.text, max(floor, mention.start - 20), mention.start):
        first = Day(None, masked.month(found.span(1)), None)
        mention.start = found.start()
        _make_range(mention, first, mention.first)


def _add_earlier_days(group: list[Mention], masked: MaskedText, floor: int) -> None:
    while len(group) < 16:
        head = group[0]
        found = _EARLIER_DAY.search(masked.text, max(floor, head.start - 30), head.start)
        if found is None or int(found["day"]) >= (head.first.day or 0) or int(found["day"]) == 0:
            return
        if not found["to"] and re.search(r"[a-z]{4} $", masked.before(found.start(), 6)):
            if len(group) == 1 and "," in found[0]:
                return  # "Studio 2, 5 May"
        day = head.first._replace(day=int(found["day"]))
        named = re.compile("W+").match(masked.text, found.start())
        weekday = masked.weekday(named.span()) if named else None
        if found["to"]:
            head.first, head.last = day, head.first
            head.start, head.weekday, head.is_weak = found.start(), weekday, False
            return
        group.insert(0, replace(head, start=found.start(), end=head.start, first=day))
        group[0].weekday = weekday


def _add_later_days(group: list[Mention], masked: MaskedText, ceiling: int) -> None:
    while found := _LATER_DAY.match(masked.text, group[-1].end, ceiling):
        tail = group[-1]
        day = tail.first._replace(day=int(found["day"]))
        if int(found["day"]) <= (tail.first.day or 0) or not day.exists:
            break
        if found["to"]:
            tail.end, tail.last = found.end(), day
            break
        group.append(Mention(tail.end, found.end(), day))
    year, end = _year_after(masked, group[-1].end)
    if year and end <= ceiling:
        group[-1].end = end
        for mention in group:
            mention.first = mention.first._replace(year=year)
            mention.last = mention.last and mention.last._replace(year=year)


def _join_ranges(days: list[Mention], masked: MaskedText) -> list[Mention]:
    joined: list[Mention] = []
    for mention in days:
        head = joined[-1] if joined else None
        if head and not (head.last or head.is_end or mention.last):
            between = _RANGE_GAP.fullmatch(masked.text, head.end, mention.start)
            if between and not re.search(r"\n[-–—>] $", between[0]):  # that is a bullet
                if _make_range(head, head.first, mention.first):
                    head.end, head.is_weak = mention.end, head.is_weak and mention.is_weak
                    continue
        floor = max(head.end if head else 0, mention.start - 24)
        until = None if mention.last else _UNTIL.search(masked.lower, floor, mention.start)
        if until and not _closes_line_above(until, masked):
            mention.start, mention.is_end, mention.is_weak = until.start(), True, False
        elif head and head.first.year is None and mention.first.year and not head.last:
            if re.fullmatch(rf" ?{AND} ?", masked.text[head.end : mention.start]):
                head.first = _with_year_before(head.first, mention.first)
        joined.append(mention)
    return joined


def _closes_line_above(label: re.Match[str], masked: MaskedText) -> bool:
    """As the "end" of "23:00 – open end" does, which is no label of the date below it."""
    is_within_line = masked.before(label.start(), 1) == " "
    return is_within_line and "\n" in label[0] and label[0].startswith(("end", "clos"))


def _make_range(mention: Mention, first: Day, last: Day) -> bool:
    """Make the mention a range, unless it would end before it starts. One year serves both ends."""
    if first.year is None and last.year:
        first = _with_year_before(first, last)
    elif first.year and last.year is None:
        last = last._replace(year=first.year + (last.month_and_day < first.month_and_day))
    if first.year and (last.year, last.month_and_day) < (first.year, first.month_and_day):
        return False
    mention.first, mention.last = first, last
    return True


def _with_year_before(first: Day, last: Day) -> Day:
    crosses_new_year = (first.month or 0) > (last.month or 0)
    return first._replace(year=(last.year or 0) - crosses_new_year)
