"""What is known of given names: which are common, whose they are, and their familiar forms."""

import re
from collections import defaultdict
from functools import lru_cache

from rapidfuzz.distance import OSA

from gleanery.matching.words import word_lists, words_in

MAN, WOMAN = 1, 2

_LISTS = word_lists("given_names.toml")
_SPELLINGS = (("ph", "f"), ("c(?!h)|ck", "k"), ("(?<=.)h", ""), ("y|ie$|ey$", "i"), ("z", "s"))


def _read_forms() -> dict[str, frozenset[str]]:
    forms: dict[str, set[str]] = defaultdict(set)
    for line in ";".join(_LISTS["forms"].values()).split(";"):
        for name in line.split():
            forms[name].update(line.split())
    return {name: frozenset(others) for name, others in forms.items()}


_MEN, _WOMEN, _EITHER = (words_in(_LISTS[sex]) for sex in ("men", "women", "either"))
FORMS = _read_forms()
"""For a name, the others by which its bearer may go."""
SEXES = dict.fromkeys(_MEN - _WOMEN - _EITHER, MAN) | dict.fromkeys(_WOMEN - _MEN - _EITHER, WOMAN)
KNOWN = _MEN | _WOMEN | _EITHER | frozenset(FORMS)
GIVEN_NAMES = frozenset(name for name in KNOWN if len(name) > 2) - words_in(_LISTS["ambiguous"])
"""The names that are seldom anything but a person's."""
TITLES = {
    title: sex
    for key, sex in (("men", MAN), ("women", WOMAN), ("either", 0))
    for title in _LISTS["titles"][key].split()
}


def are_two_names(one: str, other: str) -> bool:
    """Whether two known names are more than two forms of one, as Mark and Mary are."""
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
