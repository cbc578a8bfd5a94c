"""Finds the times of day in running text, and whether each is that of the doors, start or end."""

import re
from dataclasses import dataclass
from datetime import time
from typing import Literal, NamedTuple

from gleanery.core.values.dates.calendars import to_24_hours
from gleanery.core.values.dates.time_zones import zone_at
from gleanery.core.values.dates.words import TO, MaskedText

ClockRole = Literal["", "doors", "start", "end", "other"]

_LABELS: dict[ClockRole, str] = {
    "doors": r"doors?(?: open| time)?s?|einlass|einlaß|türöffnung|türen?|(?:ouverture des )?portes"
    r"|(?:apertura(?: de)? )?(?:puertas|porte)|(?:abertura d[ae]s? )?portas|(?:deur|deuren|zaal)"
    r"(?: open)?|insläpp|dörrar(?:na)?|døre(?:ne)?(?: åbner| åpner)?|ovet|otwarcie bram|bramy",
    "start": r"show(?: ?time| starts?)?|starts?(?: time)?|starting|begins?|beginn|\w+beginn|anfang"
    r"|music|concert|konzert|curtain|on stage|début|inicio|início|comienzo|inizio|aanvang"
    r"|początek|začátek|showstart",
    "end": r"ends?(?: time)?|until|till?|bis|ende|curfew|fin|fine|einde?|jusqu.à|hasta(?: las)?",
    "other": r"duration|run(?:ning)? ?time|length|dauer|länge|durée|duración|duração|durata|duur"
    r"|box office|abendkasse|kasse|on sale|presale|last (?:entry|admission)|opening (?:hours|times)"
    r"|öffnungszeiten|geöffnet|openingstijden|open daily|(?:gallery|museum|office) hours"
    r"|(?:galler(?:y|ies)|museum|library|shop) open",
}
_ANY_LABEL = "|".join(f"(?P<{role}>{words})" for role, words in _LABELS.items())
_AT = r"(?:at|um|ab|à|a las?|às|alle(?: ore)?|ore|om|vanaf|dès|from|kl\.?|klo|godz\.?|ca\.?|@)"
_LABEL_BEFORE = re.compile(rf"(?<!\w)(?:{_ANY_LABEL})[ :.\n–-]{{0,4}}(?:{_AT} ?)?$")
_LABEL_AFTER = re.compile(rf"[ (]{{0,2}}(?:{_ANY_LABEL})(?!\w)(?! ?:)")
_CLOCK_WORD_BEFORE = re.compile(r"(?<!\w)(?:kl\.?|klo|ore|alle|godz\.?|a las|às) ?$")
_WEAK_SIGN_BEFORE = re.compile(
    rf"(?:(?<!\w){_AT}|(?<!\w)h|time:?|zeit:?|tijd:?|[MWD]|20\d\d|\d\.\d\d?\.)[ ,.|·•\n–-]*$"
)
_UNIT = r"uhr|uur|u|h|hs|hrs?|horas|heures|hod"
_TO = re.compile(rf" ?{TO} ?")
_NO_CLOCK_AFTER = re.compile(r" ?(?:[€$£%]|eur|chf|kr\b|min|ago\b|[./]\d)")
_DAY_OF_A_MONTH = re.compile(r"(?<![\d.] )(?<![\d.]  )(?<![\d.]   )(?<!M)M+\.? $")
_OPENING_DAYS = re.compile(rf"W\.? ?{TO} ?W+[ .,:]*(?:\w+ )?$")


def _time_pattern(n: int) -> str:
    return (
        rf"(?P<hour{n}>[0-2]?\d)(?:(?P<mark{n}>[:.hu]| h | ?: ?)(?P<minute{n}>[0-5]\d)"
        rf"(?::(?P<second{n}>[0-5]\d)(?:[+-]\d\d:\d\d(?!:))?)?)?(?!\d)"
        rf"(?: ?(?P<half{n}>[ap])(?:\.? ?m\b\.?|(?<=\d[ap])\b)| ?(?P<unit{n}>{_UNIT})\b)?"
    )


_CLOCKS = re.compile(
    rf"(?<![\d$£€#/])(?<!\d[.,:]){_time_pattern(1)}(?:[ \n]?{TO}[ \n]?{_time_pattern(2)})?"
)
_FIRST_ONLY = re.compile(_time_pattern(1))


@dataclass(slots=True)
class Clock:
    """A time or a range of times. `start` and `end` are its offsets in the text."""

    start: int
    end: int
    at: time
    until: time | None = None
    role: ClockRole = ""
    zone: str = ""
    is_guess: bool = False
    """Whether "pm" was assumed."""


class _WrittenTime(NamedTuple):
    """The groups of `_time_pattern`, each empty if it is not written."""

    hour: str
    mark: str
    minute: str
    second: str
    half: str
    unit: str

    @classmethod
    def of(cls, found: re.Match[str], number: int, language: str) -> "_WrittenTime":
        groups = found.groupdict()
        parts = cls(*((groups.get(f"{name}{number}") or "").strip() for name in cls._fields))
        is_preposition = language == "de" and parts.half == "a"  # the German "am"
        return parts._replace(half="") if is_preposition else parts

    @property
    def is_certain(self) -> bool:
        return bool(self.half or self.unit or self.mark in (":", "h", "u"))

    @property
    def is_of_24_hours(self) -> bool:
        return bool(self.unit or self.second or self.hour[0] == "0")

    def to_time(self, half: str) -> time | None:
        hour = to_24_hours(int(self.hour), half)
        return time(hour % 24, int(self.minute or 0)) if hour <= 24 else None


