"""What all stored records share: opaque ids, an owner, times in UTC, and listing by pages."""

import secrets
import threading
import time
from collections.abc import Callable, Iterable, Sequence
from datetime import UTC, datetime
from typing import TypeVar, overload

from gleanery.core.errors import UsageError

T = TypeVar("T")
U = TypeVar("U")

LOCAL_USER = "local"

_id_lock = threading.Lock()
_last_number = 0


def new_id(kind: str) -> str:
    """A random id that sorts by time of creation, which also keeps index writes local."""
    global _last_number
    with _id_lock:
        number = (time.time_ns() // 1_000_000 << 48) + secrets.randbits(47)
        if number <= _last_number:
            number = _last_number + 1 + secrets.randbits(32)
        _last_number = number
    return f"{kind}_{number:023x}"


def utc_now() -> datetime:
    return datetime.now(UTC)


@overload
def iso(moment: datetime) -> str: ...
@overload
def iso(moment: datetime | None) -> str | None: ...
def iso(moment: datetime | None) -> str | None:
    return moment.strftime("%Y-%m-%dT%H:%M:%SZ") if moment else None


class ResultPage(list[T]):
    """The records within a `limit` and an `offset`. `total` counts those of all pages."""

    def __init__(self, items: Iterable[T], total: int) -> None:
        super().__init__(items)
        self.total = total

    def each(self, change: Callable[[T], U]) -> "ResultPage[U]":
        return ResultPage(map(change, self), self.total)


def check_window(limit: int | None, offset: int) -> tuple[int | None, int]:
    for name, number in (("limit", limit or 0), ("offset", offset)):
        if not isinstance(number, int) or not 0 <= number < 2**63:
            raise UsageError(f"The {name} must be a whole number, 0 or more, not {number!r}.")
    return limit, offset


def take_page(whole: Sequence[T], limit: int | None, offset: int) -> ResultPage[T]:
    return ResultPage(whole[offset:][:limit], len(whole))
