"""Splits a person's name into given, middle and family names, title and generation."""

import re
from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from gleanery.matching.given_names import KNOWN, MAN, TITLES, WOMAN
from gleanery.matching.words import PARTICLES, UNSPACED, words_of

_GENERATIONS = {
    "sr": 1,
    "elder": 1,
    "snr": 1,
    "jr": 2,
    "jnr": 2,
    "younger": 2,
    "2": 2,
    "3": 3,
    "4": 4,
}
_NO_NAMES = PARTICLES | TITLES.keys() | _GENERATIONS.keys()
_BRACKETED = re.compile(r"\([^)]*\)")
_UNSPACED = re.compile(f"[{UNSPACED}]")
_AND = re.compile(r"(?i)&| (?:and|und|et) ")


class PersonName(NamedTuple):
    given: str
    middle: str
    family: str
    sex: int
    """As a title gives it, or 0."""
    generation: int
    """1 for senior, 2 for junior, and so on; or 0."""


def parse_name(text: str, words: list[str], given: str | None, *, family_first: bool) -> PersonName:
    """Read a name with these words. `given` is its given names, if they have their own column.

    `family_first` is the order to assume where the name itself does not show it.
    """
    sex = generation = 0
    if not _NO_NAMES.isdisjoint(words):
        sexes = {TITLES.get(word, 0) for word in words[:-1]} | {MAN * (words[0] == "sr")}
        sex = 0 if {MAN, WOMAN} <= sexes or _AND.search(text) else max(sexes)
        generation = max((_GENERATIONS.get(word, 0) for word in words[1:]), default=0)
    names = _names(words_of(_BRACKETED.sub(" ", text)) if "(" in text else words)
    if given is not None:
        count = len(_names(words_of(given)))
        firsts, lasts = names[:count], names[count:]
        firsts, lasts = firsts + lasts[:-1] * bool(firsts), lasts[-1:]
    elif "," in text and 0 < (count := len(_names(words_of(text.split(",")[0])))) < len(names):
        firsts, lasts = names[count:], names[:count]
    elif len(names) == 1:
        firsts, lasts = (names, []) if names[0] in KNOWN else ([], names)
    elif names and _UNSPACED.fullmatch(names[0]):  # each character is a word
        firsts, lasts = names[:0:-1][:1], names[:1]
    elif names and _starts_with_family(names, family_first):
        firsts, lasts = names[1:], names[:1]
    else:
        firsts, lasts = names[:-1], names[-1:]
    first, middle, *_ = *firsts, "", ""
    return PersonName(first, middle, lasts[-1] if lasts else "", sex, generation)


def puts_family_first(names: Iterable[list[str]]) -> bool:
    """Whether names with these words mostly have a known given name last, as in "Okafor Walter"."""
    orders = Counter((words[0] in KNOWN, words[-1] in KNOWN) for words in names if len(words) > 1)
    return orders[False, True] > 3 * orders[True, False] + 2


def _starts_with_family(names: list[str], by_default: bool) -> bool:
    first, rest = _is_given(names[0]), _is_given(names[1]) and _is_given(names[-1])
    return by_default if first == rest else rest


def _names(words: list[str]) -> list[str]:
    return [word for word in words if word not in _NO_NAMES and not word[0].isdecimal()]


def _is_given(word: str) -> bool:
    return word in KNOWN or (len(word) == 1 and word.isascii())
