"""Currency signs and their ISO 4217 codes."""

import re
from typing import NamedTuple

from babel.core import get_global

from gleanery.core.values.context import Culture
from gleanery.core.values.words import any_of, load_words


class Meanings(NamedTuple):
    """The currencies that a sign can stand for."""

    codes: list[str]
    by_language: dict[str, str]
    otherwise: str | None


_WORDS = load_words("currencies")
_MAJOR = {
    **{code: Meanings([code], {}, code) for code in _WORDS["codes"].split()},
    **{s: Meanings([code], {}, code) for code, signs in _WORDS["signs"].items() for s in signs},
    **{
        sign: Meanings(one["currencies"].split(), one.get("languages", {}), one.get("otherwise"))
        for one in _WORDS["shared"]
        for sign in one["signs"]
    },
}
_MINOR = {
    word: Meanings(one["currencies"].split(), one.get("languages", {}), one.get("otherwise"))
    for one in _WORDS["minor"]
    for word in [*one["words"], *one.get("short", ())]
}
SHORT_MINOR_UNITS = frozenset(word for one in _WORDS["minor"] for word in one.get("short", ()))
_ONLY_IN = {
    w: one["short_in"] for one in _WORDS["minor"] if "short_in" in one for w in one["short"]
}

_LETTER = "[A-Za-zÀ-ÖØ-öø-ɏḀ-ỿА-яіїє]"
_ANY = any_of(_MAJOR)
_SIGN = rf"(?:(?<!{_LETTER})|(?=[$€£¥]))({_ANY})"
ANY_SIGN = re.compile(rf"{_SIGN}(?!{_LETTER})")
SIGN_BEFORE = re.compile(rf"{_SIGN}\.?\s?$")
SIGN_AFTER = re.compile(rf"(?:[,.:]?[-–]+)?\s?({_ANY})(?:(?<!{_LETTER})|(?!{_LETTER}))\.?")
_MINOR_AFTER = re.compile(rf"\s?({any_of(_MINOR)})(?!{_LETTER})\.?", re.I)


def match_minor_unit(text: str, culture: Culture) -> re.Match[str] | None:
    """The minor unit that opens the text. A capital `C` or `P` is none."""
    found = _MINOR_AFTER.match(text)
    if found is None or found[1] in ("C", "P") or (word := found[1].lower()) not in _MINOR:
        return None
    return found if culture.language in _ONLY_IN.get(word, [culture.language]) else None


def is_minor(sign: str) -> bool:
    return sign in _MINOR


def currencies_of(sign: str) -> list[str]:
    """The codes of all that the sign can stand for."""
    return (_MAJOR.get(sign) or _MINOR[sign]).codes


def currency_code(sign: str, culture: Culture) -> str:
    """The ISO code of a sign, or the sign itself where the page does not settle it.

    The page's markup counts first, then its country, then its language.
    """
    meanings = _MAJOR.get(sign) or _MINOR[sign]
    if len(meanings.codes) == 1:
        return meanings.codes[0]
    if stated := [code for code in culture.currencies if code in meanings.codes]:
        return stated[0] if len(stated) == 1 else sign
    local = culture.local_currency
    if local in meanings.codes and (sign, local) != ("$", "BRL"):  # the real is written R$
        return local
    return meanings.by_language.get(culture.language) or meanings.otherwise or sign


def home_culture(code: str) -> Culture | None:
    """The language and country of a currency, if it belongs to one country."""
    territory = code[:2]  # so ISO 4217 builds its codes
    if code not in _MAJOR or territory == "EU" or code[0] == "X" or not code.isupper():
        return None
    likely = get_global("likely_subtags").get(f"und_{territory}", "en")
    return Culture(likely.split("_")[0], territory)
