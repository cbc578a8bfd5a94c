"""What every stored record has: an opaque id, an owner and times in UTC."""

import secrets
import threading
import time
from datetime import UTC, datetime

LOCAL_USER = "local"

_numbering = threading.Lock()
_last_number = 0


def new_id(kind: str) -> str:
    """A random id that sorts in the order of making, which also keeps index writes local."""
    global _last_number
    with _numbering:
        number = (time.time_ns() // 1_000_000 << 48) + secrets.randbits(47)
        if number <= _last_number:
            number = _last_number + 1 + secrets.randbits(32)
        _last_number = number
    return f"{kind}_{number:023x}"


def utc_now() -> datetime:
    return datetime.now(UTC)


def iso(moment: datetime | None) -> str | None:
    return moment.strftime("%Y-%m-%dT%H:%M:%SZ") if moment else None
