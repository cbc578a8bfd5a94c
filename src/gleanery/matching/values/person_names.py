"""Splits a person's name into its parts, and knows common given names and their short forms."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

from rapidfuzz.distance import OSA

from gleanery.core.word_lists import load_toml, words_in
from gleanery.matching.words import PARTICLES, UNSPACED, words_of

MAN, WOMAN = 1, 2

_LISTS = load_toml("gleanery.core.entities", "given_names.toml")
_SPELLINGS = (("ph", "f"), ("c(?!h)|ck", "k"), ("(?<=.)h", ""), ("y|ie$|ey$", "i"), ("z", "s"))

_MEN, _WOMEN, _EITHER = (words_in(_LISTS[sex]) for sex in ("men", "women", "either"))
SEXES = dict.fromkeys(_MEN - _WOMEN - _EITHER, MAN) | dict.fromkeys(_WOMEN - _MEN - _EITHER, WOMAN)
TITLES = {
    title: sex
    for key, sex in (("men", MAN), ("women", WOMAN), ("either", 0))
    for title in _LISTS["titles"][key].split()
}
_GENERATIONS = dict.fromkeys(("sr", "snr", "elder"), 1) | {"2": 2, "3": 3, "4": 4}
_GENERATIONS |= dict.fromkeys(("jr", "jnr", "younger"), 2)
_NO_NAMES = PARTICLES | TITLES.keys() | _GENERATIONS.keys()
_BRACKETED = re.compile(r"\([^)]*\)")
_UNSPACED = re.compile(f"[{UNSPACED}]")
_AND = re.compile(r"(?i)&| (?:and|und|et) ")


def _read_forms() -> dict[str, frozenset[str]]:
    forms: dict[str, set[str]] = defaultdict(set)
    for line in ";".join(_LISTS["forms"].values()).split(";"):
        for name in line.split():
            forms[name].update(line.split())
    return {name: frozenset(others) for name, others in forms.items()}


FORMS = _read_forms()
"""For a name, the others by which its bearer may go."""
KNOWN = _MEN | _WOMEN | _EITHER | frozenset(FORMS)
GIVEN_NAMES = frozenset(name for name in KNOWN if len(name) > 2) - words_in(_LISTS["ambiguous"])
"""The names that are seldom anything but a person's."""


def are_two_names(one: str, other: str) -> bool:
    """Whether two known names are different names (Mark, Mary), and not forms of one."""
    if other in FORMS.get(one, ()):
        return False
    if SEXES.get(one, 0) * SEXES.get(other, 0) == MAN * WOMAN:
        return True
    return _sound(one) != _sound(other) and not (one.startswith(other) or other.startswith(one))


def is_mistyped_form(word: str, name: str) -> bool:
    """Whether a word is one slip away from a longer form of a known name."""
    forms = (form for form in FORMS.get(name, ()) if len(form) >= 4)
    return any(OSA.distance(word, form, score_cutoff=1) <= 1 for form in forms)


@lru_cache(maxsize=len(KNOWN))
def _sound(name: str) -> str:
    for pattern, plainer in _SPELLINGS:
        name = re.sub(pattern, plainer, name)
    return re.sub(r"(.)\1", r"\1", name)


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
        if firsts:
            firsts += lasts[:-1]
        lasts = lasts[-1:]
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
