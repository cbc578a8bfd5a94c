"""Names a process so that others can tell whether it still lives."""

import os
import socket
from pathlib import Path

LEASE_SECONDS = 30.0
"""How long a runner or a worker may be silent before it counts as dead."""


def this_process() -> str:
    return f"{os.getpid()}@{socket.gethostname()}"


def may_live(process: str) -> bool:
    """False only for a process of this machine that is known to be gone."""
    number, _, host = process.partition("@")
    if host != socket.gethostname() or os.name != "posix":
        return True
    try:
        os.kill(int(number), 0)
    except ProcessLookupError:
        return False
    except PermissionError:
        return True
    return not _is_zombie(number)


def _is_zombie(number: str) -> bool:
    """A killed process stays in the table until its parent asks after it."""
    try:
        return "\nState:\tZ" in Path(f"/proc/{number}/status").read_text(errors="replace")
    except OSError:
        return False  # the system does not say
