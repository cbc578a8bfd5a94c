"""Times of day in a text, and what each is the time of."""

import re
from dataclasses import dataclass
from datetime import time
from typing import Literal

from gleanery.core.values.time_zones import zone_at
from gleanery.extract.entities.when.words import TO, Shape

Role = Literal["", "doors", "start", "end", "other"]

_LABELS: dict[Role, str] = {
    "doors": r"doors?(?: open| time)?s?|einlass|einlaß|türöffnung|türen?|(?:ouverture des )?portes"
    r"|(?:apertura(?: de)? )?(?:puertas|porte)|(?:abertura d[ae]s? )?portas|(?:deur|deuren|zaal)"
    r"(?: open)?|insläpp|dörrar(?:na)?|døre(?:ne)?(?: åbner| åpner)?|ovet|otwarcie bram|bramy",
    "start": r"show(?: ?time| starts?)?|starts?(?: time)?|starting|begins?|beginn|\w+beginn|anfang"
    r"|music|concert|konzert|curtain|on stage|début|inicio|início|comienzo|inizio|aanvang"
    r"|początek|začátek|showstart",
    "end": r"ends?(?: time)?|until|till?|bis|ende|curfew|fin|fine|einde?|jusqu.à|hasta(?: las)?",
    "other": r"duration|run(?:ning)? ?time|length|dauer|länge|durée|duración|duração|durata|duur"
    r"|box office|abendkasse|kasse|on sale|presale|last (?:entry|admission)|opening (?:hours|times)"
    r"|öffnungszeiten|geöffnet|openingstijden|open daily|(?:gallery|museum|office) hours",
}
_ANY_LABEL = "|".join(f"(?P<{role}>{words})" for role, words in _LABELS.items())
_AT = r"(?:at|um|ab|à|a las?|às|alle(?: ore)?|ore|om|vanaf|dès|from|kl\.?|klo|godz\.?|ca\.?|@)"
_LABEL_BEFORE = re.compile(rf"(?<!\w)(?:{_ANY_LABEL})[ :.\n–-]{{0,4}}(?:{_AT} ?)?$")
_LABEL_AFTER = re.compile(rf"[ (]{{0,2}}(?:{_ANY_LABEL})(?!\w)(?! ?:)")
_CUE_BEFORE = re.compile(r"(?<!\w)(?:kl\.?|klo|ore|alle|godz\.?|a las|às) ?$")
_SOFT_CUE_BEFORE = re.compile(
    rf"(?:(?<!\w){_AT}|time:?|zeit:?|tijd:?|[MWD]|20\d\d|\d\.\d\d?\.)[ ,.|·•\n–-]*$"
)
_UNIT = r"uhr|uur|u|h|hs|hrs?|horas|heures|hod"


def _clock(n: int) -> str:
    return (
        rf"(?P<hour{n}>[0-2]?\d)(?:(?P<mark{n}>[:.hu]| h | ?: ?)(?P<minute{n}>[0-5]\d)"
        rf"(?::(?P<second{n}>[0-5]\d)(?:[+-]\d\d:\d\d(?!:))?)?)?(?!\d)"
        rf"(?: ?(?P<half{n}>[ap])(?:\.? ?m\b\.?|(?<=\d[ap])\b)| ?(?P<unit{n}>{_UNIT})\b)?"
    )


_CLOCKS = re.compile(rf"(?<![\d$£€#/])(?<!\d[.,:]){_clock(1)}(?:[ \n]?{TO}[ \n]?{_clock(2)})?")
_FIRST_ONLY = re.compile(_clock(1))
_TO = re.compile(rf" ?{TO} ?")
_NO_CLOCK_AFTER = re.compile(r" ?(?:[€$£%]|eur|chf|kr\b|min|ago\b|[./]\d)")
_DAY_OF_A_MONTH = re.compile(r"(?<![\d.] )(?<![\d.]  )(?<![\d.]   )(?<!M)M+\.? $")
_OPENING_DAYS = re.compile(rf"W\.? ?{TO} ?W+[ .,:]*(?:\w+ )?$")


@dataclass(slots=True)
class Clock:
    start: int
    end: int
    at: time
    until: time | None = None
    role: Role = ""
    zone: str = ""
    is_guess: bool = False
    """Whether "pm" was assumed."""


def find_clocks(text: str, shape: Shape) -> list[Clock]:
    """The times, which are then masked in the shape."""
    clocks: list[Clock] = []
    at = 0
    while found := _CLOCKS.search(shape.text, at):
        clock = _read(found, shape)
        if clock is None and found["hour2"]:  # in "May 5 - 7pm", only the second is a time
            first = _FIRST_ONLY.match(shape.text, found.start())
            assert first is not None
            clock, at = _read(first, shape), first.end()
        else:
            at = found.end()
        if clock:
            if zone := zone_at(text, clock.end, shape.language):
                clock.zone, clock.end = zone["zone"], zone.end()
                _add_end_after_zone(clock, text, shape)
                at = clock.end
            _label(clock, shape, clocks[-1].end if clocks else 0)
            at = max(at, clock.end)
            clocks.append(clock)
    shape.mask([(clock.start, clock.end) for clock in clocks], "T")
    return clocks


