"""The number in a cell, read under both decimal marks so that its column can choose.

A text has a number only if all of it is understood: its signs, its words of scale such as
`million`, and beside a price every word. What a word of scale means depends on the language of the
page and of the currency.
"""

import re
import unicodedata
from collections import defaultdict
from decimal import Decimal
from functools import cache, lru_cache
from itertools import pairwise
from typing import NamedTuple

from babel import Locale, localedata

from gleanery.core.text import ascii_digits
from gleanery.core.values.context import Culture, DecimalMark
from gleanery.core.values.currencies import (
    ANY_SIGN,
    SHORT_MINOR_UNITS,
    SIGN_AFTER,
    SIGN_BEFORE,
    currencies_of,
    currency_code,
    home_culture,
    is_minor,
    match_minor_unit,
    share_currency,
)
from gleanery.core.values.dates.words import LANGUAGES
from gleanery.core.word_lists import UNSPACED_LETTER, load_toml, phrase_pattern, words_in

_LISTS = load_toml(__package__, "number_words.toml")

# With the vowel marks of India and South-East Asia, which `\w` leaves out.
_WORD = r"[^\W\d_](?:[^\W\d_]|[\u0900-\u0963\u0980-\u0eff])*"
UNIT_WORD = re.compile(rf"{_WORD}|[%％‰°′″]|(?<=^ )['\"’”]")
_NEXT_WORD = re.compile(rf" ?({_WORD}॰?)\.?")
_INITIALS = re.compile(r" ?[A-Za-z]\. ?[A-Za-z]\b")  # the Dutch `k.k.` is no thousand
_NUMBER = re.compile(r"(?:(?<![\w.])\.)?\d+(?:[.,'’]\d+| \d{3}(?!\d))*")
_RATE = re.compile(rf"[/／].*|\b{phrase_pattern(_LISTS['joining']['rate'].split())}\b.*", re.I)
_PARTITIVE = re.compile(rf" {phrase_pattern(_LISTS['joining']['partitive'].split())}")
_BESIDE_PRICES = words_in(_LISTS["beside_prices"])
BESIDE_GRADES = words_in(_LISTS["beside_grades"])

_UNCLEAR = 0
"""In place of a power of ten: the word is one of scale, but the page does not say of which."""

_LISTED_SCALES: dict[str, dict[str, int]] = _LISTS["scales"]
_WIDELY_USED = [*LANGUAGES, *"en_IN pt_PT bn fa fil ms sr sw ta th ur".split()]
_MAX_POWER = 12
_MAX_SCALE_LETTERS = 8
# A shorter word of another language may be a word of the page's own, as the Turkish `bin` is.
_SHORTEST_FOREIGN_WORD = 5
_ABBREVIATION = re.compile("[A-Za-zА-я]{1,2}")

Number = int | float

_FORMS = {
    ".": re.compile(r"(\d*|[1-9]\d{0,2}(?:[, '’]\d{3})+|[1-9]\d?(?:,\d\d)+,\d{3})(?:\.(\d+))?"),
    ",": re.compile(r"(\d+|[1-9]\d{0,2}(?:[. '’]\d{3})+)(?:,(\d+))?"),
}
_OUT_OF = re.compile(r"(?<=\d)\s?(?:/|out of|of|von|sur|su|de|van|из)\s?(?:5|10|100)\b(?![./,]\d)")
_EURO_AS_MARK = re.compile(r"(?<=\d) ?€ ?(\d\d)$")
_RAISED_NINE = re.compile(r"(?<=\d[.,]\d\d)⁹")
_KELVIN = re.compile(r"\d{4} ?K\b")
_MINUS = re.compile(r"(?<![\w-])[-−]$|^–$")
_COUNT_LABEL = re.compile(
    r"(?:view|repl|comment|rat|score|vote|point|like|post|review|star|download|price|qty)\w*", re.I
)
_LABEL = re.compile(r".*[:：]")
# Signs that make a number a bound, a fall, a fraction, a power, or a price in an unknown currency.
_MODIFYING_CATEGORIES = ("Sm", "Sc", "No")
_MODIFYING_SIGNS = "▼▽↓⬇🔻〜^"
_HARMLESS_SIGNS = "|→+"
_OPEN_END = re.compile(r"\+(?! ?[^\W\d_])|^\+|^[-−–]$")
_MAX_EXACT_DIGITS = 15
_LONGEST_CELL = 80
_LONGEST_ENDING = 24
_ENGLISH = Culture()


