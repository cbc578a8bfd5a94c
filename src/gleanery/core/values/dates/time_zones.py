"""Time zones as people write them: `EST`, `Pacific Time`, `UTC+2`, `Europe/Berlin`."""

import re
from datetime import datetime, timedelta, timezone, tzinfo
from functools import cache, lru_cache
from typing import NamedTuple
from zoneinfo import ZoneInfo, available_timezones

from gleanery.core.values.context import Culture
from gleanery.core.word_lists import load_toml, phrase_pattern

_NAMES = load_toml(__package__, "time_zones.toml")
_ENTRIES = {name.casefold(): entry for entry in _NAMES["zones"] for name in entry["names"]}
_ORDINARY_WORDS = frozenset(map(str.casefold, _NAMES["words"]))
_OFFSET = r"(?:UTC|GMT) ?([-+−–])(1[0-4]|0?\d)(?::?([034][05]))?(?![\d:])"
_PLACE = r"(?:Africa|America|Asia|Atlantic|Australia|Europe|Indian|Pacific|US)(?:/[\w-]+){1,2}"
_CLOCK_END = re.compile(
    r"\d(?:[:.h]\d\d)*(?: ?(?:[ap]\.?m\b\.?|uhr\b|uur\b|h(?:rs?)?\b))"
    r"|\d(?:[:.h]\d\d)+(?![\d.])|\b(?:noon|midnight)\b",
    re.I,
)
_HALF_DAY = re.compile(r"(?:[ap]\.?m\.?|noon|midnight)$", re.I)
_WORD_FOLLOWS = re.compile(r" [^\W\d]")
_TIME_FOLLOWS = re.compile(r" \d\d?[:.hH]")
_LONGEST_CELL = 200
_ANY_CULTURE = Culture()


class NamedZone(NamedTuple):
    name: str | None
    """As the tz database has it, or `UTC+02:00`. None if any of `rivals` may be meant."""
    rivals: tuple[str, ...] = ()
    """What else the writer may have meant."""

    @property
    def meanings(self) -> tuple[str, ...]:
        return (self.name, *self.rivals) if self.name else self.rivals


def find_zone(written: str, culture: Culture = _ANY_CULTURE) -> NamedZone | None:
    """None if the text names no zone."""
    key = " ".join(written.split()).strip("()").casefold()
    if entry := _ENTRIES.get(key):
        local = entry.get("in", {})
        if settled := local.get(culture.territory) or local.get(culture.language):
            return NamedZone(settled)
        return NamedZone(entry.get("zone"), tuple(entry.get("rivals", ())))
    if offset := re.fullmatch(_OFFSET, re.sub(r"^(?=[-+])", "utc", key), re.I):
        sign = "+" if offset[1] == "+" else "-"
        return NamedZone(f"UTC{sign}{int(offset[2]):02}:{offset[3] or '00'}")
    return NamedZone(name) if (name := _database_names().get(key)) else None


@lru_cache(maxsize=256)
def tzinfo_of(written: str, culture: Culture = _ANY_CULTURE) -> tzinfo | None:
    """None if the text names no zone, or leaves open which."""
    zone = find_zone(written, culture)
    if zone is None or zone.name is None:
        return None
    if offset := re.fullmatch(_OFFSET, zone.name):
        shift = timedelta(hours=int(offset[2]), minutes=int(offset[3]))
        return timezone(shift if offset[1] == "+" else -shift)
    return ZoneInfo(zone.name)


def sure_tzinfo(written: str, culture: Culture = _ANY_CULTURE) -> tzinfo | None:
    """Like `tzinfo_of`, but None also if a zone on another continent has the name."""
    zone = find_zone(written, culture)
    continents = {name.partition("/")[0] for name in zone.meanings} if zone else set()
    return tzinfo_of(written, culture) if len(continents) == 1 else None


def meaning_with_offset(zone: NamedZone, moment: str) -> str | None:
    """The one of a zone's meanings that has the same offset as this moment."""
    return next((name for name in zone.meanings if with_offset(moment[:19], name) == moment), None)


def with_offset(moment: str, written: str, culture: Culture = _ANY_CULTURE) -> str | None:
    """A local time in ISO 8601, with the offset that the zone has at that time."""
    zone = sure_tzinfo(written, culture)
    return datetime.fromisoformat(moment).replace(tzinfo=zone).isoformat() if zone else None


def zone_at(text: str, at: int, language: str) -> re.Match[str] | None:
    """The zone that is named at `at`, which is the end of a time of day. Its group is `zone`."""
    found = _pattern().match(text, at)
    if found is None:
        return None
    name, is_english = found["zone"], bool(_HALF_DAY.search(text, max(0, at - 8), at))
    if found["place"]:
        return found if find_zone(name) else None
    if name.casefold() in _ORDINARY_WORDS and _WORD_FOLLOWS.match(text, found.end("zone")):
        return None  # "7pm Central Library"
    if len(name) == 2 and not is_english:  # "20H ET 22H"
        is_usual = language not in ("fr", "pt") and not _TIME_FOLLOWS.match(text, found.end())
        return found if is_usual and name.isupper() else None
    is_short = len(name) <= 4 and name.isascii()
    may_be_lower = is_english or name in ("utc", "gmt", "cet", "cest")
    return found if name.isupper() or not is_short or may_be_lower else None


def split_zone(text: str, language: str) -> tuple[str, str]:
    """The text without the zone that follows its time of day, and that zone as it is written."""
    for clock in _CLOCK_END.finditer(text) if len(text) <= _LONGEST_CELL else ():
        if found := zone_at(text, clock.end(), language):
            rest = text[found.end() :]
            shorter, again = split_zone(rest, language)  # "8pm ET to 10pm ET"
            rest = shorter if again == found["zone"] else rest
            return text[: found.start()] + rest, found["zone"]
    return text, ""


@cache
def _database_names() -> dict[str, str]:
    return {name.casefold(): name for name in available_timezones() if "/" in name}


@cache
def _pattern() -> re.Pattern[str]:
    known = phrase_pattern(name for entry in _NAMES["zones"] for name in entry["names"])
    return re.compile(
        rf",? ?(?P<open>[(（\[])?(?P<zone>{_OFFSET}|(?P<place>{_PLACE})|{known})(?![\w'’])"
        r"(?(open)[)）\]]?)",
        re.I,
    )
