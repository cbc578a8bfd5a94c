"""A text file's bytes as text. An encoding that had to be guessed is reported."""

import codecs
import re
from typing import NamedTuple

from gleanery.core.errors import UsageError
from gleanery.core.notices import Notice
from gleanery.files.reading.sheet import UnreadableError, quoted

# What spreadsheets and editors save. Among all that chardet knows, a lone `€` reads as Hebrew.
_USUAL = """ascii utf-8 utf-8-sig utf-16 utf-16-le utf-16-be utf-32 cp1250 cp1251 cp1252 cp1253
    cp1254 cp1255 cp1256 cp1257 cp874 koi8-r cp932 euc-jp cp949 gb18030 big5 mac-roman""".split()


class Decoded(NamedTuple):
    text: str
    encoding: str
    warnings: list[str]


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
    sample = quoted(word[0] if word else "")
    warning = Notice(
        f"The file is not UTF-8, and was read as {name}.", "encoding_guessed", sample=sample
    )
    return Decoded(text, name, [warning])


def _detect(raw: bytes) -> str:
    from chardet import detect  # slow to load

    found = detect(raw, prefer_superset=True, include_encodings=_USUAL, max_bytes=len(raw) + 1)
    if found["encoding"] is None:
        raise UnreadableError(Notice("it is neither text nor a workbook.", "wrong_encoding"))
    return found["encoding"]


def _refuse_damaged_utf_8(raw: bytes) -> None:
    """Read in a code page for one stray byte, all its other accents would be garbled."""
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