class NumberCell(NamedTuple):
    with_point: Number | None
    with_comma: Number | None
    """The value with each decimal mark. None if the digits rule that mark out."""
    sign: str | None
    """Its currency sign. If that is a minor unit such as `¢`, the values are in the major one."""
    unit: str
    """The words around the number, stemmed: `1 point` and `90 points` have one unit."""
    bracketed: bool = False
    may_be_price: bool = True
    """Whether its words, if any, are usual beside prices."""
    digits: str = ""
    scaled: bool = False
    sign_follows: bool = False

    def value(self, mark: DecimalMark) -> Number | None:
        """The value with this decimal mark, or with the other if only that can be read."""
        if self.with_point is None or self.with_comma is None:
            return self.with_comma if self.with_point is None else self.with_point
        return self.with_point if mark == "." else self.with_comma


class _Term(NamedTuple):
    digits: str
    power: int
    """Of ten, from the word of scale after the digits."""


def is_code(text: str) -> bool:
    """Whether the text is digits that a number would damage: `007`, a phone, a long id."""
    return bool(re.fullmatch(rf"#?0\d+|\+\d{{7,}}|\d{{{_MAX_EXACT_DIGITS + 1},}}", text))


@lru_cache(maxsize=8192)
def scan_number(text: str, culture: Culture = _ENGLISH) -> NumberCell | None:
    """The one number that the text states. None if it has none or several, or is not understood."""
    if len(text) > _LONGEST_CELL or is_code(text := ascii_digits(text)):
        return None
    text = _EURO_AS_MARK.sub(r",\1 €", _OUT_OF.sub("", text))
    text = _RAISED_NINE.sub("90", text)  # with four decimals, `1,65⁹` cannot be in the thousands
    tokens = list(_NUMBER.finditer(text))
    if not 1 <= len(tokens) <= 3:
        return None
    before, first_sign, negative = _take_sign_before(text[: tokens[0].start()])
    after = text[tokens[-1].end() :]
    power, after = _take_scale(after, first_sign, culture)
    after, last_sign = _take_sign_after(after, culture, has_sign=first_sign is not None)
    signs = [sign for sign in (first_sign, last_sign) if sign]
    terms = _parse_terms(tokens, power, culture)
    if terms and last_sign and is_minor(last_sign):
        terms = _in_major_unit(terms, has_major=first_sign is not None)
    if terms is None or (len(signs) == 2 and not share_currency(*signs)):
        return None
    sign = min(signs, key=_vagueness, default=None)
    if not _is_understood(before, tokens[0], after, sign, culture):
        return None
    point, comma = (_evaluate(terms, mark, negative) for mark in ".,")
    if point is None and comma is None:
        return None
    unit = _stem_unit(f"{before} {after}")
    bracketed = "(" in before and ")" in after and not unit
    may_be_price = bool(sign) or _has_only_price_words(before, after)
    digits, scaled = tokens[0][0], any(term.power for term in terms)
    return NumberCell(
        point, comma, sign, unit, bracketed, may_be_price, digits, scaled, not first_sign
    )


