"""Reads a user's TOML file, however their editor saved it."""

import json
import tomllib
from pathlib import Path
from typing import Any

from gleanery.core.errors import UsageError
from gleanery.core.limits import MAX_TOML_BYTES


def read_toml(path: Path, kind: str) -> dict[str, Any]:
    """`kind` says in messages what the file is, as in "settings file"."""
    try:
        with path.open("rb") as file:
            return parsed_toml(file.read(MAX_TOML_BYTES + 1), path, kind)
    except OSError as error:
        raise UsageError(f"Cannot read the {kind} {path}: {error.strerror}.") from error


def parsed_toml(raw: bytes, path: Path, kind: str) -> dict[str, Any]:
    """`path` only names it."""
    try:
        if len(raw) > MAX_TOML_BYTES:
            raise UsageError(f"The {kind} {path} is larger than {MAX_TOML_BYTES:,} bytes.")
        text = raw.decode(json.detect_encoding(raw))  # any form of Unicode, as Notepad saves them
        return tomllib.loads(text.replace("\r\n", "\n").replace("\r", "\n"))
    except UnicodeDecodeError as error:
        raise UsageError(f"The {kind} {path} must be saved as UTF-8.") from error
    except RecursionError as error:
        raise UsageError(f"The {kind} {path} is nested too deeply.") from error
    except tomllib.TOMLDecodeError as error:
        is_escape = "\\" in str(error) or "hex" in str(error)
        hint = " Put text with a backslash, such as a Windows path, in 'single quotes'." * is_escape
        raise UsageError(f"The {kind} {path} is not valid TOML: {error}.{hint}") from error
