"""What every stored record has: an opaque id, an owner and times in UTC."""

import secrets
import time
from datetime import UTC, datetime

LOCAL_USER = "local"


def new_id(kind: str) -> str:
    """A random id that sorts by time of making, which keeps index writes local."""
    return f"{kind}_{time.time_ns() // 1_000_000:011x}{secrets.token_hex(6)}"


def utc_now() -> datetime:
    return datetime.now(UTC)


def iso(moment: datetime | None) -> str | None:
    return moment.strftime("%Y-%m-%dT%H:%M:%SZ") if moment else None
