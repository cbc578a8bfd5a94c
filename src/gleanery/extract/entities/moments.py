"""Moments in ISO 8601, from what markup gives as one."""

import re
from datetime import time

from gleanery.core.values.calendars import has_buddhist_years, replace_buddhist_years
from gleanery.core.values.time_zones import find_zone, meaning_with_offset, with_offset
from gleanery.extract.entities.draft import Props
from gleanery.extract.entities.page import Page
from gleanery.extract.entities.when.days import Day

_LOOSE = re.compile(
    r"(\d{4})-(\d\d?)-(\d\d?)(?:(?:T| ?[A-Z]{0,4} ?)(\d\d?):(\d\d)(?::(\d\d)(?:\.\d+)?)?"
    r" ?(?:(Z|UTC)|(?:GMT|UTC)?([+-])(\d\d?)(?::?(\d\d))?)?|T)?"
)
_COMPACT = re.compile(r"^(\d{4})(\d\d)(\d\d)T(\d\d)(\d\d)(\d\d)")
_WITH_OFFSET = re.compile(r"[\d-]{10}T[\d:]{8}[+-]\d\d:\d\d")
_OFFSET = re.compile(r"(?:GMT|UTC| )([+-]\d\d):?(\d\d)\b")


def iso_moment(page: Page, text: str) -> str:
    """Empty if the text states no day with its year."""
    if re.search(r"2[4-6]\d\d", text) and _counts_buddhist_years(page):
        text = replace_buddhist_years(text)
    if found := _LOOSE.fullmatch(_COMPACT.sub(r"\1-\2-\3T\4:\5:\6", text)):
        day = Day(*map(int, found.groups()[:3]))
        hour, minute, second, utc, sign, hours, minutes = found.groups()[3:]
        if not day.exists or not day.year:
            return ""
        if hour is None or int(hour) > 23 or max(int(minute), int(second or 0)) > 59:
            return written(day)
        zone = "+00:00" if utc else ""
        if sign and int(hours) < 15 and int(minutes or 0) < 60:
            zone = f"{sign}{int(hours):02}:{minutes or '00'}"
        return written(day, time(int(hour), int(minute), int(second or 0))) + zone
    offset = _OFFSET.search(text)
    when = page.scan(re.sub(r"^(\w+ \w+ \d+) ([\d:]{8}) \w* ?(\d{4})", r"\1 \3 \2", text[:100]))
    if not when.mentions or not when.mentions[0].first.year:
        return ""
    at = when.clocks[0].at if when.clocks else None
    moment = written(when.mentions[0].first, at)
    is_zoned = offset and "T" in moment and abs(int(offset[1])) < 15 and int(offset[2]) < 60
    if offset and is_zoned:
        return f"{moment}{offset[1]}:{offset[2]}"
    zone = when.clocks[0].zone if "T" in moment else ""
    return (zone and with_offset(moment, zone, page.culture)) or moment


def _counts_buddhist_years(page: Page) -> bool:
    return has_buddhist_years(page.text[:5_000], page.culture.language, page.culture.territory)


def drop_wrong_offsets(page: Page, props: Props, zone: str) -> None:
    """A template writes one offset all year. The zone that the text names counts before it."""
    named = find_zone(zone, page.culture)
    for name in ("startDate", "endDate", "doorTime"):
        moment = props.get(name)
        if isinstance(moment, str) and _WITH_OFFSET.fullmatch(moment):
            if named and named.name and not meaning_with_offset(named, moment):
                props[name] = moment[:19]


def written(day: Day, at: time | None = None) -> str:
    """No more precise than what is known."""
    if not day.exists:
        return ""
    text = "-".join([f"{day.year:04}", *(f"{part:02}" for part in day[1:] if part)])
    return f"{text}T{at.isoformat()}" if at and day.day else text
