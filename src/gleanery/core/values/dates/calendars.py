"""Days and hours as all readers of dates give them, in the Gregorian calendar.

A date of another calendar is converted where that is certain, and refused otherwise.
"""

import re
from datetime import date, time, timedelta
from functools import cache
from typing import NamedTuple

from babel import Locale

from gleanery.core.word_lists import load_toml, phrase_pattern, words_in

BUDDHIST_YEARS = range(2400, 2700)
"""No page means these as Gregorian years."""
BUDDHIST_LEAD = 543

_WORDS = load_toml(__package__, "calendars.toml")
_ERAS: dict[str, int] = _WORDS["eras"] | _WORDS["era_initials"]
_BUDDHIST = _WORDS["buddhist"]
_BUDDHIST_MARK = re.compile(rf"(?:{phrase_pattern(_BUDDHIST['marks'])}|(?<=\d{{4}} )be\b) ?")
_COMMON_ERA_MARK = re.compile(rf"{phrase_pattern(_BUDDHIST['common_era_marks'])} ?")
_UNCONVERTED = re.compile(
    rf"(?<![^\W\d]){phrase_pattern(words_in(_WORDS['unconverted']))}"
    r"(?![^\W\d])"
)
_NAMED_ERA = re.compile(rf"({phrase_pattern(_WORDS['eras'])}) ?(\d{{1,3}}|元)(?= ?[年./-])")
_ERA_INITIAL = re.compile(
    rf"(?<![a-z])({phrase_pattern(_WORDS['era_initials'])})\.?(\d\d?)(?=[年./-]\d)"
)
_MINGUO_YEAR = re.compile(r"(?<![\d./-])1[0-3]\d(?= ?年 ?\d\d? ?月|([./-])\d\d?\1\d\d?(?!\d))")
_NUMERALS = re.compile(r"(?<![\d.-])(\d{1,4}) ?([-/.]) ?(\d\d?) ?\2 ?(\d{1,4})(?!\d)")
_YEAR = re.compile(r"(?<![\d:])\d{4}(?![\d:])")
_SHORT_YEAR = re.compile(r"(?:(?<=\d[-/.]\d[-/.])|(?<=[-/.]\d\d[-/.]))\d\d(?![\d:])")
_THAI = re.compile("[ก-ฮ]")
# Numerals alone with such a year are of an Islamic calendar: the Gregorian began in 1582.
_HIJRI_YEARS = range(1200, 1500)
_SOLAR_HIJRI_YEARS = range(1300, 1425)
_BIKRAM_YEARS = range(2045, 2200)
# Two digits on a Thai page: 68 is the Buddhist 2568, 25 is 2025, and 45 could be either.
_SHORT_BUDDHIST_YEARS = range(50, 90)
_SHORT_GREGORIAN_YEARS = range(40)


class Day(NamedTuple):
    """As much of a day as a text gives."""

    year: int | None
    month: int | None
    day: int | None

    @property
    def exists(self) -> bool:
        """Whether the calendar has such a day. Without a year, 29 February exists."""
        month, day = (1 if part is None else part for part in (self.month, self.day))
        try:
            date(self.year or 2000, month, day)
        except ValueError:
            return False
        return True

    @property
    def swapped(self) -> "Day":
        return Day(self.year, self.day, self.month)

    @property
    def month_and_day(self) -> tuple[int, int]:
        return self.month or 0, self.day or 0

    def to_date(self) -> date:
        """The first day that it may mean, or `date.min` if it does not exist."""
        return date(self.year or 1, self.month or 1, self.day or 1) if self.exists else date.min

    def iso(self, at: time | None = None) -> str:
        """ISO 8601, no more precise than what is known. Empty if the day does not exist."""
        if not self.exists:
            return ""
        text = "-".join([f"{self.year:04}", *(f"{part:02}" for part in self.month_and_day if part)])
        return f"{text}T{at.isoformat()}" if at and self.day else text


def full_year(digits: str) -> int:
    """Read two digits as a year from 1969 to 2068."""
    year = int(digits)
    return year if year > 99 else year + (2000 if year < 69 else 1900)


def to_24_hours(hour: int, half: str | None) -> int:
    """`half` is `a` for am, `p` for pm, or empty."""
    if not half or hour > 12:
        return hour
    return hour % 12 + (12 if half == "p" else 0)


