"""Takes a column's name from a class only where the class says what the value is.

Frameworks name their parts, colours and sizes, and make up hashes, in more ways than a list could
hold. So a class counts if it ends in a word for a field, or if it is one plain word that someone
gave to this element alone.
"""

import re

from gleanery.core.word_lists import load_toml, words_in
from gleanery.extract.listing.slots import Slot
from gleanery.html.tree import is_styling, split_words

_WORDS = load_toml(__package__, "words.toml")
_LAYOUT_WORDS = words_in(_WORDS["layout"])
_FIELD_WORDS = words_in(_WORDS["field_words"]).union(
    _WORDS["fields"], *map(words_in, _WORDS["fields"].values())
)
_QUALIFIERS = words_in(_WORDS["qualifiers"]) | _FIELD_WORDS
_STYLE_WORDS = words_in(_WORDS["style"]) | _LAYOUT_WORDS
_MODULE_CLASS = re.compile(r"[A-Za-z-]*_{1,2}([a-z][A-Za-z-]*)_{1,3}(?=.*[A-Z\d])[\w-]{5,}")
_PLAIN_WORD = re.compile(r"(?!.*[^aeiouy]{5})(?=.*[aeiouy])[A-Za-z][a-z]{2,}")


def find_class_names(slot: Slot) -> list[str]:
    """The names that the markup of the slot's elements offers, best first."""
    attributes = [mark.partition("=")[2] for mark in slot.marks if mark[0] == "["]
    names = [_name_from_attribute(value) for value in attributes]
    classes = [mark for mark in slot.marks if mark[0] == "." and not _is_shared(mark, slot)]
    for mark in classes:
        is_alone = len(slot.elements[0].get("class").split()) == 1
        names.append("" if is_styling(mark) else _name_from_class(mark[1:], is_alone=is_alone))
    return list(filter(None, names))


def _is_shared(mark: str, slot: Slot) -> bool:
    """A class that most of an element's siblings have too says nothing of any one of them."""
    siblings = slot.parent.children if slot.parent else []
    return sum(mark in sibling.marks for sibling in siblings) > max(2, len(siblings) / 2)


def _name_from_attribute(value: str) -> str:
    words = [word for word in split_words(value) if word not in _STYLE_WORDS]
    is_hash = re.search(r"\d", value) or any(len(word) == 1 for word in words)
    return "" if is_hash else "_".join(words[-2:])


def strip_block_name(name: str) -> str:
    """The class's own part: `price`, of both `card__price` and `Card_price__x7Tqa`."""
    module = _MODULE_CLASS.fullmatch(name)
    return module[1] if module else name.rpartition("__")[2]


def _name_from_class(name: str, *, is_alone: bool) -> str:
    own = strip_block_name(name).partition("--")[0]
    words = [word for word in split_words(own) if word not in _LAYOUT_WORDS]
    if is_alone and _PLAIN_WORD.fullmatch(own) and own.lower() not in _STYLE_WORDS:
        return own.lower()
    if not words or re.search(r"\d", own) or not _is_field_word(words[-1]):
        return ""
    if not _STYLE_WORDS.isdisjoint(words):  # as in `heading-level` and `accent-color`
        return ""
    return "_".join(word for word in words[-2:] if word in _QUALIFIERS or _is_field_word(word))


def _is_field_word(word: str) -> bool:
    return word in _FIELD_WORDS or word.removesuffix("s") in _FIELD_WORDS
