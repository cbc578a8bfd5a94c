"""Cleans and shortens text, folds it for comparison, and words small parts of messages."""

import difflib
import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence

from gleanery.core.errors import UsageError

# Control characters could drive a terminal; NUL and lone surrogates cannot be stored.
_INVISIBLE = re.compile("[\x00-\x08\x0e-\x1b\x7f-\x84\x86-\x9f\xad\u200b\ufeff\ud800-\udfff]")
_VISIBLE_ASCII = b"\t\n\r" + bytes(range(0x20, 0x7F))
_UNSTORABLE = re.compile("[\x00\ud800-\udfff]")
_ACCENTS = re.compile("[\u0300-\u036f]")
# The optional points of Hebrew and Arabic, and the voicing marks of Japanese.
_POINTS = re.compile("[\u0591-\u05bd\u05bf-\u05c7\u064b-\u065f\u0670\u3099\u309a]")
# Unicode does not decompose these into a plain letter and an accent.
_WHOLE_LETTERS = str.maketrans(
    {"ø": "o", "ł": "l", "đ": "d", "ð": "d", "ı": "i", "æ": "ae", "œ": "oe", "þ": "th"}
)
# The scripts of India and South-East Asia write vowels as marks, which `\w` leaves out.
_VOWELS = "".join(c for c in map(chr, range(0x900, 0x10A0)) if unicodedata.category(c)[0] == "M")
WORD = re.compile(rf"(?:[^\W_]+|[{_VOWELS}])++")
_OTHER_DIGIT = re.compile(r"(?![0-9])\d")
_OTHER_MARK = re.compile(r"(?<=\d)[．，٫٬](?=\d)")
_ASCII_MARKS = {"．": ".", "，": ",", "٫": ".", "٬": ","}
_SENTENCE_END = re.compile(r"[.!?…][\"'”’)\]]*+(?:\[\d+\])*+ (?=[^a-z,;:–—|-])|[。！？]")
_ABBREVIATION = re.compile(
    r"(?:^|[\s(.-])(?:[A-Z]|Dr|Mr|Mrs|Ms|Prof|St|Jr|Sr|vs|cf|al|e\.g|i\.e|Fig|No|Vol|vol|pp|Inc"
    r"|Ltd|Proc|Conf|ed|eds|approx|ca|bzw|Jan|Feb|Aug|Sept?|Oct|Nov|Dec|^\d{1,3})\.$"
)

Span = tuple[int, int]


def clean(text: str) -> str:
    """The text on one line, with single spaces and no invisible characters."""
    text = " ".join(text.split())
    return text if text.isprintable() else " ".join(_INVISIBLE.sub("", text).split())


def storable(text: str) -> str:
    """The text with its layout kept and invisible characters removed."""
    # Dropping visible ASCII as bytes first makes the search four times as fast.
    rest = text.encode(errors="surrogatepass").translate(None, _VISIBLE_ASCII)
    is_clean = not _INVISIBLE.search(rest.decode(errors="surrogatepass"))
    return text if is_clean else _INVISIBLE.sub("", text)


def truncate(text: str, length: int) -> str:
    """At most `length` characters, the last of them an ellipsis if any were dropped."""
    return text if len(text) <= length else f"{text[: length - 1]}…"


def sentence_spans(text: str, whole: Sequence[Span] = ()) -> Iterator[Span]:
    """Where each sentence starts and ends. None ends inside a span of `whole`, which is sorted."""
    start, at = 0, 0
    for end in _SENTENCE_END.finditer(text):
        while at < len(whole) and whole[at][1] <= end.end():
            at += 1
        is_inside = at < len(whole) and whole[at][0] < end.end()
        before = text[max(start, end.start() - 8) : end.start() + 1]
        if not (is_inside or _ABBREVIATION.search(before)):
            yield start, end.end()
            start = end.end()
    if start < len(text):
        yield start, len(text)


def first_sentences(text: str, length: int) -> str:
    """As many whole sentences as fit, or else the start of the first."""
    ends = [end for _, end in sentence_spans(text[: length + 2]) if end <= length]
    return text[: ends[-1]].strip() if ends else shorten(text, length)


def first_sentence(text: str, length: int) -> str:
    _, end = next(sentence_spans(text[: length + 2]), (0, 0))
    return shorten(text[:end].strip(), length)


def shorten(text: str, length: int) -> str:
    """At most `length` characters, cut between words if that is possible."""
    if len(text) <= length:
        return text
    cut = text.rfind(" ", length // 2, length)
    return text[: cut if cut > 0 else length - 1].rstrip(" ,;:") + "…"


def counted(number: int, noun: str) -> str:
    """A number with its noun, as in "1 row" and "2,500 rows"."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def suggest(word: str, known: Iterable[str]) -> str:
    """A hint for a mistyped name: the closest one, or else all of them."""
    names = list(known)
    near = difflib.get_close_matches(word.lower(), names, n=1)
    return f"Did you mean {near[0]}?" if near else f"There are: {', '.join(names)}."


def fold(text: str) -> str:
    """The text without case or accents: "Søren Ødegård!" is "soren odegard!"."""
    if text.isascii():
        return text.lower()
    bare = unicodedata.normalize("NFC", _ACCENTS.sub("", unicodedata.normalize("NFKD", text)))
    return bare.casefold().translate(_WHOLE_LETTERS)


def fold_words(text: str) -> list[str]:
    """The folded words of a text, without punctuation: `["soren", "odegard"]`."""
    letters = fold(text)
    if not letters.isascii():
        letters = _POINTS.sub("", unicodedata.normalize("NFKD", letters))
    return WORD.findall(letters)


def fold_key(text: str) -> str:
    """The folded words run together, to compare names by: "sorenodegard".

    A text with no letter or digit keeps its signs, so that it does not equal all other such texts.
    """
    return "".join(fold_words(text)) or fold(text).strip()


def label_key(label: str) -> str:
    """A label without case and punctuation. It keeps its accents, since it may name a field."""
    text = unicodedata.normalize("NFKC", label).lower().replace("%", " percent ")
    text = re.sub(r"['’]|\(s\)", "", text.replace("#", " number "))
    # Vowel signs are part of a word in Indic scripts, though `\w` leaves them out.
    letters = (c if unicodedata.category(c)[0] in "LMN" else " " for c in text)
    return " ".join("".join(letters).split())


def ascii_digits(text: str) -> str:
    """The text with the digits and decimal marks of other scripts as ASCII. Its length stays."""
    if text.isascii():
        return text
    text = _OTHER_DIGIT.sub(lambda digit: str(unicodedata.digit(digit[0])), text)
    return _OTHER_MARK.sub(lambda mark: _ASCII_MARKS[mark[0]], text)


def require_storable(value: object) -> None:
    """Raise `UsageError` if any string in a JSON value holds a NUL or a lone surrogate."""
    pending = [value]
    while pending:
        part = pending.pop()
        if isinstance(part, dict):
            pending += [*part, *part.values()]
        elif isinstance(part, list):
            pending += part
        elif isinstance(part, str) and _UNSTORABLE.search(part):
            raise UsageError("A text holds a NUL or half a character. Take that out.")
