"""The events of a page's structured data, one for each date, merged with those of its text.

The markup names an event best. The text times it best, since templates often write the wrong zone.
"""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import replace
from datetime import date, datetime, time, timedelta
from itertools import islice
from typing import Any

from dateutil import rrule

from gleanery.core.entities.events import ZONE
from gleanery.extract.entities.drafts import Draft, Props, as_text, first_text, texts_at, values_at
from gleanery.extract.entities.events.showings import TIME_PROPS, drop_wrong_offsets
from gleanery.extract.entities.events.titles import clean_title
from gleanery.extract.entities.page import TextPage
from gleanery.extract.entities.vocabulary import is_placeholder, name_key

_MAX_COMPARED = 200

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


def merge_events(page: TextPage, marked: list[Draft], shown: list[Draft]) -> list[Draft]:
    """`marked` are the events of the structured data, and `shown` those of the text."""
    marked = [one for event in marked for one in _expand_schedules(page, event)]
    cleaned = _clean_marked(page, marked)
    events, used = [], set()
    for event, near in _candidates(cleaned, shown):
        matches = [one for one in near if _is_same_event(page, event, one)]
        if len(marked) == 1:
            matches = matches or [one for one in shown if one.method == "page"][:1]
        matches.sort(key=lambda one: (one in used, one.start[:16] != event.start[:16]))
        if not matches:
            events.append(event)
        elif matches[0] not in used or matches[0].start[:16] == event.start[:16]:
            used.add(matches[0])
            events.append(_merge(page, event, matches[0]))
            used.update(one for one in matches if _is_part_of(event, one))
        elif _day_number(matches[0]) != _day_number(event) or event.method == "json-ld":
            events.append(event)
    return events + [event for event in shown if event not in used]


def _candidates(marked: list[Draft], shown: list[Draft]) -> Iterator[tuple[Draft, list[Draft]]]:
    """Each marked event, with the shown ones that start within a day of it."""
    by_day: defaultdict[int, list[Draft]] = defaultdict(list)
    by_name: defaultdict[str, list[Draft]] = defaultdict(list)
    for event in shown:
        by_day[_day_number(event)].append(event)
        by_name[name_key(event.name)].append(event)
    stated = {(name_key(event.name), event.day) for event in marked}
    for event in marked:
        key, day = name_key(event.name), _day_number(event)
        near = [*by_day[day], *by_day[day - 1], *by_day[day + 1]] if day else shown[:_MAX_COMPARED]
        if len(near) > _MAX_COMPARED:
            near = [one for one in by_name[key][:_MAX_COMPARED] if abs(_day_number(one) - day) < 2]
        # In a daily series, the day before is another event and not this one in the wrong zone.
        yield event, [one for one in near if one.day == event.day or (key, one.day) not in stated]


def _clean_marked(page: TextPage, marked: list[Draft]) -> list[Draft]:
    """Each event once, however many syntaxes state it, with its times in ISO 8601."""
    events: dict[tuple[str, str], Draft] = {}
    for event in marked:
        stated = {name: event.text(name) for name in TIME_PROPS}
        times = {name: page.parse_moment(text) or text for name, text in stated.items()}
        start = times["startDate"]
        if start[10:16] == "T00:00" and times["endDate"][10:16] in ("", "T00:00", "T23:59"):
            times = {name: moment[:10] for name, moment in times.items()}  # a whole day
        if len(times["doorTime"]) <= 14 and times["doorTime"][2:3] == ":":
            times["doorTime"] = f"{start[:10]}T{times['doorTime']}"
        name, notice = clean_title(event.name)
        props, notices = event.props | times | {"name": name}, [notice] if notice else []
        performers = values_at(props, "performer")
        props["performer"] = [one for one in performers if not is_placeholder(as_text(one))]
        key = (name_key(props["name"]), times["startDate"][:16])
        if first := events.get(key) or _find_in_other_syntax(events.values(), event.method, props):
            props["name"] = first.props["name"] = min(first.name, props["name"], key=len)
            statuses = values_at(first.props, "eventStatus") + values_at(props, "eventStatus")
            first.props = props | {name: value for name, value in first.props.items() if value}
            first.props["eventStatus"], first.notices = statuses, first.notices + notices
        elif event.method != "opengraph" or not events:
            events[key] = replace(event, props=props, notices=notices)
    return list(events.values())


def _find_in_other_syntax(events: Collection[Draft], method: str, props: Props) -> Draft | None:
    """The same event in another syntax, where one name has the venue or the date added."""
    for event in events if len(events) < _MAX_COMPARED else ():
        short, long = sorted((name_key(event.name), name_key(props["name"])), key=len)
        is_same_day = event.day == props["startDate"][:10]
        if event.method != method and is_same_day and short and long.startswith(short):
            return event
    return None


