"""The number in a cell, read under both decimal marks so that its column can choose.

A text has a number only if all of it is understood: its signs, its words of scale, and beside a
price every word.
"""

import re
import unicodedata
from decimal import Decimal
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from gleanery.core.text import ascii_digits
from gleanery.core.values.context import Culture, DecimalMark
from gleanery.core.values.currencies import (
    ANY_SIGN,
    SHORT_MINOR_UNITS,
    SIGN_AFTER,
    SIGN_BEFORE,
    currencies_of,
    is_minor,
    match_minor_unit,
)
from gleanery.core.values.number_words import (
    BESIDE_PRICES,
    INITIALS,
    NEXT_WORD,
    NUMBER,
    RATE,
    UNSPACED,
    WORDS,
    has_stray_scale,
    is_abbreviation,
    is_scale_anywhere,
    power_of,
    take_scale,
)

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
    tokens = list(NUMBER.finditer(text))
    if not 1 <= len(tokens) <= 3:
        return None
    before, first_sign, negative = _take_sign_before(text[: tokens[0].start()])
    after = text[tokens[-1].end() :]
    power, after = take_scale(after, first_sign, culture)
    after, last_sign = _take_sign_after(after, culture, has_sign=first_sign is not None)
    signs = [sign for sign in (first_sign, last_sign) if sign]
    terms = _parse_terms(tokens, power, culture)
    if terms and last_sign and is_minor(last_sign):
        terms = _in_major_unit(terms, has_major=first_sign is not None)
    if terms is None or not _are_compatible(signs):
        return None
    digits, sign = tokens[0][0], min(signs, key=_vagueness, default=None)
    if not sign and _KELVIN.match(text, tokens[0].start()):
        return None  # a count of that size would be written in millions
    may_be_price = _has_only_price_words(before, after)
    if (sign and not may_be_price) or not _is_understood(before, digits, after, sign, culture):
        return None
    point, comma = (_evaluate(terms, mark, negative) for mark in ".,")
    if point is None and comma is None:
        return None
    unit = _stem_unit(f"{before} {after}")
    bracketed = "(" in before and ")" in after and not unit
    scaled = any(term.power for term in terms)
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
    if code and _are_compatible([code[1], found[1]]):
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
    found = code if code and _are_compatible([code[1], found[1]]) else found
    return after[found.end() :], found[1]


def _are_compatible(signs: list[str]) -> bool:
    return len(signs) < 2 or not set(currencies_of(signs[0])).isdisjoint(currencies_of(signs[1]))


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
    before: str, digits: str, after: str, sign: str | None, culture: Culture
) -> bool:
    """Whether the text around a number leaves its value as it is."""
    if not sign and ANY_SIGN.search(after) and not RATE.match(after.strip()):
        return False  # an unknown word stands between a number and its currency
    if not _is_quantity(before, digits, after, money=bool(sign)):
        return False
    return not (_has_modifying_sign(before, after) or has_stray_scale(before, after, culture))


def _stem_unit(text: str) -> str:
    return " ".join(word.lower().rstrip("s")[:4] or "s" for word in WORDS.findall(text))


def _parse_terms(
    tokens: list[re.Match[str]], last_power: int, culture: Culture
) -> list[_Term] | None:
    """One number, or the descending parts of one, as in `1億2000万` and `2 tỷ 500 triệu`."""
    terms = []
    for token, following in pairwise(tokens):
        between = token.string[token.end() : following.start()]
        power, rest = take_scale(between, None, culture)
        if not power or rest.strip() or is_abbreviation(between.strip()) or not token[0].isdigit():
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
    first = None if INITIALS.match(after) else NEXT_WORD.match(after)
    if first and (is_scale_anywhere(first[1]) or (len(first[1]) == 1 and first[0] == after)):
        return first[1] in BESIDE_PRICES and bool(UNSPACED.match(first[1]))
    words = WORDS.findall(f"{_LABEL.sub('', before)} {RATE.sub('', after)}")
    return all(word.lower() in BESIDE_PRICES for word in words)


def _has_modifying_sign(before: str, after: str) -> bool:
    rest = _LABEL.sub("", before) + re.sub(r"(?<=[^\W\d_])[²³]", "", after)
    return bool(_OPEN_END.search(after)) or any(
        c in _MODIFYING_SIGNS
        or (unicodedata.category(c) in _MODIFYING_CATEGORIES and c not in _HARMLESS_SIGNS)
        for c in rest
    )


def _is_quantity(before: str, digits: str, after: str, *, money: bool) -> bool:
    """Tells `90 points` and `Views: 12` from `Room 12`, `A-12` and `12 High Street`."""
    leading, trailing = WORDS.findall(before), WORDS.findall(after)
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
    if len(text) > _LONGEST_CELL or len(tokens := list(NUMBER.finditer(text))) != 1:
        return False
    before, after = text[: tokens[0].start()], text[tokens[0].end() :]
    word = NEXT_WORD.match(after)
    scale_end = word.end() if word and power_of(word[1], Culture()) is not None else 0
    has_sign = SIGN_BEFORE.search(before) or any(
        SIGN_AFTER.match(after, at) for at in (0, scale_end)
    )
    return bool(has_sign) and len(WORDS.findall(text)) <= 6


def is_bare_price(text: str, culture: Culture) -> bool:
    """Whether it is a price with no words but those of its amount, understood or not."""
    if number := scan_number(text, culture):
        return bool(number.sign and not number.unit)
    words = WORDS.findall(ANY_SIGN.sub(" ", text)) if looks_like_price(text) else None
    return words is not None and all(power_of(word, culture) is not None for word in words)


def ends_amount(text: str, culture: Culture) -> bool:
    """Whether the text is only what changes the size of a number before it: `mil`, `万円`, `¢`."""
    if len(text) > _LONGEST_ENDING or not (text[0].isalpha() or is_minor(text[0])):
        return False
    if minor := match_minor_unit(text, culture):
        return minor.end() == len(text) and minor[1].lower() not in SHORT_MINOR_UNITS
    if is_abbreviation(text):  # an `M` by itself may be a size
        return text in ("k", "K", "bn")
    if number := scan_number(f"1{text}", culture):
        has_counter = len(text) < 4 and UNSPACED.match(text)  # as in `万人`
        return number.scaled and bool(has_counter or not number.unit)
    return text.islower() and power_of(text, culture) is not None