def find_clocks(text: str, masked: MaskedText) -> list[Clock]:
    """Find the times, and mask them."""
    clocks: list[Clock] = []
    at = 0
    while found := masked.search(_CLOCKS, at):
        clock = _parse_clock(found, masked)
        if clock is None and found["hour2"]:  # in "May 5 - 7pm", only the second is a time
            first = _FIRST_ONLY.match(masked.text, found.start())
            assert first is not None
            clock, at = _parse_clock(first, masked), first.end()
        else:
            at = found.end()
        if clock:
            if zone := zone_at(text, clock.end, masked.language):
                clock.zone, clock.end = zone["zone"], zone.end()
                _add_end_after_zone(clock, text, masked)
                at = clock.end
            _add_role(clock, masked, clocks[-1].end if clocks else 0)
            at = max(at, clock.end)
            clocks.append(clock)
    masked.mask([(clock.start, clock.end) for clock in clocks], "T")
    return clocks


def _add_end_after_zone(clock: Clock, text: str, masked: MaskedText) -> None:
    """As in "8pm ET – 10pm ET"."""
    between = _TO.match(masked.text, clock.end)
    found = _FIRST_ONLY.match(masked.text, between.end()) if between and not clock.until else None
    if found and (end := _parse_clock(found, masked)):
        zone = zone_at(text, end.end, masked.language)
        if zone is None or zone["zone"] == clock.zone:
            clock.until, clock.end = end.at, zone.end() if zone else end.end


def _parse_clock(found: re.Match[str], masked: MaskedText) -> Clock | None:
    start, end = (_WrittenTime.of(found, number, masked.language) for number in (1, 2))
    if not _is_clock(found, start, end, masked):
        return None
    half = start.half or end.half
    first, last = start.to_time(half), end.to_time(end.half) if end.hour else None
    if first and last and half and not start.half and first > last:  # "11 to 2pm"
        first = start.to_time("a" if half == "p" else "p")
    if first is None or (end.hour and last is None):
        return None
    is_plain = not (half or start.is_of_24_hours)
    if masked.language == "en" and is_plain and 1 <= first.hour <= 8:
        return Clock(*found.span(), _as_pm(first), _as_pm(last) if last else None, is_guess=True)
    return Clock(*found.span(), first, last)


def _as_pm(at: time) -> time:
    return at.replace(hour=to_24_hours(at.hour, "p"))


def _is_clock(
    found: re.Match[str], start: _WrittenTime, end: _WrittenTime, masked: MaskedText
) -> bool:
    """Tell a time or a range of times from a price, a duration or a date."""
    before = masked.before(found.start())
    if end.hour and not (end.is_certain or end.mark or _CLOCK_WORD_BEFORE.search(before)):
        return False
    if start.is_certain:
        return bool(end.hour) or not _is_duration(found[0], start.hour)
    if end.is_certain:
        if start.mark:  # "3.05 - 8pm" opens with a date
            return not (0 < int(start.minute) <= 12 and " " in found[0][:7])
        return not _DAY_OF_A_MONTH.search(before)
    if _NO_CLOCK_AFTER.match(masked.text, found.end()):
        return False
    after = masked.text[found.end() : found.end() + 5]
    if _CLOCK_WORD_BEFORE.search(before):
        return bool(start.mark) or not after.startswith((" M", " de M"))
    if start.mark:
        return _is_dotted_time(int(start.minute), before, after, is_range=bool(end.hour))
    return masked.language == "en" and _is_bare_hour(int(start.hour), before, after)


def _is_duration(written: str, hour: str) -> bool:
    """As `2h30` and `24h` are."""
    is_short = int(hour) < 7 and hour[0] != "0"
    is_in_hours = "h" in written and ":" not in written and "uhr" not in written
    return is_in_hours and (is_short or written in ("24h", "24 h"))


def _is_dotted_time(minute: int, before: str, after: str, *, is_range: bool) -> bool:
    """Whether `20.30` is a time. `20.05` is a day, unless it is labelled as a time."""
    label = _LABEL_BEFORE.search(before)
    if minute % 5 or (0 < minute <= 12 and (not label or after.startswith("."))):
        return False
    is_alone = before.endswith("\n") and after[:1] in ("", "\n") and minute % 15 == 0
    return bool(label or is_range or is_alone or _WEAK_SIGN_BEFORE.search(before))


def _is_bare_hour(hour: int, before: str, after: str) -> bool:
    """As in "Doors 7 / Show 8"."""
    label = _LABEL_BEFORE.search(before)
    is_last = after[:2].strip(" ")[:1] in ("", *"\n/|,;")
    is_labelled = label and label[0].startswith(("door", "show")) and "\n" not in label[0]
    return bool(is_labelled and is_last and 4 < hour < 12)


def _add_role(clock: Clock, masked: MaskedText, floor: int) -> None:
    """Give the clock the role of its label. The search goes no further back than `floor`."""
    start = max(floor, clock.start - 40)
    if found := _LABEL_BEFORE.search(masked.lower, start, clock.start):
        after = _LABEL_AFTER.match(masked.lower, clock.end)
        if not (after and "\n" in found[0]):
            clock.role, clock.start = _role_of(found), found.start()
            return
    if found := _LABEL_AFTER.match(masked.lower, clock.end):
        rest = masked.text[found.end() : found.end() + 6].lstrip(" @")
        is_phrase = rest[:1].isalnum() and rest[0].islower()
        if _role_of(found) in ("doors", "start") and not is_phrase:
            clock.role, clock.end = _role_of(found), found.end()
            return
    if clock.until and _OPENING_DAYS.search(masked.before(clock.start)):
        clock.role = "other"


def _role_of(label: re.Match[str]) -> ClockRole:
    return next(role for role in _LABELS if label[role])
