"""The dates of an event whose markup gives a schema.org `Schedule` in place of a start."""

import re
from collections.abc import Iterator
from dataclasses import replace
from datetime import date, datetime, time, timedelta
from itertools import islice
from typing import Any

from dateutil import rrule

from gleanery.extract.entities.drafts import Draft, Props, first_text, texts_at, values_at
from gleanery.extract.entities.page import TextPage

_MAX_DATES = 366
_AHEAD = timedelta(days=365)
_OPEN_AHEAD = timedelta(weeks=13)
_UNITS = {"D": rrule.DAILY, "W": rrule.WEEKLY, "M": rrule.MONTHLY, "Y": rrule.YEARLY}
_FREQUENCIES = {
    "DAILY": "P1D", "WEEKLY": "P1W", "BIWEEKLY": "P2W", "FORTNIGHTLY": "P2W", "MONTHLY": "P1M",
    "YEARLY": "P1Y", "ANNUALLY": "P1Y",
}  # fmt: skip
_WEEKDAYS = ("MO", "TU", "WE", "TH", "FR", "SA", "SU")
_DURATION = re.compile(r"P(?:(\d{1,3})D)?(?:T(?:(\d{1,3})H)?(?:(\d{1,4})M)?(?:\d+S)?)?")


class _ScheduleError(ValueError):
    """A schedule has a part that is not understood."""


def expand_schedules(page: TextPage, events: list[Draft]) -> list[Draft]:
    """Make each date of a schedule an event of its own."""
    return [one for event in events for one in _expand(page, event)]


def _expand(page: TextPage, event: Draft) -> list[Draft]:
    schedules = [one for one in values_at(event.props, "eventSchedule") if isinstance(one, dict)]
    schedules = [one for one in schedules if one.keys() - {"@type", "@id", "scheduleTimezone"}]
    if event.start or not schedules:
        return [event]
    dated: list[Draft] = []
    for schedule in schedules[:50]:
        try:
            dated += islice(_occurrences(page, event, schedule), _MAX_DATES)
        except _ScheduleError as error:
            dated.append(replace(event, flags=[f"Its schedule could not be read: {error}"]))
    return dated or [replace(event, flags=["Its schedule has no date."])]


def _occurrences(page: TextPage, event: Draft, schedule: Props) -> Iterator[Draft]:
    first, last = (_read_moment(page, schedule, name) for name in ("startDate", "endDate"))
    opens = _read_clock(page, schedule, "startTime") or first[10:]
    closes = _read_clock(page, schedule, "endTime")
    first = first or page.parse_moment(first_text(schedule, "startTime"))
    flags = [*event.flags]
    if rule := _parse_rule(schedule):
        days = _rule_days(page, schedule, rule, first, last)
        if not last and not first_text(schedule, "repeatCount"):
            flags.append("Its schedule has no end, so only the dates of three months were read.")
        spans = [(day, day) for day in days]
    elif first:
        spans = [(_to_date(first), _to_date(last or first))]
        closes = closes or last[10:]
    else:
        raise _ScheduleError("it has neither a start nor a rule.")
    exceptions = [page.parse_moment(text) for text in texts_at(schedule, "exceptDate")]
    for day, last_day in spans:
        start = f"{day}{opens}"
        if not any(start.startswith(one[:16]) for one in exceptions if one):
            end = _end_moment(start, last_day, closes, first_text(schedule, "duration"))
            props = event.props | {"startDate": start, "endDate": end, "eventSchedule": schedule}
            yield replace(event, props=props, flags=[*flags], is_in_series=bool(rule))


def _parse_rule(schedule: Props) -> dict[str, Any] | None:
    """The arguments of `rrule`, or None if the event does not repeat."""
    weeks = _read_numbers(schedule, "byMonthWeek", 5)
    by_day = texts_at(schedule, "byDay") or texts_at(schedule, "byDay.@id")
    names = [part for text in by_day for part in re.split(r"[, ]+", text)]
    weekdays = [day for name in names for day in _parse_weekdays(name, weeks)]
    month_days = _read_numbers(schedule, "byMonthDay", 31)
    is_monthly = bool(month_days) or any(day.n for day in weekdays)
    stated = first_text(schedule, "repeatFrequency").upper()
    if not (stated or is_monthly or weekdays):
        return None
    period = _FREQUENCIES.get(stated, stated) or ("P1M" if is_monthly else "P1W")
    found = re.fullmatch(r"P([1-9]\d{0,2})([DWMY])", period)
    if found is None:
        raise _ScheduleError(f"{stated[:40]!r} is not a number of days, weeks, months or years.")
    is_by_month = is_monthly and found[2] in "DW"
    return {
        "freq": rrule.MONTHLY if is_by_month else _UNITS[found[2]],
        "interval": 1 if is_by_month else int(found[1]),
        "byweekday": weekdays or None,
        "bymonthday": month_days or None,
        "bymonth": _read_numbers(schedule, "byMonth", 12) or None,
    }


