"""A consistent copy of a SQLite workspace, also while others write to it."""

import secrets
import sqlite3
from contextlib import closing
from pathlib import Path

from gleanery.core.errors import WorkspaceError


def back_up(workspace: Path, target: Path) -> None:
    """The target appears whole or not at all, as one file that only its owner can read."""
    draft = target.with_name(f".gleanery-{secrets.token_hex(4)}.part")
    try:
        draft.touch(mode=0o600)
        with (
            closing(sqlite3.connect(workspace, timeout=60)) as source,
            closing(sqlite3.connect(draft)) as copy,
        ):
            source.backup(copy)
        for ending in ("-wal", "-shm"):  # those of a file that is replaced would damage this one
            Path(f"{target}{ending}").unlink(missing_ok=True)
        draft.replace(target)
    except (OSError, sqlite3.Error) as error:
        cause = getattr(error, "strerror", None) or error
        raise WorkspaceError(f"Cannot back up {workspace} to {target}: {cause}.") from error
    finally:
        if draft.parent.is_dir():
            draft.unlink(missing_ok=True)