def _add_end_after_zone(clock: Clock, text: str, shape: Shape) -> None:
    """As in "8pm ET – 10pm ET"."""
    between = _TO.match(shape.text, clock.end)
    found = _FIRST_ONLY.match(shape.text, between.end()) if between and not clock.until else None
    if found and (end := _read(found, shape)):
        zone = zone_at(text, end.end, shape.language)
        if zone is None or zone["zone"] == clock.zone:
            clock.until, clock.end = end.at, zone.end() if zone else end.end


def _read(found: re.Match[str], shape: Shape) -> Clock | None:
    parts = found.groupdict()
    if shape.language == "de":  # "am" is a preposition
        parts |= {f"half{n}": None for n in "12" if parts.get(f"half{n}") == "a"}
    if not _is_clock(found, parts, shape):
        return None
    last = _time(parts, 2, parts.get("half2")) if parts.get("hour2") else None
    half = parts["half1"] or parts.get("half2")
    first = _time(parts, 1, half)
    if first and last and half == "p" and not parts["half1"] and first > last:
        first = _time(parts, 1, "a")
    elif first and last and half == "a" and not parts["half1"] and first > last:
        first = _time(parts, 1, "p")
    if first is None or (parts.get("hour2") and last is None):
        return None
    is_plain = not (half or parts["unit1"] or parts["second1"] or parts["hour1"][0] == "0")
    is_guess = shape.language == "en" and is_plain and 1 <= first.hour <= 8
    if is_guess:
        first = first.replace(hour=first.hour + 12)
        last = last.replace(hour=last.hour + 12) if last and last.hour < 12 else last
    return Clock(*found.span(), first, last, is_guess=is_guess)


def _is_clock(found: re.Match[str], parts: dict[str, str | None], shape: Shape) -> bool:
    text, is_range = shape.text, bool(parts.get("hour2"))
    marks = [(parts.get(f"mark{n}") or "").strip() for n in "12"]
    sure = [
        bool(parts.get(f"half{n}") or parts.get(f"unit{n}") or mark in (":", "h", "u"))
        for n, mark in zip("12", marks, strict=True)
    ]
    before = shape.before(found.start())
    if not any(sure) and _NO_CLOCK_AFTER.match(text, found.end()):
        return False
    if is_range and not (sure[1] or marks[1] or _CUE_BEFORE.search(before)):
        return False
    if sure[0]:
        is_short = int(found["hour1"]) < 7 and found["hour1"][0] != "0"
        is_length = (is_short or found[0] in ("24h", "24 h")) and "h" in found[0] and not is_range
        return not is_length or ":" in found[0] or "uhr" in found[0]
    if sure[1]:
        is_day = not marks[0] and _DAY_OF_A_MONTH.search(before)
        is_date = marks[0] and 0 < int(found["minute1"]) <= 12 and " " in found[0][:7]
        return not (is_day or is_date)
    if _CUE_BEFORE.search(before):
        return bool(marks[0]) or not text.startswith((" M", " de M"), found.end())
    label = _LABEL_BEFORE.search(before) if marks[0] or shape.language == "en" else None
    if not marks[0]:  # "Doors 7 / Show 8"
        is_last = text[found.end() : found.end() + 2].strip(" ")[:1] in ("", *"\n/|,;")
        is_named = label and label[0].startswith(("door", "show")) and "\n" not in label[0]
        return bool(is_named and is_last and 4 < int(found["hour1"]) < 12)
    minute = int(found["minute1"])
    if minute % 5 or (0 < minute <= 12 and (not label or text.startswith(".", found.end()))):
        return False  # 20.05 is a day
    is_alone = before.endswith("\n") and text[found.end() : found.end() + 1] in ("", "\n")
    is_alone = is_alone and minute % 15 == 0
    return bool(label or is_range or is_alone or _SOFT_CUE_BEFORE.search(before))


def _time(parts: dict[str, str | None], n: int, half: str | None) -> time | None:
    hour = int(parts[f"hour{n}"] or 0)
    if half and hour <= 12:
        hour = hour % 12 + 12 * (half == "p")
    return time(hour % 24, int(parts[f"minute{n}"] or 0)) if hour <= 24 else None


def _label(clock: Clock, shape: Shape, floor: int) -> None:
    """`floor` is the end of the time before, with any label that followed it."""
    start = max(floor, clock.start - 40)
    if found := _LABEL_BEFORE.search(shape.lower, start, clock.start):
        after = _LABEL_AFTER.match(shape.lower, clock.end)
        if not (after and "\n" in found[0]):
            clock.role, clock.start = _role(found), found.start()
            return
    if found := _LABEL_AFTER.match(shape.lower, clock.end):
        rest = shape.text[found.end() : found.end() + 6].lstrip(" @")
        is_phrase = rest[:1].isalnum() and rest[0].islower()
        if _role(found) in ("doors", "start") and not is_phrase:
            clock.role, clock.end = _role(found), found.end()
            return
    if clock.until and _OPENING_DAYS.search(shape.before(clock.start)):
        clock.role = "other"


def _role(label: re.Match[str]) -> Role:
    return next(role for role in _LABELS if label[role])
