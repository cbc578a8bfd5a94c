"""Writes each list's dates as ISO 8601, since each list has a format of its own."""

import re
from collections.abc import Collection, Sequence
from datetime import date, timedelta
from itertools import product

from gleanery.matching import keys
from gleanery.matching.columns import sample_of
from gleanery.matching.headers import hints, other_words
from gleanery.matching.keys import UNKNOWN
from gleanery.matching.linking.fields import Field

_FULL_YEAR = re.compile(r"\d{4}")
_RUN_TOGETHER = re.compile(r"^([0-3]?\d)([0-3]\d)((?:19|20)\d\d)$")
_DAY_COUNT = re.compile(r"[1-4]\d{4}")
_DAY_ZERO = date(1899, 12, 30)


def unify_dates(lists: Sequence[list[Field]]) -> None:
    """Rewrites the date fields, and makes one of a day, a month and a year."""
    if any(field.form == "date" for fields in lists for field in fields):
        for field in (f for fields in lists for f in fields if f.form in ("code", "number")):
            _read_numbers_as_dates(field)
    dated = [field for fields in lists for field in fields if field.form == "date"]
    known = {field: _read(sample_of(field.texts) + field.texts[:2000], True, 0) for field in dated}
    known |= {f: f.texts[:2000] for fields in lists for f in fields if f.form == "year"}

    def elsewhere(owner: int) -> set[str]:
        return {text[:10] for f in known if f.owner != owner for text in known[f] if text}

    for field in dated:
        field.texts = _best_reading(field.texts, elsewhere(field.owner))
    for owner, fields in enumerate(lists):
        if any(field.owner != owner for field in dated):
            _join_date_parts(fields, elsewhere(owner))


def with_clock(day: str, clock: str) -> str:
    moment = keys.clock_of(clock)
    if moment is None or not re.fullmatch(r"\d{4}-\d\d-\d\d", day):
        return day
    return f"{day}T{moment.minute // 60:02}:{moment.minute % 60:02}"


def _read_numbers_as_dates(field: Field) -> None:
    """Such as 24121980, or a spreadsheet's count of days under a header that says it is a date."""
    values = sample_of([text for text in field.texts if text])

    def mostly(pattern: re.Pattern[str]) -> bool:
        return sum(bool(pattern.fullmatch(value)) for value in values) >= 0.9 * len(values)

    is_hinted = bool(hints(field.header) & {"when", "life", "start", "loose"})
    if mostly(_RUN_TOGETHER) and (is_hinted or len(set(values)) >= 5):
        field.texts = [_RUN_TOGETHER.sub(r"\1/\2/\3", text) for text in field.texts]
    elif is_hinted and mostly(_DAY_COUNT):
        field.texts = [
            str(_DAY_ZERO + timedelta(int(text))) if _DAY_COUNT.fullmatch(text) else ""
            for text in field.texts
        ]
    else:
        return
    field.form, field.prefixes = "date", frozenset()


def _best_reading(texts: Sequence[str], others: Collection[str]) -> list[str]:
    """Day or month first, as the column shows, or else as agrees with the other lists."""
    lead = 0
    for text in set(texts):
        if found := re.search(r"(?<![\d./-])(\d\d?)[./-] ?(\d\d?)[./-] ?\d\d", text):
            lead += (int(found[1]) > 12) - (int(found[2]) > 12)
    years = [int(text[:4]) for text in others if _FULL_YEAR.match(text)]
    latest = max(years, default=0)
    if lead:
        return _read(texts, lead > 0, latest)
    trials = {order: _read(texts[:2000], order, latest) for order in (True, False)}
    day_first = max(trials, key=lambda order: sum(text[:10] in others for text in trials[order]))
    return _read(texts, day_first, latest)


def _read(texts: Sequence[str], day_first: bool, latest: int) -> list[str]:
    written = {text: _iso(text, day_first, latest) for text in set(texts)}
    return [written[text] for text in texts]


def _iso(text: str, day_first: bool, latest: int) -> str:
    """A year of two digits is put in the century of the `latest` year known."""
    if not text or re.match(r"\d{4}-\d\d-\d\d(?:$|[T ]\d\d:\d\d(?!.*[mM]))", text):
        return text
    moment = keys.moment_of(text, day_first=day_first)
    if moment is None or UNKNOWN in (moment.year, moment.month):
        return text
    year = moment.year
    if latest and str(year) not in text and year > latest + 10:
        year -= 100
    if moment.day == UNKNOWN:
        return f"{year:04}-{moment.month:02}"
    day = f"{year:04}-{moment.month:02}-{moment.day:02}"
    if moment.minute == UNKNOWN:
        return day
    return f"{day}T{moment.minute // 60:02}:{moment.minute % 60:02}"


def _join_date_parts(fields: list[Field], others: Collection[str]) -> None:
    years = [field for field in fields if field.form == "year"]
    numbers = {field: found for field in fields if years and (found := _day_numbers(field))}
    months = [field for field in numbers if max(numbers[field]) <= 12]
    trials = []
    for parts in product(years, months, numbers):
        year, month, day = parts
        if month is day or (len(day.texts) > 30 and max(numbers[day]) <= 12):
            continue
        rows = zip(year.texts, numbers[month], numbers[day], strict=True)
        texts = [f"{y}-{m:02}-{d:02}" if y.isdecimal() and m and d else y for y, m, d in rows]
        places = [fields.index(part) for part in parts]
        spread = max(places) - min(places)
        known = sum(text in others for text in texts)
        if known or spread == 2:
            headed = ("month" in hints(month.header)) + ("day" in hints(day.header))
            trials.append((headed, known, -spread, parts, texts))
    if trials:
        *_, parts, texts = max(trials, key=lambda trial: trial[:3])
        columns = tuple(field.header for field in fields if field in parts)
        header = " ".join([*other_words(parts[0].header, "year", "when"), "date"])
        joined = Field(parts[0].owner, columns, header, "date", texts, parts[0].place)
        fields[fields.index(parts[0])] = joined
        fields[:] = [field for field in fields if field not in parts]
        _join_date_parts(fields, others)


def _day_numbers(field: Field) -> list[int]:
    """The field's days or months, with 0 for a blank. Empty if it holds anything else."""
    numbers = {"": 0}
    for text in field.texts:
        if text not in numbers:
            if text.isdecimal() and len(text) <= 2 and int(text) <= 31:
                numbers[text] = int(text)
            elif text.rstrip(".").isalpha() and (moment := keys.moment_of(f"1 {text} 2000")):
                numbers[text] = moment.month
            else:
                return []
    return [numbers[text] for text in field.texts]
