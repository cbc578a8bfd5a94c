"""Paths as users type them."""

import os
from pathlib import Path
from urllib.parse import urlsplit

from gleanery.core.errors import UsageError


def expand_path(path: str | os.PathLike[str]) -> Path:
    """Expand `~` as a shell does: `~draft.csv`, which names no user, stays as it is."""
    if not isinstance(path, str | os.PathLike):
        raise UsageError(f"A path is needed here, not an object of type {type(path).__name__}.")
    return Path(os.path.expanduser(path))  # noqa: PTH111


def path_of_file_url(url: str) -> Path:
    from urllib.request import url2pathname  # slow to import, and every command loads this module

    return Path(url2pathname(urlsplit(url).path))


def refuse_to_overwrite(output: Path, read: Path) -> None:
    if output.exists() and read.exists() and output.samefile(read):
        raise UsageError(f"{output} is the file being read. Write to another.")


def is_a_file(text: str) -> bool:
    """Like `Path.is_file`, but without an error for text that is too long to be a path."""
    return os.path.isfile(text)  # noqa: PTH113
