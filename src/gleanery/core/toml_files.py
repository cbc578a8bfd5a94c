"""Reads a user's TOML file, however their editor saved it."""

import json
import tomllib
from io import BytesIO, TextIOWrapper
from pathlib import Path
from typing import Any

from gleanery.core.errors import UsageError
from gleanery.core.limits import MAX_TOML_BYTES


def read_toml(path: Path, kind: str) -> dict[str, Any]:
    """`kind` says in messages what the file is, as in "settings file"."""
    try:
        with path.open("rb") as file:
            return parse_toml(file.read(MAX_TOML_BYTES + 1), path, kind)
    except OSError as error:
        raise UsageError(f"Cannot read the {kind} {path}: {error.strerror}.") from error


def parse_toml(raw: bytes, path: Path, kind: str) -> dict[str, Any]:
    """Parse a file's bytes. `path` and `kind` only name the file in messages."""
    if len(raw) > MAX_TOML_BYTES:
        raise UsageError(f"The {kind} {path} is larger than {MAX_TOML_BYTES:,} bytes.")
    try:
        # Takes any line ending, and any form of Unicode in which Notepad saves a file.
        return tomllib.loads(TextIOWrapper(BytesIO(raw), json.detect_encoding(raw)).read())
    except UnicodeError as error:
        raise UsageError(f"The {kind} {path} must be saved as UTF-8.") from error
    except RecursionError as error:
        raise UsageError(f"The {kind} {path} is nested too deeply.") from error
    except tomllib.TOMLDecodeError as error:
        message = f"The {kind} {path} is not valid TOML: {error}."
        if "\\" in str(error) or "hex" in str(error):
            message += " Put text with a backslash, such as a Windows path, in 'single quotes'."
        raise UsageError(message) from error
