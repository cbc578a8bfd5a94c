"""A date range as a limit: which rows are in it, and when no later page can be."""

from datetime import UTC, datetime
from itertools import pairwise

from gleanery.scrape.recipe import DateRange
from gleanery.scrape.structure import Model


def comparable(a: str, b: str) -> tuple[str, str]:
    """Two ISO 8601 values at the precision of the coarser. A time with no zone is local to both."""
    if "T" not in a or "T" not in b:
        length = min(len(a), len(b))
        return a[:length], b[:length]
    first, second = datetime.fromisoformat(a), datetime.fromisoformat(b)
    if first.tzinfo and second.tzinfo:
        first, second = first.astimezone(UTC), second.astimezone(UTC)
    return first.isoformat()[:19], second.isoformat()[:19]


def _compare(a: str, b: str) -> int:
    first, second = comparable(a, b)
    return (first > second) - (first < second)


def side_of(day: str, span: DateRange) -> int:
    """-1 before the range, 0 within it, 1 after it."""
    if span.start and _compare(day, span.start) < 0:
        return -1
    return 1 if span.end and _compare(day, span.end) > 0 else 0


class DateTrend(Model):
    """Whether the listing has so far been in order of date."""

    rises: int = 0
    falls: int = 0
    last: str | None = None

    def observe(self, days: list[str]) -> None:
        for before, after in pairwise([self.last, *days] if self.last else days):
            self.rises += _compare(after, before) > 0
            self.falls += _compare(after, before) < 0
        self.last = days[-1] if days else self.last

    def has_passed(self, days: list[str], span: DateRange) -> bool:
        """Whether a whole page lies beyond the range, in a listing that keeps going that way."""
        sides = {side_of(day, span) for day in days}
        if sides == {-1}:
            return self.falls > 2 and self.rises <= self.falls // 10  # pinned rows break the order
        return sides == {1} and self.rises > 2 and self.falls <= self.rises // 10
