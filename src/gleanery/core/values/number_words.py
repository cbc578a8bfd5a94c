"""The words around a number, above all the words of scale: `million`, `mil`, `万`.

What a word of scale means depends on the language of the page and of the currency.
"""

import re
from collections import defaultdict
from functools import cache, lru_cache

from babel import Locale, localedata

from gleanery.core.values.context import Culture
from gleanery.core.values.currencies import SIGN_AFTER, currency_code, home_culture
from gleanery.core.values.dates.words import LANGUAGES
from gleanery.core.word_lists import load_toml, phrase_pattern, words_in

_LISTS = load_toml(__package__, "number_words.toml")

# With the vowel marks of India and South-East Asia, which `\w` leaves out.
_WORD = r"[^\W\d_](?:[^\W\d_]|[\u0900-\u0963\u0980-\u0eff])*"
WORDS = re.compile(rf"{_WORD}|[%％‰°′″]|(?<=^ )['\"’”]")
NEXT_WORD = re.compile(rf" ?({_WORD}॰?)\.?")
INITIALS = re.compile(r" ?[A-Za-z]\. ?[A-Za-z]\b")  # the Dutch `k.k.` is no thousand
UNSPACED = re.compile("[\u0e00-\u0eff\u3040-\u9fff\uac00-\ud7af]")
NUMBER = re.compile(r"(?:(?<![\w.])\.)?\d+(?:[.,'’]\d+| \d{3}(?!\d))*")
RATE = re.compile(rf"[/／].*|\b{phrase_pattern(_LISTS['joining']['rate'].split())}\b.*", re.I)
_PARTITIVE = re.compile(rf" {phrase_pattern(_LISTS['joining']['partitive'].split())}")
BESIDE_PRICES = words_in(_LISTS["beside_prices"])
BESIDE_GRADES = words_in(_LISTS["beside_grades"])

UNCLEAR = 0
"""In place of a power of ten: the word is one of scale, but the page does not say of which."""

_LISTED_SCALES: dict[str, dict[str, int]] = _LISTS["scales"]
_WIDELY_USED = [*LANGUAGES, *"en_IN pt_PT bn fa fil ms sr sw ta th ur".split()]
_MAX_POWER = 12
_MAX_SCALE_LETTERS = 8
# A shorter word of another language may be a word of the page's own, as the Turkish `bin` is.
_SHORTEST_FOREIGN_WORD = 5
_ABBREVIATION = re.compile("[A-Za-zА-я]{1,2}")


def take_scale(after: str, sign: str | None, culture: Culture) -> tuple[int, str]:
    """The power of ten of the words that open the text, as in `mil millones`, and the rest."""
    total = last = 0
    while not SIGN_AFTER.match(after) and (found := _next_scale(after, sign, culture, total > 0)):
        power, rest = found
        if power < last:
            break
        total, last, after = total + power, power, rest
    partitive = _PARTITIVE.match(after) if total else None
    if partitive and SIGN_AFTER.match(after, partitive.end()):
        after = after[partitive.end() :]
    return total, after


def _next_scale(
    after: str, sign: str | None, culture: Culture, is_chained: bool
) -> tuple[int, str] | None:
    found = NEXT_WORD.match(after)
    if found is None or INITIALS.match(after):
        return None
    word, start = found[1], found.start(1)
    options = [(word, after[found.end() :])]
    # A word may run into the next, as in `3万人`, or into its currency, as in `5 MEUR`.
    for length in range(min(len(word) - 1, _MAX_SCALE_LETTERS), 0, -1):
        rest = after[start + length :]
        if UNSPACED.match(word) or (length == 1 and SIGN_AFTER.match(rest)):
            options.append((word[:length], rest))
    for word, rest in options:
        sign_after = SIGN_AFTER.match(rest)
        money = sign or (sign_after[1] if sign_after else None)
        home = home_culture(currency_code(money, culture)) if money else None
        power = power_of(word, culture, home)
        if power and is_abbreviation(word) and not is_chained:
            if not _is_short_for_scale(word, start == 0, sign, rest, culture):
                return None
        if power:
            return power, rest
    return None


def _is_short_for_scale(
    word: str, is_attached: bool, sign: str | None, rest: str, culture: Culture
) -> bool:
    """`£5m` is millions, but `5m` may be metres, `£5 m` a rate, and `5 L` litres."""
    is_usual = word in ("k", "K", "M", "bn", "Bn")
    if sign:
        return is_attached or word not in ("m", "mm")
    if SIGN_AFTER.match(rest):
        return is_usual or word == "m" or culture.language != "en"
    counts_things = bool(re.match(rf" {_WORD}", rest))
    if is_usual:
        return is_attached or counts_things or word.lower() == "bn"
    return counts_things and (culture.language != "en" or (is_attached and word == "B"))


def has_stray_scale(before: str, after: str, culture: Culture) -> bool:
    """Whether a word of scale is left over: one of unclear meaning, or not in its place."""
    found = None if INITIALS.match(after) else NEXT_WORD.match(after)
    if found and is_abbreviation(found[1]):
        is_spaced_unit = found.start(1) > 0 and found[1] in ("m", "t", "l", "L", "W", "N")
        if not is_spaced_unit and found[1] != "mm" and power_of(found[1], culture) is not None:
            return True
    words = WORDS.findall(f"{before} {RATE.sub('', after)}")
    return any(not is_abbreviation(w) and power_of(w, culture) is not None for w in words)


def is_abbreviation(word: str) -> bool:
    """Whether it is so short that it could as well be a unit, as `m`, `L` and `T` are."""
    return _ABBREVIATION.fullmatch(word) is not None


@lru_cache(maxsize=4096)
def power_of(word: str, culture: Culture, currency_home: Culture | None = None) -> int | None:
    """The power of ten that the word stands for, `UNCLEAR`, or None if it is no word of scale.

    `currency_home` is that of the currency beside the word. Many pages declare English whatever
    their language, so `Rp 2 M` is not taken for millions where Indonesians mean billions.
    """
    own = _look_up(word, _scales_of(culture.language, culture.territory))
    at_home = None
    if currency_home:
        at_home = _look_up(word, _scales_of(currency_home.language, currency_home.territory))
    if currency_home and currency_home.language != "en" and at_home is not None:
        if not own and culture.language == "en":
            return at_home
        if own and own != at_home and culture.language != currency_home.language:
            return UNCLEAR
    for power in (own, _look_up(word, _LISTED_SCALES["any"]), at_home):
        if power is not None:
            return power
    if currency_home and currency_home.territory == "IN":  # rupees are counted in lakhs and crores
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
        for word, power in (_from_cldr(name) | _LISTED_SCALES.get(name, {})).items():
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
    return scales | _LISTED_SCALES.get(language, {}) | _LISTED_SCALES.get(regional, {})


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
