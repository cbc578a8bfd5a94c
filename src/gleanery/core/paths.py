"""Paths as users type them."""

import os
from pathlib import Path

from gleanery.core.errors import UsageError


def expanded(path: str | os.PathLike[str]) -> Path:
    """With `~` read as a shell reads it: `~draft.csv`, which names no user, stays as it is."""
    if not isinstance(path, str | os.PathLike):
        raise UsageError(f"A path is needed here, not an object of type {type(path).__name__}.")
    return Path(os.path.expanduser(path))  # noqa: PTH111


def is_a_file(text: str) -> bool:
    """For text that may be something else, and so too long to be a file's name."""
    return os.path.isfile(text)  # noqa: PTH113