def _rule_days(
    page: TextPage, schedule: Props, rule: dict[str, Any], first: str, last: str
) -> list[date]:
    """All the days of a short series, and those of a long one from the day of the fetch on."""
    names_days = rule["byweekday"] or rule["bymonthday"] or rule["freq"] == rrule.DAILY
    if not first and (rule["interval"] > 1 or not names_days):
        raise _ScheduleError("it does not say on which day it starts.")
    counts = _read_numbers(schedule, "repeatCount", 10_000)
    begin = _to_date(first) if first else page.today
    if not page.today.year - 30 < begin.year < page.today.year + 30:
        raise _ScheduleError(f"it starts in {begin.year}.")
    is_open = not (last or counts)
    limit = max(begin, page.today) + (_OPEN_AHEAD if is_open else _AHEAD)
    limit = min(limit, _to_date(last)) if last else limit
    # A rule with no date, such as "30 February", is tried until the year 9999. The calendar
    # repeats after 400 years, so the search is made near that year, where it ends soon.
    shift = (9_900 - begin.year) // 400 * 400
    opening, closing = (datetime.combine(d.replace(d.year + shift), time()) for d in (begin, limit))
    moments = islice(
        rrule.rrule(dtstart=opening, until=closing, **rule), counts[0] if counts else None
    )
    days = [moment.date().replace(moment.year - shift) for moment in moments]
    if is_open or len(days) > _MAX_DATES:
        return [day for day in days if day >= page.today] or days[-_MAX_DATES:]
    return days


def _end_moment(start: str, last_day: date, closes: str, duration: str) -> str:
    if closes:
        is_overnight = start[:10] == str(last_day) and closes[:6] < start[10:16]
        return f"{last_day + timedelta(days=is_overnight)}{closes}"
    if start[:10] != str(last_day):
        return str(last_day)
    length = _DURATION.fullmatch(duration)
    if length and any(length.groups()) and "T" in start:
        days, hours, minutes = (int(part or 0) for part in length.groups())
        later = timedelta(days=days, hours=hours, minutes=minutes)
        return (datetime.fromisoformat(start) + later).isoformat()
    return ""


def _parse_weekdays(name: str, weeks: list[int]) -> list[rrule.weekday]:
    found = re.fullmatch(r"([-+]?[1-5])?([A-Z]{2})[A-Z]*", re.split("[/:#]", name.upper())[-1])
    if found is None or found[2] not in _WEEKDAYS:
        raise _ScheduleError(f"{name[:40]!r} is not a day of the week.")
    number = _WEEKDAYS.index(found[2])
    nths = [int(found[1])] if found[1] else weeks
    return [rrule.weekday(number, nth) for nth in nths] or [rrule.weekday(number)]


def _read_numbers(schedule: Props, name: str, most: int) -> list[int]:
    texts = [part for text in texts_at(schedule, name) for part in re.split(r"[, ]+", text)]
    least = -most if name in ("byMonthDay", "byMonthWeek") else 1  # -1 is the last
    if not all(re.fullmatch(r"-?0?[1-9][0-9]{0,4}", t) and least <= int(t) <= most for t in texts):
        raise _ScheduleError(f"its {name} is not a number from 1 to {most}.")
    return list(map(int, texts))


def _read_moment(page: TextPage, schedule: Props, name: str) -> str:
    text = first_text(schedule, name)
    moment = page.parse_moment(text)
    if text and not (len(moment) >= len("2027-03-04") and moment < "9"):
        raise _ScheduleError(f"its {name}, {text[:40]!r}, is not a day.")
    return moment


def _read_clock(page: TextPage, schedule: Props, name: str) -> str:
    """`T19:30:00`, with any offset. The value may be a whole moment."""
    text = first_text(schedule, name).removeprefix("T").replace("24:00", "00:00")
    clock = (page.parse_moment(text) or page.parse_moment(f"2000-01-01 {text}"))[10:]
    if text and not clock:
        raise _ScheduleError(f"its {name}, {text[:40]!r}, is not a time.")
    return clock


def _to_date(moment: str) -> date:
    return date.fromisoformat(moment[:10])
