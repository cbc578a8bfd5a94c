"""The parts that all readers of dates share: a day, a two-digit year, an hour with am or pm."""

from datetime import date, time
from typing import NamedTuple


class Day(NamedTuple):
    """As much of a day as a text gives."""

    year: int | None
    month: int | None
    day: int | None

    @property
    def exists(self) -> bool:
        """Whether the calendar has such a day. Without a year, 29 February exists."""
        month, day = (1 if part is None else part for part in self[1:])
        try:
            date(self.year or 2000, month, day)
        except ValueError:
            return False
        return True

    @property
    def swapped(self) -> "Day":
        return Day(self.year, self.day, self.month)

    def to_date(self) -> date:
        """The first day that it may mean, or `date.min` if it does not exist."""
        return date(self.year or 1, self.month or 1, self.day or 1) if self.exists else date.min

    def iso(self, at: time | None = None) -> str:
        """ISO 8601, no more precise than what is known. Empty if the day does not exist."""
        if not self.exists:
            return ""
        text = "-".join([f"{self.year:04}", *(f"{part:02}" for part in self[1:] if part)])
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
