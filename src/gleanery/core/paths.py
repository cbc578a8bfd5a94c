"""Paths as users type them."""

import os
from pathlib import Path


def expanded(path: str | os.PathLike[str]) -> Path:
    """With `~` read as a shell reads it: `~draft.csv`, which names no user, stays as it is."""
    return Path(os.path.expanduser(path))  # noqa: PTH111


def is_a_file(text: str) -> bool:
    """For text that may be something else, and so too long to be a file's name."""
    return os.path.isfile(text)  # noqa: PTH113
