"""Where neighbours on one floor meet. The workspace wires them."""

from typing import Protocol


class Pacer(Protocol):
    """Hands out turns at a host, to every process that shares the workspace."""

    def reserve(self, host: str, interval: float) -> float:
        """Take the host's next turn and return the seconds to wait for it."""

    def hold(self, host: str, seconds: float) -> None:
        """Give no turn at the host for this long."""
