"""Cleaning and wording of short texts."""

import difflib
import re
import unicodedata
from collections.abc import Iterable

from gleanery.core.errors import UsageError

# Controls would drive a terminal; NUL and lone surrogates cannot be stored.
_INVISIBLE = re.compile("[\x00-\x08\x0e-\x1b\x7f-\x84\x86-\x9f\xad\u200b\ufeff\ud800-\udfff]")
_PLAINLY_VISIBLE = b"\t\n\r" + bytes(range(0x20, 0x7F))
_UNSTORABLE = re.compile("[\x00\ud800-\udfff]")
_ACCENTS = re.compile("[\u0300-\u036f]")
# Unicode does not take these apart into a plain letter and an accent.
_WHOLE_LETTERS = str.maketrans(
    {"ø": "o", "ł": "l", "đ": "d", "ð": "d", "ı": "i", "æ": "ae", "œ": "oe", "þ": "th"}
)
# The scripts of India and South-East Asia write vowels as marks, which `\w` leaves out.
_SIGNS = "".join(c for c in map(chr, range(0x900, 0x10A0)) if unicodedata.category(c)[0] == "M")
WORD = re.compile(rf"(?:[^\W_]+|[{_SIGNS}])++")
_COMMAND_HINT = re.compile(r"(?<=[.?]) (?:[^.?`]|\.(?! ))*`gleanery [^`]*`(?:[^.?]|\.(?! |$))*\.?")


def clean(text: str) -> str:
    """The text on one line, with single spaces and no invisible characters."""
    text = " ".join(text.split())
    return text if text.isprintable() else " ".join(_INVISIBLE.sub("", text).split())


def storable(text: str) -> str:
    """The text with its layout kept and invisible characters removed."""
    # Most of a text is let off as bytes, in a quarter of the time.
    doubtful = text.encode(errors="surrogatepass").translate(None, _PLAINLY_VISIBLE)
    is_clean = not _INVISIBLE.search(doubtful.decode(errors="surrogatepass"))
    return text if is_clean else _INVISIBLE.sub("", text)


def cut(text: str, length: int) -> str:
    return text if len(text) <= length else f"{text[: length - 1]}…"


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def nearest(word: str, known: Iterable[str]) -> str:
    """A hint for a mistyped name: the closest one, or else all of them."""
    names = list(known)
    near = difflib.get_close_matches(word.lower(), names, n=1)
    return f"Did you mean {near[0]}?" if near else f"There are: {', '.join(names)}."


def folded(text: str) -> str:
    """The text's letters and digits, without case or accents, to compare by."""
    letters = unicodedata.normalize("NFKD", text).casefold()
    return "".join(WORD.findall(letters)) or letters.strip()


def caseless(text: str) -> str:
    """The text without case or accents, and with all else as it is."""
    if text.isascii():
        return text.lower()
    bare = unicodedata.normalize("NFC", _ACCENTS.sub("", unicodedata.normalize("NFKD", text)))
    return bare.casefold().translate(_WHOLE_LETTERS)


def without_commands(message: str) -> str:
    """A message for someone with no terminal: less its sentences on what to type there."""
    return _COMMAND_HINT.sub("", message).strip() or message


def require_storable(value: object) -> None:
    """Refuse what was sent if any text in it holds a NUL or half a character."""
    pending = [value]
    while pending:
        part = pending.pop()
        if isinstance(part, dict):
            pending += [*part, *part.values()]
        elif isinstance(part, list):
            pending += part
        elif isinstance(part, str) and _UNSTORABLE.search(part):
            raise UsageError("A text holds a NUL or half a character. Take that out.")
