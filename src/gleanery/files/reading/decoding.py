"""A text file's bytes as text. An encoding that had to be guessed is reported."""

import codecs
import re
from typing import NamedTuple

from gleanery.core.errors import UsageError
from gleanery.files.reading.sheet import UnreadableError, quoted

_MARKS = (
    (codecs.BOM_UTF8, "utf-8-sig"),
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
_WESTERN = "cp1252"
_GUESSABLE = """cp1252 cp1250 cp1251 cp1253 cp1254 cp1255 cp1256 cp1257 cp874 iso8859-2 koi8-r
    cp932 euc-jp cp949 gb18030 big5 mac-roman cp850""".split()
_SAMPLE_BYTES = 60_000
_CONTROLS = re.compile("[\x00-\x08\x0e-\x19]")
# What the letters of other code pages turn into: a sign or a capital in the midst of a word.
_NOT_WESTERN = re.compile(
    r"[a-z][À-ÖØ-ÞŠŒŽŸ]|[A-Za-z][‚ƒ„†‡ˆ‰‹˜›¡-¨¯±³¶¸¹¼-¿“”•][a-z]|[¡-ÿ]{4}|[£¥¯][a-z]{2}"
)


class Decoded(NamedTuple):
    text: str
    encoding: str
    warnings: list[str]


def decode(raw: bytes, encoding: str | None) -> Decoded:
    """A byte-order mark counts before the user's word, and that before a guess."""
    given = _checked(encoding) if encoding else None
    known = next((name for mark, name in _MARKS if raw.startswith(mark)), given) or _wide(raw)
    try:
        return Decoded(_text(raw, known or "utf-8"), known or "utf-8", [])
    except UnicodeError as error:
        line = raw.count(b"\n", 0, getattr(error, "start", 0)) + 1
        if known:
            raise UnreadableError(
                f"line {line} is not {known.removesuffix('-sig')}. The file is damaged, or it "
                "needs another --encoding."
            ) from error
        if _is_mostly_utf8(raw):
            raise UnreadableError(
                f"it mixes encodings: line {line} is not UTF-8, though other text is. Mend that "
                "line, or name one --encoding."
            ) from error
    return _guessed(raw)


def _checked(encoding: str) -> str:
    try:
        "".encode(encoding)
    except (LookupError, ValueError) as error:
        raise UsageError(
            f"There is no encoding {encoding!r}. Try utf-8, windows-1252 or mac-roman."
        ) from error
    return codecs.lookup(encoding).name


def _wide(raw: bytes) -> str | None:
    """UTF-16 with no mark shows in the zero halves of its separators and line ends."""
    even, odd = raw[0:2000:2].count(0), raw[1:2000:2].count(0)
    if max(even, odd) > max(4 * min(even, odd), len(raw[:2000]) // 40):
        return "utf-16-be" if even > odd else "utf-16-le"
    return None


def _text(raw: bytes, encoding: str) -> str:
    text = raw.decode(encoding).lstrip("\ufeff").rstrip("\x00\x1a")
    if len(_CONTROLS.findall(text, 0, 4000)) > max(2, len(text[:4000]) // 50):
        raise UnreadableError("it is neither text nor a workbook.")
    return text


def _is_mostly_utf8(raw: bytes) -> bool:
    text = raw.decode("utf-8", "replace")
    beyond_ascii = len(text) - len(text.encode("ascii", "ignore"))
    return text.count("\ufffd") * 2 <= beyond_ascii and beyond_ascii > 2


def _guessed(raw: bytes) -> Decoded:
    import chardet  # slow to load, and seldom needed

    sample = b"\n".join(line for line in raw.splitlines() if not line.isascii())[:_SAMPLE_BYTES]
    guesses = chardet.detect_all(sample, ignore_threshold=True, include_encodings=_GUESSABLE)
    scores = {codecs.lookup(g["encoding"]).name: g["confidence"] for g in guesses if g["encoding"]}
    # A few accents cannot tell code pages apart, so the commonest wins unless it reads badly.
    if not _NOT_WESTERN.search(sample.decode(_WESTERN, "replace")):
        scores[_WESTERN] = scores.get(_WESTERN, 0) * 2
    for name in sorted(scores, key=scores.__getitem__, reverse=True):
        try:
            text = _text(raw, name)
        except UnicodeDecodeError:
            continue  # it fits only the sample
        word = re.search(r"\w{0,20}[^\x00-\x7f]\w{0,20}", text)
        warning = (
            f"The file is not UTF-8, and was read as {name}. If {quoted(word[0] if word else '')} "
            "looks wrong, name its --encoding."
        )
        return Decoded(text, name, [warning])
    raise UnreadableError("it is not a table, or its encoding is unusual. Name it with --encoding.")
