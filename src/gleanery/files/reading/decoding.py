"""A text file's bytes as text. An encoding that had to be guessed is reported."""

import codecs
import re
from typing import NamedTuple

from gleanery.core.errors import UsageError
from gleanery.files.reading.sheet import UnreadableError, quoted


class Decoded(NamedTuple):
    text: str
    encoding: str
    warnings: list[str]


def decode(raw: bytes, encoding: str | None) -> Decoded:
    """`encoding` is the one that the user named, if any."""
    name = _codec_name(encoding or _detect(raw))
    try:
        text = raw.decode(name).lstrip("\ufeff").rstrip("\x00\x1a")
    except UnicodeError as error:
        line = raw.count(b"\n", 0, getattr(error, "start", 0)) + 1
        raise UnreadableError(
            f"line {line} is not {name.removesuffix('-sig')}. The file is damaged, or it needs "
            "another --encoding."
        ) from error
    if encoding or name.startswith("utf"):
        return Decoded(text, name, [])
    if text.isascii():
        return Decoded(text, "utf-8", [])
    word = re.search(r"\w{0,20}[^\x00-\x7f]\w{0,20}", text)
    warning = (
        f"The file is not UTF-8, and was read as {name}. If {quoted(word[0] if word else '')} "
        "looks wrong, name its --encoding."
    )
    return Decoded(text, name, [warning])


def _detect(raw: bytes) -> str:
    from chardet import EncodingEra, detect  # slow to load

    # What spreadsheets save today. Among DOS code pages, a table's lone `€` reads as Hebrew.
    eras = EncodingEra.MODERN_WEB | EncodingEra.LEGACY_MAC
    found = detect(raw, prefer_superset=True, encoding_era=eras, max_bytes=len(raw) + 1)
    if found["encoding"] is None:
        raise UnreadableError("it is neither text nor a workbook. If it is, name its --encoding.")
    return found["encoding"]


def _codec_name(encoding: str) -> str:
    try:
        "".encode(encoding)
    except (LookupError, ValueError) as error:
        raise UsageError(
            f"There is no encoding {encoding!r}. Try utf-8, windows-1252 or mac-roman."
        ) from error
    return codecs.lookup(encoding).name
