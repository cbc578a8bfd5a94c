"""All the dates and times of a text, with ranges joined and lists of days spelled out."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from datetime import date
from typing import NamedTuple

from gleanery.core.text import ascii_digits
from gleanery.core.values.calendars import has_buddhist_years, replace_buddhist_years
from gleanery.core.values.context import DateOrder
from gleanery.extract.entities.when.clocks import Clock, find_clocks
from gleanery.extract.entities.when.days import Day, Mention, dated_numerals, other_days, year_after
from gleanery.extract.entities.when.words import AND, TO, Shape

_WEEKDAY_BEFORE = re.compile(r"(?<![WM])(W+|M{3})[ .,\n|·•/–-]{0,6}(?:(?:the|den|der|le|dia) )?$")
_WEEKDAY_AFTER = re.compile(r"[ .,\n|·•/(–-]{1,4}(W++)\b\.?\)?(?![ .,]*[\dD])")
_NAMED = r"(?:W+[ .,]{0,7})?"
_DAY_BEFORE = re.compile(
    rf"(?<![\w.:/$£€])(?P<weekday>W+[ .,]{{0,7}})?(?P<day>[0-3]?\d)[ .]{{0,3}}\n?"
    rf"(?:(?P<to>{TO})|{AND}|/)[ \n]?(?:(?:le|el|the) )?$"
)
_DAY_AFTER = re.compile(
    rf" {{0,3}}(?:(?P<to>{TO})|{AND}) ?{_NAMED}(?P<day>[0-3]?\d)(?![\d:a-z+%]|\.\d| [a-z]{{4}})"
)
_MONTH_BEFORE = re.compile(rf"(?<!M)(M+)\.? ?{TO} ?$")
_BETWEEN = re.compile(
    rf"[ .,\n@|·]{{0,4}}(?:(?:at|um|à|from) )?(?:T+[ \n]{{0,2}})?{TO}[ :\n]{{0,3}}(?:(?:le|el) )?"
)
_UNTIL = re.compile(
    r"(?<!\w)(?:until|till?|through|thru|ends?(?: on| date)?|ending|closes|closing|bis(?: zum)?"
    r"|endet?(?: am)?|jusqu.(?:au|à|en)|hasta(?: el)?|até(?: ao?)?(?: dia)?|fino al?l?|t/m"
    r"|tot(?: en met)?|t\.o\.m\.?|fram till|(?<=\n)to|(?<=\n)do)[ :\n]{0,3}$"
)


class Scan(NamedTuple):
    mentions: list[Mention]
    clocks: list[Clock]
    shape: Shape


def scan(text: str, language: str, order: DateOrder, *, is_settled: bool = False) -> Scan:
    """`order` is how 3/4 is read, unless the text's other dates show otherwise."""
    if has_buddhist_years(text, language):
        text = replace_buddhist_years(ascii_digits(text))
    shape = Shape(text, language)
    days = dated_numerals(shape)
    clocks = find_clocks(text, shape)
    days = sorted([*days, *other_days(shape, order)], key=lambda mention: mention.start)
    floor = 0
    for mention in days:
        _add_weekday(mention, shape, floor)
        floor = mention.end
    _settle_order(days, order, is_settled)
    spread = list(_spread(days, shape))
    return Scan(_joined(spread, shape), clocks, shape)


def _add_weekday(mention: Mention, shape: Shape, floor: int) -> None:
    if mention.first.day is None:
        return
    before = _WEEKDAY_BEFORE.search(shape.text, max(floor, mention.start - 30), mention.start)
    if before and (weekday := shape.weekday(before.span(1))) is not None:
        mention.start, mention.weekday, mention.is_weak = before.start(), weekday, False
    elif after := _WEEKDAY_AFTER.match(shape.text, mention.end):
        if shape.text[after.end() : after.end() + 2].strip(" ")[:1].islower():
            return  # "5 May, Sunday roast"
        if "\n" not in after[0] or shape.text[after.end() : after.end() + 1] in ("\n", ""):
            mention.end, mention.is_weak = after.end(), False
            mention.weekday = shape.weekday(after.span(1))


def _settle_order(days: list[Mention], order: DateOrder, is_settled: bool) -> None:
    votes: Counter[str] = Counter()
    for mention in days:
        if len(mention.numerals) > 1 and not (mention.is_weak and mention.numerals[0] == "."):
            votes[mention.numerals] += 1
        elif mention.numerals and mention.weekday is not None and mention.first.year:
            for name, day in (("dmy", mention.first), ("mdy", mention.first.swapped)):
                on = date(day.year or 1, day.month or 1, day.day or 1)
                votes[mention.numerals + name] += on.weekday() == mention.weekday
    for mention in days:
        if len(mark := mention.numerals) == 1:
            lead = 0 if is_settled else votes[mark + "mdy"] - votes[mark + "dmy"]
            usual = order if mark != "." or is_settled else "dmy"
            if lead > 0 or (lead == 0 and usual == "mdy"):
                mention.first = mention.first.swapped
            is_open = mark != "." and mention.first != mention.first.swapped
            mention.is_ambiguous = is_open and lead == 0


