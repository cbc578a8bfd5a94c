"""Reads a file's bytes within a size limit, and decodes them. A guessed encoding is reported."""

import codecs
import re
from pathlib import Path
from typing import NamedTuple

from gleanery.core.errors import UsageError
from gleanery.core.notices import Notice
from gleanery.files.readers.sheet import UnreadableError, quote_cell

_BINARY_SIGNATURES = {
    b"%PDF": "a PDF file",
    b"PAR1": "a Parquet file",
    b"\x1f\x8b": "compressed with gzip",
    b"\x89PNG": "a picture",
    b"\xff\xd8\xff": "a picture",
    b"SQLite format": "a database",
    b"{\\rtf": "rich text",
}

# What spreadsheets and editors save. Among all that chardet knows, a lone `€` reads as Hebrew.
_USUAL_ENCODINGS = """
    ascii utf-8 utf-8-sig utf-16 utf-16-le utf-16-be utf-32 cp1250 cp1251 cp1252 cp1253 cp1254
    cp1255 cp1256 cp1257 cp874 koi8-r cp932 euc-jp cp949 gb18030 big5 mac-roman
""".split()


class Decoded(NamedTuple):
    text: str
    encoding: str
    warnings: list[str]


def read_bytes(path: Path, megabytes: int) -> bytes:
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


def decode(raw: bytes, encoding: str | None) -> Decoded:
    """`encoding` is the one that the user named, if any."""
    name = _codec_name(encoding or _detect(raw.rstrip(b"\x1a")))
    try:
        text = raw.decode(name).lstrip("\ufeff").rstrip("\x00\x1a")
    except UnicodeError as error:
        line = raw.count(b"\n", 0, getattr(error, "start", 0)) + 1
        problem = f"line {line} is not {name.removesuffix('-sig')}. The file may be damaged."
        raise UnreadableError(Notice(problem, "wrong_encoding")) from error
    if encoding or name.startswith("utf"):
        return Decoded(text, name, [])
    if text.isascii():
        return Decoded(text, "utf-8", [])
    _refuse_damaged_utf_8(raw)
    word = re.search(r"\w{0,20}[^\x00-\x7f]\w{0,20}", text)
    sample = quote_cell(word[0] if word else "")
    warning = Notice(
        f"The file is not UTF-8, and was read as {name}.", "encoding_guessed", sample=sample
    )
    return Decoded(text, name, [warning])


def decode_plain_text(raw: bytes) -> tuple[str, list[str]]:
    """The text with `\\n` line ends, and warnings. For files whose encoding cannot be named."""
    advice = "Save it as plain text in UTF-8."
    if what := name_binary_format(raw):
        raise UnreadableError(f"it is {what}. {advice}")
    try:
        text, encoding, warnings = decode(raw, None)
    except UnreadableError as error:
        raise UnreadableError(f"{str(error).partition('. ')[0].rstrip('.')}. {advice}") from error
    text = re.sub(r"\r\r?\n|\r", "\n", text)  # a file saved twice over on Windows has two returns
    if warnings:
        warnings = [f"The file was read as {encoding}. If that is wrong: {advice}"]
    return text, warnings


def name_binary_format(raw: bytes) -> str | None:
    """What the file is, if it is plainly neither text nor a workbook."""
    return next((what for start, what in _BINARY_SIGNATURES.items() if raw.startswith(start)), None)


def strip_code_fence(text: str) -> str:
    """The text less the fence of a code block around it, as it is pasted from a chat."""
    is_fenced = text.startswith("```") and text.rstrip().endswith("```")
    return text.partition("\n")[2].rstrip().removesuffix("```") if is_fenced else text


def _detect(raw: bytes) -> str:
    from chardet import detect  # slow to load

    found = detect(
        raw, prefer_superset=True, include_encodings=_USUAL_ENCODINGS, max_bytes=len(raw) + 1
    )
    if found["encoding"] is None:
        raise UnreadableError(Notice("it is neither text nor a workbook.", "wrong_encoding"))
    return found["encoding"]


def _refuse_damaged_utf_8(raw: bytes) -> None:
    """Refuse UTF-8 with a stray byte: read in a code page, all its accents would be garbled."""
    text = raw.decode("utf-8", "replace")
    beyond_ascii = len(text) - len(text.encode("ascii", "ignore"))
    is_mostly_utf_8 = text.startswith("\ufeff") or text.count("\ufffd") * 2 < beyond_ascii
    if is_mostly_utf_8 and (at := text.find("\ufffd")) >= 0:
        line = text.count("\n", 0, at) + 1
        problem = f"it mixes encodings: line {line} is not UTF-8, though other text is."
        raise UnreadableError(Notice(f"{problem} Mend that line.", "wrong_encoding"))


def _codec_name(encoding: str) -> str:
    try:
        "".encode(encoding)
    except (LookupError, ValueError) as error:
        raise UsageError(
            f"There is no encoding {encoding!r}. Try utf-8, windows-1252 or mac-roman."
        ) from error
    return codecs.lookup(encoding).name
