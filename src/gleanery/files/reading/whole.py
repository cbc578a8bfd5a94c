"""A user's file as bytes, within a limit, and as text."""

import re
from pathlib import Path

from gleanery.core.errors import UsageError
from gleanery.files.reading.decoding import decode
from gleanery.files.reading.sheet import UnreadableError

_OTHER_STARTS = {
    b"%PDF": "a PDF file",
    b"PAR1": "a Parquet file",
    b"\x1f\x8b": "compressed with gzip",
    b"\x89PNG": "a picture",
    b"\xff\xd8\xff": "a picture",
    b"SQLite format": "a database",
    b"{\\rtf": "rich text",
}


def bytes_of(path: Path, megabytes: int) -> bytes:
    try:
        with path.open("rb") as file:
            limit = megabytes << 20
            if path.stat().st_size > limit or len(raw := file.read(limit + 1)) > limit:
                raise UsageError(
                    f"Cannot read {path}: it is larger than the limit of {megabytes} MB."
                )
    except OSError as error:
        raise UsageError(f"Cannot read {path}: {error.strerror}.") from error
    return raw


def other_format(raw: bytes) -> str | None:
    """What the file is, if it is plainly neither text nor a workbook."""
    return next((what for start, what in _OTHER_STARTS.items() if raw.startswith(start)), None)


def without_fence(text: str) -> str:
    """The text less the fence of a code block around it, as it is pasted from a chat."""
    is_fenced = text.startswith("```") and text.rstrip().endswith("```")
    return text.partition("\n")[2].rstrip().removesuffix("```") if is_fenced else text


def text_in(raw: bytes) -> tuple[str, list[str]]:
    """The text, with line feeds for line ends, and warnings, where there is no --encoding."""
    advice = "Save it as plain text in UTF-8."
    if what := other_format(raw):
        raise UnreadableError(f"it is {what}. {advice}")
    try:
        text, encoding, warnings = decode(raw, None)
    except UnreadableError as error:
        raise UnreadableError(f"{str(error).partition('. ')[0].rstrip('.')}. {advice}") from error
    text = re.sub(r"\r\r?\n|\r", "\n", text)  # a file saved twice over on Windows has two returns
    return text, [f"The file was read as {encoding}. If that is wrong: {advice}"] * bool(warnings)
