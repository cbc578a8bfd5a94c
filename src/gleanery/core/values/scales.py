"""Words of scale, such as `million`, `mil` and `万`, whose meaning depends on the language."""

import re
from collections import defaultdict
from functools import cache, lru_cache

from babel import Locale, localedata

from gleanery.core.values.context import Culture
from gleanery.core.values.date_words import LANGUAGES
from gleanery.core.values.words import load_words

UNCLEAR = 0
"""In place of a power of ten: the word is one of scale, but the page does not say of which."""

_LISTED: dict[str, dict[str, int]] = load_words("number_words")["scales"]
_WIDELY_USED = [*LANGUAGES, *"en_IN pt_PT bn fa fil ms sr sw ta th ur".split()]
_MAX_POWER = 12
# A shorter word of another language may be a word of the page's own, as the Turkish `bin` is.
_SHORTEST_FOREIGN_WORD = 5
_ABBREVIATION = re.compile("[A-Za-zА-я]{1,2}")


def is_abbreviation(word: str) -> bool:
    """Whether it is so short that it could as well be a unit, as `m`, `L` and `T` are."""
    return _ABBREVIATION.fullmatch(word) is not None


@lru_cache(maxsize=4096)
def power_of(word: str, culture: Culture, money_of: Culture | None = None) -> int | None:
    """The power of ten that the word stands for, `UNCLEAR`, or None if it is no word of scale.

    `money_of` is the home of the currency beside the word. Many pages declare English whatever
    their language, so `Rp 2 M` is not taken for millions where Indonesians mean billions.
    """
    own = _look_up(word, _scales_of(culture.language, culture.territory))
    at_home = (
        _look_up(word, _scales_of(money_of.language, money_of.territory)) if money_of else None
    )
    if money_of and money_of.language != "en" and at_home is not None:
        if not own and culture.language == "en":
            return at_home
        if own and own != at_home and culture.language != money_of.language:
            return UNCLEAR
    for power in (own, _look_up(word, _LISTED["any"]), at_home):
        if power is not None:
            return power
    if money_of and money_of.territory == "IN":  # rupees are counted in lakhs and crores
        return _look_up(word, _scales_of("en", "IN")) or _foreign_power(word)
    return _foreign_power(word)


def is_scale_anywhere(word: str) -> bool:
    return word.lower() in _all_scales()


def _foreign_power(word: str) -> int | None:
    powers = None if is_abbreviation(word) else _all_scales().get(word.lower())
    if not powers:
        return None
    is_distinct = len(word) >= _SHORTEST_FOREIGN_WORD or not word.isascii()
    return next(iter(powers)) if len(powers) == 1 and is_distinct else UNCLEAR


def _look_up(word: str, scales: dict[str, int]) -> int | None:
    if word in scales or is_abbreviation(word):
        return scales.get(word)
    return scales.get(word.lower(), scales.get(word.capitalize()))


@cache
def _all_scales() -> dict[str, set[int]]:
    powers = defaultdict(set)
    for name in _WIDELY_USED:
        for word, power in (_from_cldr(name) | _LISTED.get(name, {})).items():
            powers[word.lower()].add(power)
    return {word: found - {UNCLEAR} or found for word, found in powers.items()}


@lru_cache(maxsize=128)
def _scales_of(language: str, territory: str | None) -> dict[str, int]:
    language = {"no": "nb", "in": "id", "iw": "he"}.get(language, language)
    regional = f"{language}_{territory}"
    scales: dict[str, int] = {}
    for name in (language, regional):
        if name.replace("_", "").isalpha() and localedata.exists(name):
            scales |= _from_cldr(name)
    return scales | _LISTED.get(language, {}) | _LISTED.get(regional, {})


@cache
def _from_cldr(name: str) -> dict[str, int]:
    scales: dict[str, int] = {}
    for by_plural in Locale.parse(name).compact_decimal_formats.values():
        for patterns in by_plural.values():
            for size, form in patterns.items():
                pattern = form.pattern.partition(";")[0]
                word = " ".join(pattern.replace("0", "").replace("'", "").split()).strip(".\u200f ")
                power = len(size) - pattern.count("0")
                if word and "0" in pattern:
                    scales.setdefault(word, power if power <= _MAX_POWER else UNCLEAR)
    return scales