def _spread(days: list[Mention], shape: Shape) -> Iterator[Mention]:
    """With the bare days that share a date's month: "3–7 May", "May 3, 4 and 9"."""
    floor = 0
    for index, mention in enumerate(days):
        group = [mention]
        if mention.first.day is None:
            _add_first_month(mention, shape, floor)
        elif shape.lower[mention.start : mention.end].rstrip(" .")[-1:].isdigit() and not (
            mention.numerals or mention.first.year
        ):
            ceiling = days[index + 1].start if index + 1 < len(days) else len(shape.text)
            _add_later_days(group, shape, ceiling)
        else:
            _add_earlier_days(group, shape, floor)
        floor = group[-1].end
        yield from group


def _add_first_month(mention: Mention, shape: Shape, floor: int) -> None:
    if found := _MONTH_BEFORE.search(shape.text, max(floor, mention.start - 20), mention.start):
        first = Day(None, shape.month(found.span(1)), None)
        mention.start = found.start()
        _close(mention, first, mention.first)


def _add_earlier_days(group: list[Mention], shape: Shape, floor: int) -> None:
    while len(group) < 16:
        head = group[0]
        found = _DAY_BEFORE.search(shape.text, max(floor, head.start - 30), head.start)
        if found is None or int(found["day"]) >= (head.first.day or 0) or found["day"] in "00":
            return
        if not found["to"] and re.search(r"[a-z]{4} $", shape.before(found.start(), 6)):
            if len(group) == 1 and "," in found[0]:
                return  # "Studio 2, 5 May"
        day = head.first._replace(day=int(found["day"]))
        named = re.compile("W+").match(shape.text, found.start())
        weekday = shape.weekday(named.span()) if named else None
        if found["to"]:
            head.start, head.last, head.first, head.weekday = (
                found.start(),
                head.first,
                day,
                weekday,
            )
            head.is_weak = False
            return
        group.insert(0, replace(head, start=found.start(), end=head.start, first=day))
        group[0].weekday = weekday


def _add_later_days(group: list[Mention], shape: Shape, ceiling: int) -> None:
    while found := _DAY_AFTER.match(shape.text, group[-1].end, ceiling):
        tail = group[-1]
        day = tail.first._replace(day=int(found["day"]))
        if int(found["day"]) <= (tail.first.day or 0) or not day.exists:
            break
        if found["to"]:
            tail.end, tail.last = found.end(), day
            break
        group.append(Mention(tail.end, found.end(), day))
    year, end = year_after(shape, group[-1].end)
    if year and end <= ceiling:
        group[-1].end = end
        for mention in group:
            mention.first = mention.first._replace(year=year)
            mention.last = mention.last and mention.last._replace(year=year)


def _joined(days: list[Mention], shape: Shape) -> list[Mention]:
    joined: list[Mention] = []
    for mention in days:
        head = joined[-1] if joined else None
        if head and not (head.last or head.is_end or mention.last):
            between = _BETWEEN.fullmatch(shape.text, head.end, mention.start)
            if between and not re.search(r"\n[-–—>] $", between[0]):  # that is a bullet
                if _close(head, head.first, mention.first):
                    head.end, head.is_weak = mention.end, head.is_weak and mention.is_weak
                    continue
        floor = max(head.end if head else 0, mention.start - 24)
        if not mention.last and (until := _UNTIL.search(shape.lower, floor, mention.start)):
            mention.start, mention.is_end, mention.is_weak = until.start(), True, False
        elif head and head.first.year is None and mention.first.year and not head.last:
            if re.fullmatch(rf" ?{AND} ?", shape.text[head.end : mention.start]):
                head.first = _with_year_before(head.first, mention.first)
        joined.append(mention)
    return joined


def _close(mention: Mention, first: Day, last: Day) -> bool:
    """Make it a range, if the two are in order. One year serves both ends."""
    if first.year is None and last.year:
        first = _with_year_before(first, last)
    elif first.year and last.year is None:
        last = last._replace(year=first.year + (_in_year(last) < _in_year(first)))
    if first.year and last.year and (last.year, *_in_year(last)) < (first.year, *_in_year(first)):
        return False
    mention.first, mention.last = first, last
    return True


def _with_year_before(first: Day, last: Day) -> Day:
    return first._replace(year=(last.year or 0) - (_in_year(first)[0] > _in_year(last)[0]))


def _in_year(day: Day) -> tuple[int, int]:
    return day.month or 0, day.day or 0