def _take_sign_before(before: str) -> tuple[str, str | None, bool]:
    """What is left of the text before a number, its currency's sign, and whether it is negative."""
    before, negative = _strip_minus(before)
    if before.endswith("(") and SIGN_BEFORE.search(before[:-1]):
        before = "(" + before[:-1]  # `$(5)` is `($5)`
    found = SIGN_BEFORE.search(before)
    if found is None:
        return before, None, negative
    code = SIGN_BEFORE.search(before[: found.start()])  # as in `CAD $5`
    if code and share_currency(code[1], found[1]):
        found = code
    before, minus_first = _strip_minus(before[: found.start()])
    return before, found[1], negative or minus_first


def _strip_minus(before: str) -> tuple[str, bool]:
    return (before[:-1], True) if _MINUS.search(before) else (before, False)


def _take_sign_after(after: str, culture: Culture, *, has_sign: bool) -> tuple[str, str | None]:
    found = SIGN_AFTER.match(after)
    minor = match_minor_unit(after, culture)
    if minor and (not found or found[1] == "Rp"):  # the rupiah's sign comes first, so it is Rappen
        is_rate = after[minor.end(1) :].startswith(("/", ".")) and has_sign  # £5 p/w, €5 p.p.
        if not is_rate:
            return after[minor.end() :], minor[1].lower()
    if found is None:
        return re.sub(r"^(?:[,.:/][-–]+|/=)", "", after), None  # 49,- and 500/- are whole amounts
    code = SIGN_AFTER.match(after, found.end())  # as in `5 $ CAD`
    found = code if code and share_currency(code[1], found[1]) else found
    return after[found.end() :], found[1]


def _vagueness(sign: str) -> tuple[bool, int]:
    return is_minor(sign), len(currencies_of(sign))


def _in_major_unit(terms: list[_Term], *, has_major: bool) -> list[_Term] | None:
    """Convert an amount in cents or pence. None if it is unclear what the writer meant."""
    if len(terms) > 1 or terms[0].power:
        return None
    digits = terms[0].digits
    if has_major:  # `£1.50p` is in pounds, but `£50p` may be either
        return terms if re.fullmatch(r"[1-9][\d,]*\.\d\d", digits) else None
    return None if re.fullmatch(r"0?[.,]\d\d", digits) else [_Term(digits, -2)]  # `.99¢` is a slip


def _is_understood(
    before: str, number: re.Match[str], after: str, sign: str | None, culture: Culture
) -> bool:
    """Whether the text around a number leaves its value as it is."""
    if sign and not _has_only_price_words(before, after):
        return False
    if not sign and _KELVIN.match(number.string, number.start()):
        return False  # a count of that size would be written in millions
    if not sign and ANY_SIGN.search(after) and not _RATE.match(after.strip()):
        return False  # an unknown word stands between a number and its currency
    if not _is_quantity(before, number[0], after, money=bool(sign)):
        return False
    return not (_has_modifying_sign(before, after) or _has_stray_scale(before, after, culture))


def _stem_unit(text: str) -> str:
    return " ".join(word.lower().rstrip("s")[:4] or "s" for word in UNIT_WORD.findall(text))


def _parse_terms(
    tokens: list[re.Match[str]], last_power: int, culture: Culture
) -> list[_Term] | None:
    """One number, or the descending parts of one, as in `1億2000万` and `2 tỷ 500 triệu`."""
    terms = []
    for token, following in pairwise(tokens):
        between = token.string[token.end() : following.start()]
        power, rest = _take_scale(between, None, culture)
        if not power or rest.strip() or _is_abbreviation(between.strip()) or not token[0].isdigit():
            return None
        terms.append(_Term(token[0], power))
    terms.append(_Term(tokens[-1][0], last_power))
    for larger, smaller in pairwise(terms):
        length = len(smaller.digits.replace(",", ""))
        is_whole = re.fullmatch(r"\d+|\d,\d{3}", smaller.digits)
        # In `1万5`, the 5 stands for 5,000.
        if not is_whole or length + smaller.power > larger.power or length + smaller.power < 3:
            return None
    return terms