def _is_same_event(page: TextPage, marked: Draft, shown: Draft) -> bool:
    if marked.span and shown.span and marked.span[0] <= shown.span[0] < marked.span[1]:
        return True
    url = page.document.link(marked.text("url"))
    if url and url == shown.text("url") and url != page.document.url:
        return True
    short, long = sorted((name_key(marked.name), name_key(shown.name)), key=len)
    if "T" in marked.start and marked.start[:16] == shown.start[:16] and shown.method == "list":
        key = name_key(marked.name)  # the text's title may be another line of the same card
        if len(key) > 5 and key in map(name_key, shown.source.split("\n")[:8]):
            return True
    return short == long or (marked.day == shown.day and len(short) > 3 and short in long)


def _is_part_of(marked: Draft, shown: Draft) -> bool:
    """Whether it is only one act of the marked event."""
    act, bill = name_key(shown.name), name_key(marked.name)
    return act != bill and act in bill and marked.start.startswith(shown.start[:16])


def _merge(page: TextPage, marked: Draft, shown: Draft) -> Draft:
    props = shown.props | {name: value for name, value in marked.props.items() if value}
    if marked.is_in_series and shown.is_run:  # the text gives the whole series' last day
        props["endDate"] = marked.text("endDate")
    props["headline"] = shown.name[max(0, shown.name.find(marked.name)) :]
    if not marked.text("location.name") and shown.text("location.name"):
        props["location"] = shown.props["location"]
    is_longer = name_key(marked.name).startswith(name_key(shown.name))
    if is_longer and shown.method == "page":  # the markup has added the venue, or the date
        props["name"] = shown.name
    flags = marked.flags + _merge_times(page, props, marked, shown)
    notices = marked.notices + shown.notices
    return replace(
        marked,
        props=props,
        flags=flags,
        span=shown.span,
        about=shown.about,
        notices=notices,
        confidence=max(marked.confidence, shown.confidence),
    )


def _merge_times(page: TextPage, props: Props, marked: Draft, shown: Draft) -> list[str]:
    """Put the text's times and zone into `props` where they differ, and return any doubts."""
    stated, seen, flags = marked.start, shown.start, []
    is_doors = seen == shown.text("doorTime") and seen[:10] == stated[:10] and seen[:16] < stated
    if not stated:
        flags += shown.flags
    elif seen and not stated.startswith(seen[:16]) and not is_doors:
        props |= {name: shown.props.get(name) for name in TIME_PROPS}
        if not seen.startswith(stated) and stated[:16] != shown.text("doorTime")[:16]:
            flags.append(f"The page's markup gives the start as {stated}, and its text as {seen}.")
        elif not props["endDate"]:
            props["endDate"] = marked.text("endDate")
    if zone := shown.text(ZONE):
        if not marked.text(ZONE) or not stated.startswith(seen[:16]):
            props["eventSchedule"] = shown.props["eventSchedule"]
        if stated.startswith(seen[:16]):
            drop_wrong_offsets(page, props, zone)
    return flags


def _day_number(event: Draft) -> int:
    try:
        return date.fromisoformat(event.day).toordinal()
    except ValueError:
        return 0  # there is no day to compare by


class _ScheduleError(ValueError):
    """A schedule has a part that is not understood."""


def _expand_schedules(page: TextPage, event: Draft) -> list[Draft]:
    """An event for each date, if the markup gives a schema.org `Schedule` in place of a start."""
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
    count = next(iter(_read_numbers(schedule, "repeatCount", 10_000)), None)
    begin = _to_date(first) if first else page.today
    if not page.today.year - 30 < begin.year < page.today.year + 30:
        raise _ScheduleError(f"it starts in {begin.year}.")
    is_open = not (last or count)
    limit = max(begin, page.today) + (_OPEN_AHEAD if is_open else _AHEAD)
    limit = min(limit, _to_date(last)) if last else limit
    # A rule with no date, such as "30 February", is tried until the year 9999. The calendar
    # repeats after 400 years, so the search is made near that year, where it ends soon.
    shift = (9_900 - begin.year) // 400 * 400
    opening, closing = (datetime.combine(d.replace(d.year + shift), time()) for d in (begin, limit))
    moments = rrule.rrule(dtstart=opening, until=closing, **rule)
    days = [moment.date().replace(moment.year - shift) for moment in islice(moments, count)]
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
