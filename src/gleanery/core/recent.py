"""Keeps what is costly to make, for as long as it is current and there is room."""

import threading
from collections.abc import Callable, Hashable, Sized
from typing import Any, TypeVar

T = TypeVar("T", bound=Sized)


class Recent:
    """Any number of threads may use it. The thing last asked for stays, whatever its length."""

    def __init__(self, room: int) -> None:
        self._room = room
        self._kept: dict[Hashable, tuple[object, Any]] = {}
        self._making: dict[Hashable, threading.Lock] = {}
        self._lock = threading.Lock()

    def get(self, key: Hashable, revision: object, make: Callable[[], T]) -> T:
        with self._lock:
            making = self._making.setdefault(key, threading.Lock())
        with making:
            known = self._kept.get(key)
            thing: T = known[1] if known and known[0] == revision else make()
            with self._lock:
                self._kept.pop(key, None)
                while self._kept and len(thing) + self._length() > self._room:
                    del self._kept[oldest := next(iter(self._kept))]
                    self._making.pop(oldest, None)
                self._kept[key] = (revision, thing)
        return thing

    def _length(self) -> int:
        return sum(len(thing) + 1 for _, thing in self._kept.values())
