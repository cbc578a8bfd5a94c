"""Currency signs and their ISO 4217 codes."""

import re
from typing import Any

from babel.core import get_global

from gleanery.core.values.context import Culture
from gleanery.core.word_lists import load_toml, phrase_pattern

_WORDS = load_toml(__package__, "currencies.toml")
# A sign's entry has the `currencies` that it can stand for, and may say which is usual.
_MAJOR: dict[str, dict[str, Any]] = {
    **{code: {"currencies": code} for code in _WORDS["codes"].split()},
    **{sign: {"currencies": code} for code, signs in _WORDS["signs"].items() for sign in signs},
    **{sign: entry for entry in _WORDS["shared"] for sign in entry["signs"]},
}
_MINOR = {word: one for one in _WORDS["minor"] for word in [*one["words"], *one.get("short", ())]}
_SIGNS = _MINOR | _MAJOR
SHORT_MINOR_UNITS = frozenset(word for one in _WORDS["minor"] for word in one.get("short", ()))
_LANGUAGES_OF_UNIT = {
    w: one["short_in"] for one in _WORDS["minor"] if "short_in" in one for w in one["short"]
}

_LETTER = "[A-Za-zÀ-ÖØ-öø-ɏḀ-ỿА-яіїє]"
_ANY = phrase_pattern(_MAJOR)
_SIGN = rf"(?:(?<!{_LETTER})|(?=[$€£¥]))({_ANY})"
ANY_SIGN = re.compile(rf"{_SIGN}(?!{_LETTER})")
SIGN_BEFORE = re.compile(rf"{_SIGN}\.?\s?$")
SIGN_AFTER = re.compile(rf"(?:[,.:]?[-–]+)?\s?({_ANY})(?:(?<!{_LETTER})|(?!{_LETTER}))\.?")
_MINOR_AFTER = re.compile(rf"\s?({phrase_pattern(_MINOR)})(?!{_LETTER})\.?", re.I)


def match_minor_unit(text: str, culture: Culture) -> re.Match[str] | None:
    """The minor unit that opens the text. A capital `C` or `P` is none."""
    found = _MINOR_AFTER.match(text)
    if found is None or found[1] in ("C", "P") or (word := found[1].lower()) not in _MINOR:
        return None
    return found if culture.language in _LANGUAGES_OF_UNIT.get(word, [culture.language]) else None


def is_minor(sign: str) -> bool:
    """Whether the sign is that of a minor unit, such as cents or pence."""
    return sign in _MINOR


def currencies_of(sign: str) -> list[str]:
    """The codes of all currencies that the sign can stand for."""
    return list(_SIGNS[sign]["currencies"].split())


def share_currency(sign: str, other: str) -> bool:
    """Whether both signs can stand for one currency, as `$` and `CAD` can."""
    return not set(currencies_of(sign)).isdisjoint(currencies_of(other))


def currency_code(sign: str, culture: Culture) -> str:
    """The ISO code of a sign, or the sign itself where the page does not settle it.

    The page's markup counts first, then its country, then its language.
    """
    codes, entry = currencies_of(sign), _SIGNS[sign]
    if len(codes) == 1:
        return codes[0]
    if stated := [code for code in culture.currencies if code in codes]:
        return stated[0] if len(stated) == 1 else sign
    local = culture.local_currency
    if local in codes and (sign, local) != ("$", "BRL"):  # the real is written R$
        return local
    return entry.get("languages", {}).get(culture.language) or entry.get("otherwise") or sign


def home_culture(code: str) -> Culture | None:
    """The language and country of a currency, if it belongs to one country."""
    territory = code[:2]  # an ISO 4217 code starts with its country
    if code not in _MAJOR or territory == "EU" or code[0] == "X" or not code.isupper():
        return None
    likely = get_global("likely_subtags").get(f"und_{territory}", "en")
    return Culture(likely.split("_")[0], territory)
