"""The date in a cell, read day first and month first so that its column can choose.

Also tells a text that has only grown older, as "3 hours ago" does, from one that has changed.
"""

import re
from datetime import datetime, timedelta, tzinfo
from difflib import SequenceMatcher
from functools import lru_cache
from itertools import product
from typing import NamedTuple

from gleanery.core.records import utc_now
from gleanery.core.text import ascii_digits
from gleanery.core.values.context import Culture, DateOrder
from gleanery.core.values.dates.calendars import Day, full_year, to_24_hours, to_gregorian
from gleanery.core.values.dates.time_zones import split_zone, sure_tzinfo
from gleanery.core.values.dates.words import (
    FILLERS,
    NAMED_DAYS,
    UNIT_SECONDS,
    Unit,
    is_doubtful_month,
    relative_unit,
    vocabularies,
)

_CLOCK = re.compile(
    r"(?:(?<=\d)t|(?<![\d:]))(?P<hour>[0-2]?\d)"
    r"(?:[:h](?P<minute>[0-5]\d)(?::(?P<second>[0-5]\d)(?:\.\d+)?)?(?!\d)|(?=\s?[ap]\.?m\b))"
    r"(?:\s?(?P<half>[ap])\.?m\b\.?)?"
    r"(?:\s?(?P<utc>z|utc|gmt)\b)?(?:\s?(?P<offset>\+[01]\d:?\d\d|-[01]\d:?[034][05])(?!\d))?"
)
_YEAR = r"(?P<year>[12]\d{3})(?!\d)"
_DAY = r"(?<!\d)(?P<day>[0-3]?\d)(?!\d)(?:st|nd|rd|th|er|º|°)?"
_MONTH = r"(?<![^\W\d])(?P<month>[^\W\d_]{3,})\.?"
_GAP = r"[\s.,/-]*(?:(?:of|de|del)\s)?"
_YEAR_FIRST = re.compile(
    rf"(?<![\d.-]){_YEAR}\s?[-/.年년]\s?(\d\d?)\s?[-/.月월]\s?(\d\d?)(?!\d)[日일]?"
)
_YEAR_LAST = re.compile(r"(?<![\d.-])(\d\d?)([-/]|\. ?)(\d\d?)\2([12]\d{3}|\d\d)(?!\d)")
_WORDED = [
    re.compile(pattern)
    for pattern in (
        _DAY + _GAP + _MONTH + _GAP + _YEAR,
        _MONTH + _GAP + _DAY + _GAP + _YEAR,
        _YEAR + _GAP + _MONTH + _GAP + _DAY,
        _DAY + "[- ]" + _MONTH + r"(?:-| '?)(?P<year>\d\d)(?!\d)",
        _MONTH + _GAP + _YEAR,
        _DAY + _GAP + _MONTH,
        _MONTH + _GAP + _DAY,
    )
]
_ONE = re.compile(r"\b(?:an?|one|eine[mr]|une?|una|uma?|een)\b")
_MAY_BE_A_DATE = re.compile("|".join([r"\d", "ago", "now", *map(re.escape, NAMED_DAYS)]))
_MAX_LABEL_WORDS = 3
_MAX_PHRASE_WORDS = 5

_ANY_LANGUAGE = ""
_CONTEXT_WORDS = 3
_MAX_COMPARED_WORDS = 3000
_SHORT_AGE = re.compile(r"(\d{1,3}) ?(s|sec|m|min|h|hr|d|day|w|wk|mo|y|yr|hour|week|month|year)s?")
_PUNCTUATION = "()[].,;:·|*_"


class DateCell(NamedTuple):
    day_first: Day | None = None
    month_first: Day | None = None
    ago: tuple[int, Unit] | None = None
    clock: str = ""
    label: str = ""
    """Any other words in the cell, such as `published`."""
    dotted: bool = False
    """Whether it is written as in `1.2.2026`, which puts the day first."""
    zone: tzinfo | None = None
    """The zone that the cell names after its time, as in `8pm EST`."""

    @property
    def yearless(self) -> bool:
        return self.day_first is not None and self.day_first.year is None

    @property
    def ambiguous(self) -> bool:
        return bool(self.day_first and self.month_first) and self.day_first != self.month_first

    def iso(self, order: DateOrder, now: datetime) -> str | None:
        """ISO 8601, as precise as the cell is. None if the column's order rules it out."""
        if self.ago:
            count, unit = self.ago
            moment = now - timedelta(seconds=count * UNIT_SECONDS[unit])
            if UNIT_SECONDS[unit] < UNIT_SECONDS["day"]:
                return moment.isoformat(timespec="seconds")
            return self._with_clock(moment.date().isoformat())
        reading = self.day_first if order == "dmy" else self.month_first
        if reading is None:
            return None
        if reading.year is None:  # lists drop the year from dates that are near
            reading = reading._replace(year=_nearest_year(reading.month or 1, now))
        if not reading.exists:
            return None
        return self._with_clock(reading.iso()) if reading.day else reading.iso()

    def _with_clock(self, day: str) -> str:
        if self.zone is None or len(self.clock) != len("T20:00:00"):
            return day + self.clock
        return datetime.fromisoformat(day + self.clock).replace(tzinfo=self.zone).isoformat()


