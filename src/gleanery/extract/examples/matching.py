"""Knows an example's value on the page, however the user copied or typed it."""

import re
from collections.abc import Iterator
from functools import cached_property, lru_cache
from urllib.parse import unquote

from gleanery.core.text import ascii_digits, clean, fold
from gleanery.core.values.columns import Format
from gleanery.core.values.context import Context
from gleanery.core.values.currencies import share_currency
from gleanery.core.values.dates.cells import scan_date
from gleanery.core.values.numbers import scan_number
from gleanery.html.document import Document

Span = tuple[int, int]

NUMBER = r"\d+(?:[.,']\d+| \d{3}(?!\d))*"
_PLAIN_SIGNS = str.maketrans('‘’‚‛′´`“”„«»″"‐‑‒–—−', "''''''''''''''------")
_EDGES = ".,;:|·•'"
_ELLIPSIS = re.compile(r"\s*(?:\.{3}|…)\]?$")
_BARE_NUMBER = re.compile(r"-?\d[\d.,]*")
_ISO_DATE = re.compile(r"\d{4}-\d\d-\d\d")
_SHORTEST_CUT_TEXT = 12
LONGEST_TEXT = 1000
"""No part is cut out of a longer one."""
SHORTEST_EXCERPT = 30
"""A value of this length may be just some of a text, and not a part that each row has."""
_MAX_WORDS_OF_A_DATE = 5


@lru_cache(maxsize=4096)
def _fold_letter(letter: str) -> str:
    return "".join(fold(letter.translate(_PLAIN_SIGNS)).split())


def text_key(text: str) -> str:
    """Equal for texts that differ only in case, accents, spaces, and kinds of quote or dash."""
    key = "".join(map(_fold_letter, text))
    bare = key.strip(_EDGES)
    return bare if bare and not re.match(r"[.,]\d", key) else key


def is_cut_from(short: str, whole: str) -> bool:
    """Whether `short` is the start of `whole`, and an ellipsis."""
    start = _ELLIPSIS.sub("", short) if short.endswith(("..", "…", "]")) else short
    return start not in ("", short) and text_key(whole).startswith(text_key(start))


class Example:
    """A value that the user copied for the field `name`."""

    def __init__(self, name: str, value: str, document: Document, context: Context) -> None:
        self.name = name
        self.value = clean(value)
        self.context = context
        self._key = text_key(self.value)
        self._link = document.link(self.value) if re.search(r"[/?]|\w\.\w", value) else None
        self._number = scan_number(self.value, context.culture)
        self._digits = _digits_of(self.value).strip("0")

    @property
    def is_bare_number(self) -> bool:
        return _BARE_NUMBER.fullmatch(self.value) is not None

    def equals(self, text: str) -> bool:
        return text_key(text) == self._key

    def is_address(self, url: str) -> bool:
        """The example may be relative."""
        return unquote(url).rstrip("/") == unquote(self._link or self.value).rstrip("/")

    def shows_address(self, url: str) -> bool:
        """It may also lack its scheme, as an address bar shows it."""
        return self.is_address(url) or url_key(url) == url_key(self.value)

    def is_cut_form(self, text: str) -> bool:
        """Whether one of the two is the other, cut short with an ellipsis."""
        is_long = len(text) >= _SHORTEST_CUT_TEXT
        return is_cut_from(self.value, text) or (is_long and is_cut_from(text, self.value))

    def is_value(self, text: str, format: Format) -> bool:
        """Whether it is the number or the date that a cell of this format stands for."""
        if format.type == "date":
            day = format.convert(text, self.context) if self._days else None
            return isinstance(day, str) and any(map(day.startswith, self._days))
        if format.type != "number" or self._number is None:
            return False
        if self._digits not in _digits_of(text):  # which spares parsing it
            return False
        own, shown = self._number, scan_number(text, self.context.culture)
        if shown is None or own.unit not in ("", shown.unit):
            return False
        if own.sign and not (shown.sign and share_currency(own.sign, shown.sign)):
            return False
        return format.convert(text, self.context) in {
            own.value("."),
            own.value(format.decimal or "."),
        }

    def find_in(self, text: str) -> list[Span]:
        """Where the value stands in a longer text: as it is, or else as a number or a date."""
        if not any(map(str.isalnum, self._key)):
            return []
        return list(self._find_words(text)) or list(self._find_typed(text))

    def may_be_in(self, text: str) -> bool:
        """A looser test than the others, for a text whose column is not known yet."""
        if self._key in text_key(text) or self.is_cut_form(text):
            return True
        formats = (Format("number"), Format("number", decimal=","), Format("date"))
        is_whole = any(self.is_value(text, format) for format in formats)
        return is_whole or any(self._find_typed(text))

    @cached_property
    def _days(self) -> set[str]:
        culture = self.context.culture
        day = scan_date(self.value, culture.language, culture.territory)
        if day is None or self.is_bare_number:
            return set()
        read = day.iso(self.context.date_order or culture.date_order, self.context.now)
        return {
            read or day.iso("dmy", self.context.now) or day.iso("mdy", self.context.now) or ""
        } - {""}

    def _find_words(self, text: str) -> Iterator[Span]:
        folded = list(map(_fold_letter, text))
        if self._key not in "".join(folded):
            return
        places = [at for at, letters in enumerate(folded) for _ in letters]
        for found in re.finditer(re.escape(self._key), "".join(folded)):
            start, end = places[found.start()], places[found.end() - 1] + 1
            if _is_boundary(text, start) and _is_boundary(text, end):
                yield start, end

    def _find_typed(self, text: str) -> Iterator[Span]:
        if len(text) > LONGEST_TEXT:
            return
        if self.is_bare_number and self._digits in _digits_of(text):
            for found in re.finditer(NUMBER, text):
                formats = (Format("number", decimal=mark) for mark in (".", ","))
                if any(self.is_value(found[0], format) for format in formats):
                    yield found.span()
        elif _ISO_DATE.fullmatch(self.value):
            yield from self._find_date(text)

    def _find_date(self, text: str) -> Iterator[Span]:
        """The shortest run of words that is the date, with its year if that is shown."""
        year, day = self.value[:4], str(int(self.value[-2:]))
        words = [found.span() for found in re.finditer(r"\w+", text)]
        spans = [
            (start, end)
            for at, (start, _) in enumerate(words)
            for _, end in words[at : at + _MAX_WORDS_OF_A_DATE]
            if day in text[start:end] and self.is_value(text[start:end], Format("date"))
        ]
        if spans:
            yield min(spans, key=lambda span: (year not in text[slice(*span)], span[1] - span[0]))


def _digits_of(text: str) -> str:
    return re.sub(r"\D", "", ascii_digits(text))


def _is_boundary(text: str, at: int) -> bool:
    """Whether a value may start or end here: not within a word or a number."""
    if at in (0, len(text)):
        return True
    if any(found.start() < at < found.end() for found in re.finditer(r"\d+(?:[.,]\d+)*", text)):
        return False
    pair = text[at - 1 : at + 1]
    return not pair.isalpha() or max(pair) >= "\u2e80"  # Chinese and Japanese have no spaces


def url_key(url: str) -> str:
    """Equal for an address and the shorter form in which it is shown."""
    return re.sub(r"^(?:https?://|mailto:|tel:)?(?:www\.)?", "", unquote(url)).rstrip("/")
