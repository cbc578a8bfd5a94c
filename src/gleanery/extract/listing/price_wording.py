"""Recognises the words around an amount that say what it is: "Was", "Delivery", "Offers over"."""

import re
from functools import lru_cache
from typing import NamedTuple

from gleanery.core.values.context import Culture
from gleanery.core.values.numbers import is_bare_price
from gleanery.core.word_lists import load_toml, phrase_pattern, words_in

_WORDS = load_toml(__package__, "words.toml")
BEFORE_FORMER_PRICE = words_in(_WORDS["before_former_price"])
_CAPTIONS = {"former": BEFORE_FORMER_PRICE} | {
    name: words_in(words) for name, words in _WORDS["side_amount"].items()
}
_KINDS = {phrase: kind for kind, phrases in _CAPTIONS.items() for phrase in phrases}
_CAPTION = phrase_pattern(_KINDS, whole_words=True)
_FREE = phrase_pattern(words_in(_WORDS["free"]))
_AMOUNT = rf"(?P<amount>{_FREE}|[^\d+]{{0,4}}\d[\d.,]*[^\d+&]{{0,4}})"
_CAPTION_FIRST = re.compile(rf"\W*(?P<words>{_CAPTION})[.: +]{{0,3}}{_AMOUNT}", re.I)
_CAPTION_LAST = re.compile(rf"\+? ?{_AMOUNT} (?P<words>{_CAPTION})", re.I)
QUALIFIERS = words_in(_WORDS["price_qualifier"])
QUALIFIER = re.compile(rf"^{phrase_pattern(QUALIFIERS, whole_words=True)}\W*?\s*", re.I)
LONGEST_CAPTIONED = 40


class Caption(NamedTuple):
    kind: str
    """`former`, or the name of a side amount such as `shipping`."""
    words: str
    """As the page writes them."""


@lru_cache(maxsize=4096)
def read_caption(text: str) -> Caption | None:
    """What the text calls its amount, if it is only that and one amount that is not the price."""
    found = _CAPTION_FIRST.fullmatch(text) or _CAPTION_LAST.fullmatch(text)
    if found is None or not (kind := _KINDS.get(found["words"].lower())):
        return None
    amount = found["amount"].strip("() ")
    is_amount = kind == "shipping" if amount.isalpha() else is_bare_price(amount, Culture())
    return Caption(kind, found["words"]) if is_amount else None