@lru_cache(maxsize=8192)
def scan_date(text: str, language: str, territory: str | None = None) -> DateCell | None:
    """The one date that the text states, or None if it has none, several, or is prose."""
    if not 2 <= len(text) <= 80:
        return None
    if language == "en" and not _MAY_BE_A_DATE.search(text.lower()):
        return None
    text, zone_name = split_zone(text, language)
    zone = sure_tzinfo(zone_name, Culture(language, territory)) if zone_name else None
    if zone_name and zone is None:
        return None
    gregorian = to_gregorian(ascii_digits(text.lower()), language, territory)
    if gregorian is None:
        return None
    text, clock = _remove_clock(gregorian)
    found = _parse_numeric(text) or _parse_worded(text, language) or _parse_relative(text, language)
    if found is None:
        return None
    cell, rest = found
    label = _parse_label(rest, language)
    return None if label is None else cell._replace(clock=clock, label=label, zone=zone)


def parse_absolute_date(text: str, culture: Culture) -> str | None:
    """A year, month or day in ISO 8601. "Yesterday" and dates with no year are not taken."""
    if found := re.match(r"([12]\d{3})(?:[-/](0?[1-9]|1[0-2]))?$", text.strip()):
        return Day(int(found[1]), int(found[2]) if found[2] else None, None).iso()
    cell = scan_date(re.sub(r"(?<=\d)T\d.*", "", text.strip()), culture.language)
    if cell is None or cell.ago or cell.yearless:
        return None
    orders: tuple[DateOrder, ...] = (culture.date_order, "dmy", "mdy")
    day = next(filter(None, (cell.iso(order, utc_now()) for order in orders)), None)
    return day and day[:10]


def _parse_label(rest: str, language: str) -> str | None:
    """The words beside a date, without fillers and weekdays. None if they are more than a label."""
    words = [word for word in re.findall(r"\w+", rest) if word not in FILLERS]
    if any(character.isdigit() for word in words for character in word):
        return None
    for vocabulary in vocabularies(language) if words else ():
        if vocabulary.weekdays.intersection(words):
            words = [word for word in words if word not in vocabulary.weekdays]
            break
    return " ".join(words) if len(words) <= _MAX_LABEL_WORDS else None


def _remove_clock(text: str) -> tuple[str, str]:
    text = re.sub(r"(?<![\d.:])(\d\d?)(?:\.(\d\d))? uhr", lambda m: f"{m[1]}:{m[2] or '00'}", text)
    text = re.sub(r"\bmidnight\b", "0:00", re.sub(r"\bnoon\b", "12:00", text))
    found = _CLOCK.search(text)
    if found is None:
        return text, ""
    hour = to_24_hours(int(found["hour"]), found["half"])
    if hour > 23:
        return text, ""
    clock = f"T{hour:02}:{found['minute'] or '00'}:{found['second'] or '00'}"
    offset = found["offset"]
    # `10:00-12:00` is a span of time, unless the rest is written as ISO 8601 has it.
    is_formal = found["second"] or found["utc"] or found[0][0] == "t"
    if offset and (offset[0] == "+" or is_formal):
        clock += f"{offset[:3]}:{offset[-2:]}"
    elif found["utc"]:
        clock += "+00:00"
    rest = text[found.end() :]
    if until := re.match(r"\s?(?:[-–—]|to|bis)\s?", rest):
        end = _CLOCK.match(rest, until.end())
        rest = rest[end.end() :] if end else rest
    return f"{text[: found.start()]} {rest}", clock


def _valid_day(year: int | None, month: int, day: int | None) -> Day | None:
    found = Day(year, month, day)
    return found if found.exists else None


def _nearest_year(month: int, now: datetime) -> int:
    """The year that puts the month at most one month ahead of now, and else in the past."""
    if month > now.month + 1:
        return now.year - 1
    return now.year + 1 if (now.month, month) == (12, 1) else now.year


