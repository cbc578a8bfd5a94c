"""Expands a repeating iCalendar event, once its rules have been shown to be cheap to follow."""

from calendar import isleap
from collections.abc import Sequence
from datetime import UTC, date, datetime, time, timedelta
from math import prod
from typing import Any
from zoneinfo import ZoneInfo

import recurring_ical_events
from dateutil.rrule import rrulestr
from icalendar import Calendar, vRecur

from gleanery.core.entities.found import as_list
from gleanery.extract.event_feeds.events import DAYS_AHEAD, DAYS_BACK, FeedError, day_of

MAX_PER_DAY, MAX_PER_SERIES = 24, 2_000
_SHORT_COUNT, _SHORT_SPAN = 100, timedelta(days=366)
_MAX_STEPS = 1_000_000  # dates that the rules of one feed may pass through: a few seconds
_PERIOD_DAYS = {"HOURLY": 1, "DAILY": 1, "WEEKLY": 7, "MONTHLY": 30, "YEARLY": 365}
_LAST_YEARS = range(9940, 9980)
_STEPS_OF_A_BARREN_RULE = 50_000
_SPARSE_PARTS = frozenset(("BYMONTH", "BYMONTHDAY", "BYYEARDAY", "BYWEEKNO", "BYSETPOS"))
"""With one of these, a rule may pass over years of days between two dates."""


class Expander:
    """Expands the series of one feed. A series that cannot be expanded raises `ValueError`."""

    def __init__(self, today: date, zone_name: str) -> None:
        self.first, self.last = today - timedelta(DAYS_BACK), today + timedelta(DAYS_AHEAD)
        self._zone_name, self._steps = zone_name, 0.0
        self.cut_series = 0
        """How many series go beyond the horizon."""

    def expand(self, master: Any, changes: Sequence[Any]) -> list[Any]:
        """A VEVENT with a RECURRENCE-ID for each occurrence. `changes` override single ones."""
        start = day_of(master["DTSTART"].dt)
        rules = as_list(master.get("RRULE"))
        if "EXRULE" in master:
            raise ValueError("it has an EXRULE, which is no longer part of iCalendar")
        for rule in rules:
            self._check(rule, start)
            self._complete_until(rule, master["DTSTART"].dt)
        calendar = Calendar({"X-WR-TIMEZONE": self._zone_name} if self._zone_name else {})
        calendar.subcomponents = [master, *changes]
        span = self.first, self.last + timedelta(1)
        if all(_is_short(rule, start) for rule in rules):
            span = date(1900, 1, 1), date(2200, 1, 1)
        else:
            self.cut_series += 1
        occurrences: list[Any] = recurring_ical_events.of(calendar).between(*span)
        if len(occurrences) > MAX_PER_SERIES:
            raise ValueError(f"it repeats more than the limit of {MAX_PER_SERIES:,} times")
        return occurrences

    def _check(self, rule: Any, start: date) -> None:
        frequency = str(rule.get("FREQ", [""])[0]).upper()
        interval = rule.get("INTERVAL", [1])[0]
        if interval < 1 or frequency not in (*_PERIOD_DAYS, "MINUTELY", "SECONDLY"):
            raise ValueError("its rule of repetition is not valid")
        per_day = prod(len(rule.get(part, [0])) for part in ("BYHOUR", "BYMINUTE", "BYSECOND"))
        per_day *= 24 / interval if frequency == "HOURLY" and "BYHOUR" not in rule else 1
        if frequency not in _PERIOD_DAYS or per_day > MAX_PER_DAY:
            raise ValueError(f"it repeats more often than the limit of {MAX_PER_DAY} times a day")
        days = _SHORT_SPAN.days if _is_short(rule, start) else max(0, (self.last - start).days)
        per_period = len(rule.get("BYDAY", [0])) * len(rule.get("BYMONTHDAY", [0]))
        self._spend(days * per_day * min(1, per_period / _PERIOD_DAYS[frequency]))
        if frequency in ("HOURLY", "DAILY") and not _SPARSE_PARTS.isdisjoint(rule):
            self._spend(_STEPS_OF_A_BARREN_RULE * (12 if frequency == "HOURLY" else 0.5))
        if not _ever_occurs(rule, start):
            self._spend(_STEPS_OF_A_BARREN_RULE)
            raise ValueError("its rule of repetition gives no date")

    def _complete_until(self, rule: Any, start: date) -> None:
        """An UNTIL with no time or zone is the end of that local day, and not its start in UTC."""
        until = rule.get("UNTIL", [None])[0]
        if until is None or getattr(until, "tzinfo", None) or not isinstance(start, datetime):
            return
        last = until if isinstance(until, datetime) else datetime.combine(until, time(23, 59, 59))
        zone = start.tzinfo or (ZoneInfo(self._zone_name) if self._zone_name else None)
        rule["UNTIL"] = [
            last.replace(tzinfo=zone).astimezone(UTC) if zone and last.year < 9999 else last
        ]

    def _spend(self, steps: float) -> None:
        self._steps += steps
        if self._steps > _MAX_STEPS:
            raise FeedError(f"its rules repeat more than the limit of {_MAX_STEPS:,} times in all")


def _is_short(rule: Any, start: date) -> bool:
    """Whether it ends soon enough to be given whole, whenever it takes place."""
    if "UNTIL" in rule:
        return day_of(rule["UNTIL"][0]) - start <= _SHORT_SPAN
    return bool(0 < rule.get("COUNT", [0])[0] <= _SHORT_COUNT)


def _ever_occurs(rule: Any, start: date) -> bool:
    """dateutil looks for a 30 February up to the year 9999, so the rule is tried just before it."""
    same_calendar = (isleap(start.year), date(start.year, 1, 1).weekday())
    year = next(y for y in _LAST_YEARS if (isleap(y), date(y, 1, 1).weekday()) == same_calendar)
    endless = vRecur({part: rule[part] for part in rule if part not in ("UNTIL", "COUNT")})
    begins = datetime.combine(start.replace(year=year), time())
    return any(rrulestr(endless.to_ical().decode(), dtstart=begins))  # type: ignore[no-untyped-call]
