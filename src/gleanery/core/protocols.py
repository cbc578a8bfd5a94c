"""Interfaces that `store` implements for `fetch` and `ai`, which may not import it."""

from dataclasses import dataclass
from typing import Protocol


class Pacer(Protocol):
    """Spaces out requests to a host, across all processes that share the workspace."""

    def reserve(self, host: str, interval: float) -> float:
        """Reserve the host's next turn. Returns the seconds until then, negative if past."""

    def hold(self, host: str, seconds: float) -> None:
        """Give no turn at the host for this long."""


class HostPacer(Pacer, Protocol):
    """A `Pacer` for web sites, whose waits can be far longer than one run."""

    def book(self, host: str, interval: float) -> tuple[float, bool]:
        """Return the seconds to wait, and whether a turn is booked. If not, ask again then.

        Only a turn that is near is booked, so that a run that is killed blocks no other.
        """

    def held_for(self, host: str) -> float:
        """The seconds that are left of a `hold`: 0 or less if there is none."""


class ReplyCache(Protocol):
    """A model's valid replies, by a hash of all that was asked."""

    def get(self, request_hash: str) -> str | None: ...

    def put(self, request_hash: str, model: str, reply: str) -> None: ...


@dataclass(frozen=True)
class Bill:
    """What one call used. Money is in US dollars."""

    cost: float | None
    """None where it is not known."""
    charge: float
    """What counts against the cap: the cost, or else a cautious guess."""
    input_tokens: int = 0
    output_tokens: int = 0


class Ledger(Protocol):
    """Records what model calls cost, and holds all processes to one spending cap."""

    def reserve(self, model: str, purpose: str, charge: float) -> str | None:
        """Set aside the most that a call can cost, and return its id.

        None if calls in flight must finish first. Raises `SpendingCapError` if that cannot help.
        """

    def settle(self, call_id: str, outcome: str, bill: Bill) -> None: ...

    def note_cached(self, model: str, purpose: str) -> None: ...
