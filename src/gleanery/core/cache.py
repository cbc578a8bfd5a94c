"""An in-memory cache for values that are costly to build, such as a dataset's rows."""

import threading
from collections.abc import Callable, Hashable, Sized
from typing import Any, TypeVar

T = TypeVar("T", bound=Sized)


class LRUCache:
    """A thread-safe cache, bounded by the total `len` of its values.

    The value that was last asked for always stays, even if it alone exceeds the capacity.
    """

    def __init__(self, capacity: int) -> None:
        self._capacity = capacity
        self._entries: dict[Hashable, tuple[object, Any]] = {}
        self._key_locks: dict[Hashable, threading.Lock] = {}
        self._lock = threading.Lock()

    def get(self, key: Hashable, revision: object, make: Callable[[], T]) -> T:
        """The cached value if it is of this revision, or else a new one from `make`."""
        with self._lock:
            key_lock = self._key_locks.setdefault(key, threading.Lock())
        with key_lock:
            entry = self._entries.get(key)
            value: T = entry[1] if entry and entry[0] == revision else make()
            with self._lock:
                self._entries.pop(key, None)
                while self._entries and len(value) + self._size() > self._capacity:
                    oldest = next(iter(self._entries))
                    del self._entries[oldest]
                    self._key_locks.pop(oldest, None)
                self._entries[key] = (revision, value)
        return value

    def _size(self) -> int:
        return sum(len(value) + 1 for _, value in self._entries.values())