def to_gregorian(text: str, language: str, territory: str | None = None) -> str | None:
    """The text, in lower case and ASCII digits, with its date in the Gregorian calendar.

    None if the date is or may be of a calendar that is not converted.
    """
    if _UNCONVERTED.search(text) or language in ("am", "ti"):  # Ethiopian years look like ours
        return None
    if not text.isascii():
        text = _NAMED_ERA.sub(_year_of_era, text)
    if language == "ja" or territory == "JP":
        text = _ERA_INITIAL.sub(_year_of_era, text)
    if language == "zh" or territory == "TW":
        text = _MINGUO_YEAR.sub(lambda year: str(int(year[0]) + _ERAS["民國"]), text)
    if has_buddhist_years(text, language, territory):
        return _from_buddhist(text)
    years = [int(year) for year in _YEAR.findall(text)]
    is_nepali = language == "ne" or territory == "NP"
    if any(year in BUDDHIST_YEARS or (is_nepali and year in _BIKRAM_YEARS) for year in years):
        return None
    numerals = _NUMERALS.search(text)
    return _convert_numeric_date(numerals, language, territory) if numerals else text


def _convert_numeric_date(
    numerals: re.Match[str], language: str, territory: str | None
) -> str | None:
    """The text around a date such as 1403/01/15, where only the year suggests the calendar."""
    text = numerals.string
    first, month, last = (int(numerals[n]) for n in (1, 3, 4))
    year, day = max(first, last), min(first, last)
    if year in _SOLAR_HIJRI_YEARS and (language == "fa" or territory == "IR"):
        converted = _from_solar_hijri(year, month, day)
        return text.replace(numerals[0], converted.isoformat()) if converted else None
    # In these languages 25/03/13 starts with its year, which may be that of an era.
    has_short_year = year < 100 and language in ("ja", "zh", "ko")
    return None if year in _HIJRI_YEARS or has_short_year else text


def has_buddhist_years(text: str, language: str, territory: str | None = None) -> bool:
    """Whether a year such as 2568 would be Buddhist in this text."""
    if language in _BUDDHIST["languages"] or territory in _BUDDHIST["territories"]:
        return True
    return bool(_THAI.search(text) or _BUDDHIST_MARK.search(text.lower()))


def replace_buddhist_years(text: str) -> str:
    """Convert the years of a text that is known to be Buddhist. Its length stays the same."""

    def common_year(year: re.Match[str]) -> str:
        return str(int(year[0]) - BUDDHIST_LEAD) if int(year[0]) in BUDDHIST_YEARS else year[0]

    def short_year(year: re.Match[str]) -> str:
        is_buddhist = int(year[0]) in _SHORT_BUDDHIST_YEARS
        return f"{(2500 + int(year[0]) - BUDDHIST_LEAD) % 100:02}" if is_buddhist else year[0]

    return _SHORT_YEAR.sub(short_year, _YEAR.sub(common_year, text))


def _year_of_era(found: re.Match[str]) -> str:
    return str(_ERAS[found[1]] + (1 if found[2] == "元" else int(found[2])))


def _from_buddhist(text: str) -> str | None:
    text, common_marks = _COMMON_ERA_MARK.subn("", _BUDDHIST_MARK.sub("", text))
    text = _translate_thai(text) if _THAI.search(text) else text
    short = _SHORT_YEAR.search(text) or re.search(r"(?<=\d )[a-z]{3,9} (\d\d)(?![\d:])", text)
    if common_marks:
        return text
    if short is None or _YEAR.search(text):
        return replace_buddhist_years(text)
    year = int(short[0][-2:])
    if year in _SHORT_BUDDHIST_YEARS:
        return f"{text[: short.end() - 2]}{2500 + year - BUDDHIST_LEAD}{text[short.end() :]}"
    return text if year in _SHORT_GREGORIAN_YEARS else None


def _translate_thai(text: str) -> str:
    """Thai has no spaces between its words, so month names must be picked out of it."""
    text = re.sub(r"(?<![\d.])(\d\d?)\.(\d\d)(?= ?น\.)", r"\1:\2", text)
    pattern, names = _thai_words()
    return " ".join(pattern.sub(lambda word: f" {names[word[0]]} ", text).split())


@cache
def _thai_words() -> tuple[re.Pattern[str], dict[str, str]]:
    thai, english = Locale("th"), Locale("en").months["format"]["wide"]
    names = dict.fromkeys([*_BUDDHIST["fillers"], *thai.days["format"]["wide"].values()], "")
    for width in ("wide", "abbreviated"):
        for number, name in thai.months["format"][width].items():
            names[name] = names[name.rstrip(".")] = english[number].lower()
    return re.compile(phrase_pattern(names)), names


def _from_solar_hijri(year: int, month: int, day: int) -> date | None:
    """By the cycle of 33 years, which agrees with the Iranian calendar in these centuries."""

    def days_before(year: int) -> int:
        return 365 * year + (8 * year + 21) // 33

    in_year = 31 * min(month - 1, 6) + 30 * max(month - 7, 0) + day - 1
    is_real = 1 <= month <= 12 and 1 <= day <= (31 if month <= 6 else 30)
    if not is_real or in_year >= days_before(year + 1) - days_before(year):
        return None
    return date(2021, 3, 21) + timedelta(days_before(year) - days_before(1400) + in_year)
