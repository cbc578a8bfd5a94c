"""Turns at each host, shared through the database by every process of the workspace."""

import time

import sqlalchemy as sa

from gleanery.store.database import Database, clock, upsert
from gleanery.store.schema import host_turns

_BOOKED_AHEAD_SECONDS = 4.0
"""How far ahead `book` books a turn."""


class SharedPacer:
    """A `HostPacer` in the database. Times are by the database's clock."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def reserve(self, host: str, interval: float) -> float:
        with self._database.write() as connection:
            last_turn, held_until = self._lock_host(connection, host)
            now, read_at = clock(connection), time.monotonic()
            turn = max(now, last_turn + interval, held_until)
            self._update_host(connection, host, last_turn=turn)
        return turn - now - (time.monotonic() - read_at)  # less the time that the commit took

    def book(self, host: str, interval: float) -> tuple[float, bool]:
        with self._database.write() as connection:
            last_turn, _ = self._lock_host(connection, host)
            now, read_at = clock(connection), time.monotonic()
            if last_turn > now + 2 * _BOOKED_AHEAD_SECONDS:  # no run can have booked that
                last_turn = now
            wait = max(0.0, last_turn + interval - now)
            is_booked = wait <= _BOOKED_AHEAD_SECONDS
            self._update_host(connection, host, last_turn=now + wait if is_booked else last_turn)
        if not is_booked:
            return min(wait - _BOOKED_AHEAD_SECONDS / 2, _BOOKED_AHEAD_SECONDS), False
        return wait - (time.monotonic() - read_at), True

    def held_for(self, host: str) -> float:
        query = sa.select(host_turns.c.held_until).where(host_turns.c.host == host)
        with self._database.read() as connection:
            held_until = connection.scalar(query)
            return held_until - clock(connection) if held_until else 0.0

    def hold(self, host: str, seconds: float) -> None:
        with self._database.write() as connection:
            _, held_until = self._lock_host(connection, host)
            self._update_host(
                connection, host, held_until=max(held_until, clock(connection) + seconds)
            )

    @staticmethod
    def _lock_host(connection: sa.Connection, host: str) -> tuple[float, float]:
        """Make the host's row if need be, and lock it. Returns `last_turn` and `held_until`."""
        insert = upsert(connection, host_turns).values(host=host, last_turn=0, held_until=0)
        locking = insert.on_conflict_do_update(index_elements=["host"], set_={"host": host})
        row = connection.execute(locking.returning(host_turns)).one()
        return row.last_turn, row.held_until

    @staticmethod
    def _update_host(connection: sa.Connection, host: str, **times: float) -> None:
        connection.execute(host_turns.update().where(host_turns.c.host == host).values(**times))
