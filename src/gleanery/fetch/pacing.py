"""When a host may be asked: the delay between requests, and the pauses that it asks for."""

import asyncio
import math
import time
from collections import defaultdict

from gleanery.core.limits import MAX_RETRY_AFTER_SECONDS
from gleanery.core.protocols import HostPacer
from gleanery.core.urls import origin
from gleanery.fetch.errors import HostPausedError

# A turn is late once it is missed by this long, or by this share of the interval if that is more.
_LATE_SECONDS, _LATE_SHARE = 0.03, 0.05
_MAX_BOOKINGS = 4
_REREAD_SECONDS = 0.2
"""How soon a pause that another process has met is seen."""


class Pacing:
    """One run's view of the turns and pauses that all processes share, for the fetch loop."""

    def __init__(self, pacer: HostPacer) -> None:
        self._pacer = pacer
        # When each pause ends, and when it was last read, by `time.monotonic`.
        self._paused_until: defaultdict[str, float] = defaultdict(lambda: -math.inf)
        self._read_at: defaultdict[str, float] = defaultdict(lambda: -math.inf)
        self._locks: defaultdict[str, asyncio.Lock] = defaultdict(asyncio.Lock)

    async def pause(self, url: str, seconds: float) -> None:
        """Keep every process from requesting the URL's host for this long."""
        key = _pause_key(url)
        self._paused_until[key] = max(self._paused_until[key], time.monotonic() + seconds)
        # The run may end and cancel this, but later runs must still know.
        await asyncio.shield(asyncio.to_thread(self._pacer.hold, key, seconds))

    async def check_pause(self, url: str) -> float:
        """The seconds left of the host's pause. Raises if they are too many to wait."""
        key = _pause_key(url)
        if time.monotonic() - self._read_at[key] > _REREAD_SECONDS:
            async with self._locks[key]:
                if time.monotonic() - self._read_at[key] > _REREAD_SECONDS:
                    left = await asyncio.to_thread(self._pacer.held_for, key)
                    self._read_at[key] = now = time.monotonic()
                    self._paused_until[key] = max(self._paused_until[key], now + left)
        left = self._paused_until[key] - time.monotonic()
        if left > MAX_RETRY_AFTER_SECONDS:
            raise HostPausedError(url, left)
        return left

    async def wait_out_pause(self, url: str) -> None:
        while (left := await self.check_pause(url)) > 0:
            await asyncio.sleep(left)

    async def wait_for_turn(self, url: str, interval: float) -> None:
        """Wait until the host is not paused, and its last turn is `interval` seconds ago."""
        # A late turn would come too close to the next, which another process may hold. Book again.
        for _ in range(_MAX_BOOKINGS if interval else 0):
            turn = await self._book_turn(url, interval)
            await asyncio.sleep(turn - time.monotonic())
            await self.wait_out_pause(url)
            if time.monotonic() - turn <= max(_LATE_SECONDS, _LATE_SHARE * interval):
                return
        await self.wait_out_pause(url)

    async def _book_turn(self, url: str, interval: float) -> float:
        host = origin(url).host
        async with self._locks[host]:
            while True:
                await self.wait_out_pause(url)
                turn, is_booked = await asyncio.to_thread(self._book, host, interval)
                if is_booked:
                    return turn
                await asyncio.sleep(turn - time.monotonic())

    def _book(self, host: str, interval: float) -> tuple[float, bool]:
        wait, is_booked = self._pacer.book(host, interval)
        return time.monotonic() + wait, is_booked


def _pause_key(url: str) -> str:
    """A port that is not the usual one is another service, which has not asked for the pause."""
    site = origin(url)
    return f"pause {site.host}" + ("" if site.on_default_port else f" {site.port}")
