"""A part of a long list, which knows the length of the whole."""

from collections.abc import Callable, Iterable, Sequence
from typing import TypeVar

from gleanery.core.errors import UsageError

T = TypeVar("T")
U = TypeVar("U")


class Slice(list[T]):
    def __init__(self, items: Iterable[T], total: int) -> None:
        super().__init__(items)
        self.total = total

    def each(self, change: Callable[[T], U]) -> "Slice[U]":
        return Slice(map(change, self), self.total)


def checked_window(limit: int | None, offset: int) -> tuple[int | None, int]:
    for name, number in (("limit", limit or 0), ("offset", offset)):
        if not isinstance(number, int) or not 0 <= number < 2**63:
            raise UsageError(f"The {name} must be a whole number, 0 or more, not {number!r}.")
    return limit, offset


def slice_of(whole: Sequence[T], limit: int | None, offset: int) -> Slice[T]:
    return Slice(whole[offset:][:limit], len(whole))