def _text_around(found: re.Match[str]) -> str:
    return f"{found.string[: found.start()]} {found.string[found.end() :]}"


def _parse_numeric(text: str) -> tuple[DateCell, str] | None:
    if found := _YEAR_FIRST.search(text):
        day = _valid_day(int(found[1]), int(found[2]), int(found[3]))
        return (DateCell(day, day), _text_around(found)) if day else None
    if found := _YEAR_LAST.search(text):
        first, mark, second, year = found.groups()
        if mark != "/" and len(first + second + year) < 6:
            return None  # `1.2.10` is a version
        day_first = _valid_day(full_year(year), int(second), int(first))
        month_first = _valid_day(full_year(year), int(first), int(second))
        if day_first or month_first:
            return DateCell(day_first, month_first, dotted=mark[0] == "."), _text_around(found)
    return None


def _parse_worded(text: str, language: str) -> tuple[DateCell, str] | None:
    for pattern in _WORDED:
        for found in pattern.finditer(text):
            names = (words.months.get(found["month"]) for words in vocabularies(language))
            if month := next(filter(None, names), None):
                parts, rest = found.groupdict(), _text_around(found)
                is_partial = "day" not in parts or "year" not in parts
                if is_partial and rest.strip() and is_doubtful_month(found["month"], language):
                    continue  # "MacBook Pro 2021"
                year = full_year(parts["year"]) if "year" in parts else None
                day = _valid_day(year, month, int(parts["day"]) if "day" in parts else None)
                return (DateCell(day, day), rest) if day else None
    return None


def _parse_relative(text: str, language: str) -> tuple[DateCell, str] | None:
    words = text.replace("’", "'").replace(",", " ").replace("+", "").strip("() ").split()
    if len(words) > _MAX_PHRASE_WORDS + _MAX_LABEL_WORDS:
        return None
    if words[-2:] == ["just", "now"]:
        return DateCell(ago=(0, "second")), " ".join(words[:-2])
    for word in words:
        if word in NAMED_DAYS:
            rest = " ".join(other for other in words if other != word)
            return DateCell(ago=(-NAMED_DAYS[word], "day")), rest
    if not re.search(r"\d", text) and "ago" not in words and language == "en":
        return None
    for start in range(len(words)):
        phrase = " ".join(words[start:])
        phrase = phrase if re.search(r"\d", phrase) else _ONE.sub("1", phrase, count=1)
        numbers = re.findall(r"\d+", phrase)
        if len(numbers) == 1 and len(numbers[0]) <= 3 and len(phrase) > len(numbers[0]) + 1:
            if found := relative_unit(re.sub(r"\d+", "#", phrase), language):
                unit, direction = found
                return DateCell(ago=(-direction * int(numbers[0]), unit)), " ".join(words[:start])
    return None


def is_age(text: str) -> bool:
    """Whether the text is one like "3 hours ago"."""
    day = scan_date(text, _ANY_LANGUAGE)
    return bool(day and day.ago)


def has_only_aged(before: str, after: str) -> bool:
    """Whether the texts differ in nothing but ages that have grown."""
    if _is_older(before, after):
        return True
    old, new = before.split(), after.split()
    if max(len(old), len(new)) > _MAX_COMPARED_WORDS:
        return False
    edits = (edit for edit in SequenceMatcher(None, old, new).get_opcodes() if edit[0] != "equal")
    # Each edit, with a few words on either side, must be an age that has grown.
    return all(
        any(
            _is_older(" ".join(old[a - left : b + right]), " ".join(new[c - left : d + right]))
            for left, right in product(range(min(_CONTEXT_WORDS, a, c) + 1), range(_CONTEXT_WORDS))
        )
        for _, a, b, c, d in edits
    )


def is_older_in_short(before: str, after: str) -> bool:
    """Compare ages like `3h` and `2d`. The caller must know that they are not durations."""
    old, new = (_SHORT_AGE.fullmatch(text.lower()) for text in (before, after))
    return bool(old and new and _is_older(f"{old[1]}{old[2]} ago", f"{new[1]}{new[2]} ago"))


def _is_older(before: str, after: str) -> bool:
    old, new = (scan_date(text.strip(_PUNCTUATION), _ANY_LANGUAGE) for text in (before, after))
    if not (old and old.ago and new) or old.label != new.label:
        return False
    if new.ago is None:  # sites give the date once an item is a few days old
        return True
    (old_count, old_unit), (new_count, new_unit) = old.ago, new.ago
    return old_count * UNIT_SECONDS[old_unit] <= new_count * UNIT_SECONDS[new_unit]