def _has_only_price_words(before: str, after: str) -> bool:
    """A label with a colon says what the price is of, and a rate what it is for."""
    first = None if _INITIALS.match(after) else _NEXT_WORD.match(after)
    if first and (first[1].lower() in _all_scales() or (len(first[1]) == 1 and first[0] == after)):
        return first[1] in _BESIDE_PRICES and bool(UNSPACED_LETTER.match(first[1]))
    words = UNIT_WORD.findall(f"{_LABEL.sub('', before)} {_RATE.sub('', after)}")
    return all(word.lower() in _BESIDE_PRICES for word in words)


def _has_modifying_sign(before: str, after: str) -> bool:
    rest = _LABEL.sub("", before) + re.sub(r"(?<=[^\W\d_])[²³]", "", after)
    return bool(_OPEN_END.search(after)) or any(
        c in _MODIFYING_SIGNS
        or (unicodedata.category(c) in _MODIFYING_CATEGORIES and c not in _HARMLESS_SIGNS)
        for c in rest
    )


def _is_quantity(before: str, digits: str, after: str, *, money: bool) -> bool:
    """Tells `90 points` and `Views: 12` from `Room 12`, `A-12` and `12 High Street`."""
    leading, trailing = UNIT_WORD.findall(before), UNIT_WORD.findall(after)
    if money:
        return len(leading) <= 4 and len(trailing) <= 4
    if re.match(r"0\d", digits) or len(digits) > _MAX_EXACT_DIGITS + 6:
        return False
    labelled = before.rstrip().endswith((":", "："))
    if leading and not labelled and not (before[-1] in " (" and _COUNT_LABEL.match(leading[-1])):
        return False
    if len(leading) > 4 or len(trailing) > 3 or re.match(r"[-@_/]\w|(?:st|nd|rd|th|[A-Z])$", after):
        return False
    return len(trailing) < 2 or not trailing[0][0].isupper()


def _evaluate(terms: list[_Term], mark: str, negative: bool) -> Number | None:
    exact, is_whole = Decimal(0), True
    for digits, power in terms:
        form = _FORMS["." if len(terms) > 1 else mark].fullmatch(digits)
        if form is None:
            return None
        whole, fraction = re.sub(r"\D", "", form[1]) or "0", form[2]
        if len(whole) + power > _MAX_EXACT_DIGITS + 3:
            return None
        exact += Decimal(f"{whole}.{fraction or 0}").scaleb(power)
        is_whole &= len(fraction or "") <= power
    exact = -exact if negative else exact
    return int(exact) if is_whole else float(exact)


def looks_like_price(text: str) -> bool:
    """Whether it is one number with a currency and a few words, understood or not."""
    if len(text) > _LONGEST_CELL or len(tokens := list(_NUMBER.finditer(text))) != 1:
        return False
    before, after = text[: tokens[0].start()], text[tokens[0].end() :]
    word = _NEXT_WORD.match(after)
    scale_end = word.end() if word and _power_of(word[1], Culture()) is not None else 0
    has_sign = SIGN_BEFORE.search(before) or any(
        SIGN_AFTER.match(after, at) for at in (0, scale_end)
    )
    return bool(has_sign) and len(UNIT_WORD.findall(text)) <= 6


def is_bare_price(text: str, culture: Culture) -> bool:
    """Whether it is a price with no words but those of its amount, understood or not."""
    if number := scan_number(text, culture):
        return bool(number.sign and not number.unit)
    words = UNIT_WORD.findall(ANY_SIGN.sub(" ", text)) if looks_like_price(text) else None
    return words is not None and all(_power_of(word, culture) is not None for word in words)


def ends_amount(text: str, culture: Culture) -> bool:
    """Whether the text is only what changes the size of a number before it: `mil`, `万円`, `¢`."""
    if len(text) > _LONGEST_ENDING or not (text[0].isalpha() or is_minor(text[0])):
        return False
    if minor := match_minor_unit(text, culture):
        return minor.end() == len(text) and minor[1].lower() not in SHORT_MINOR_UNITS
    if _is_abbreviation(text):  # an `M` by itself may be a size
        return text in ("k", "K", "bn")
    if number := scan_number(f"1{text}", culture):
        has_counter = len(text) < 4 and UNSPACED_LETTER.match(text)  # as in `万人`
        return number.scaled and bool(has_counter or not number.unit)
    return text.islower() and _power_of(text, culture) is not None


def _take_scale(after: str, sign: str | None, culture: Culture) -> tuple[int, str]:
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
    found = _NEXT_WORD.match(after)
    if found is None or _INITIALS.match(after):
        return None
    word, start = found[1], found.start(1)
    options = [(word, after[found.end() :])]
    # A word may run into the next, as in `3万人`, or into its currency, as in `5 MEUR`.
    for length in range(min(len(word) - 1, _MAX_SCALE_LETTERS), 0, -1):
        rest = after[start + length :]
        if UNSPACED_LETTER.match(word) or (length == 1 and SIGN_AFTER.match(rest)):
            options.append((word[:length], rest))
    for word, rest in options:
        sign_after = SIGN_AFTER.match(rest)
        money = sign or (sign_after[1] if sign_after else None)
        home = home_culture(currency_code(money, culture)) if money else None
        power = _power_of(word, culture, home)
        if power and _is_abbreviation(word) and not is_chained:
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


def _has_stray_scale(before: str, after: str, culture: Culture) -> bool:
    """Whether a word of scale is left over: one of unclear meaning, or not in its place."""
    found = None if _INITIALS.match(after) else _NEXT_WORD.match(after)
    if found and _is_abbreviation(found[1]):
        is_spaced_unit = found.start(1) > 0 and found[1] in ("m", "t", "l", "L", "W", "N")
        if not is_spaced_unit and found[1] != "mm" and _power_of(found[1], culture) is not None:
            return True
    words = UNIT_WORD.findall(f"{before} {_RATE.sub('', after)}")
    return any(not _is_abbreviation(w) and _power_of(w, culture) is not None for w in words)


def _is_abbreviation(word: str) -> bool:
    """Whether it is so short that it could as well be a unit, as `m`, `L` and `T` are."""
    return _ABBREVIATION.fullmatch(word) is not None


@lru_cache(maxsize=4096)
def _power_of(word: str, culture: Culture, currency_home: Culture | None = None) -> int | None:
    """The power of ten that the word stands for, `_UNCLEAR`, or None if it is no word of scale.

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
            return _UNCLEAR
    for power in (own, _look_up(word, _LISTED_SCALES["any"]), at_home):
        if power is not None:
            return power
    if currency_home and currency_home.territory == "IN":  # rupees are counted in lakhs and crores
        return _look_up(word, _scales_of("en", "IN")) or _foreign_power(word)
    return _foreign_power(word)


def _foreign_power(word: str) -> int | None:
    powers = None if _is_abbreviation(word) else _all_scales().get(word.lower())
    if not powers:
        return None
    is_distinct = len(word) >= _SHORTEST_FOREIGN_WORD or not word.isascii()
    return next(iter(powers)) if len(powers) == 1 and is_distinct else _UNCLEAR


def _look_up(word: str, scales: dict[str, int]) -> int | None:
    if word in scales or _is_abbreviation(word):
        return scales.get(word)
    return scales.get(word.lower(), scales.get(word.capitalize()))


@cache
def _all_scales() -> dict[str, set[int]]:
    powers = defaultdict(set)
    for name in _WIDELY_USED:
        for word, power in (_from_cldr(name) | _LISTED_SCALES.get(name, {})).items():
            powers[word.lower()].add(power)
    return {word: found - {_UNCLEAR} or found for word, found in powers.items()}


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
                    scales.setdefault(word, power if power <= _MAX_POWER else _UNCLEAR)
    return scales
