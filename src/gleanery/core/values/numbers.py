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
)
from gleanery.core.values.scales import is_abbreviation, is_scale_anywhere, power_of
from gleanery.core.values.words import any_of, ascii_digits, load_words

Number = int | float

_LISTS = load_words("number_words")
_BESIDE_PRICES = frozenset(" ".join(_LISTS["beside_prices"].values()).split())
_RATE = re.compile(rf"[/／].*|\b(?:{any_of(_LISTS['joining']['rate'].split())})\b.*", re.I)
_PARTITIVE = re.compile(rf" (?:{any_of(_LISTS['joining']['partitive'].split())})")
_TOKEN = re.compile(r"(?:(?<![\w.])\.)?\d+(?:[.,'’]\d+| \d{3}(?!\d))*")
_FORMS = {
    ".": re.compile(r"(\d*|[1-9]\d{0,2}(?:[, '’]\d{3})+|[1-9]\d?(?:,\d\d)+,\d{3})(?:\.(\d+))?"),
    ",": re.compile(r"(\d+|[1-9]\d{0,2}(?:[. '’]\d{3})+)(?:,(\d+))?"),
}
_OUT_OF = re.compile(r"(?<=\d)\s?(?:/|out of|of|von|sur|su|de|van|из)\s?(?:5|10|100)\b(?![./,]\d)")
_EURO_AS_MARK = re.compile(r"(?<=\d) ?€ ?(\d\d)$")
_MINUS = re.compile(r"(?<![\w-])[-−]$|^–$")
# With the vowel marks of India and South-East Asia, which `\w` leaves out.
_WORD = r"[^\W\d_](?:[^\W\d_]|[\u0900-\u0963\u0980-\u0eff])*"
_WORDS = re.compile(rf"{_WORD}|[%％‰°′″]|(?<=^ )['\"’”]")
_NEXT_WORD = re.compile(rf" ?({_WORD}॰?)\.?")
_INITIALS = re.compile(r" ?[A-Za-z]\. ?[A-Za-z]\b")  # the Dutch `k.k.` is no thousand
_UNSPACED = re.compile("[\u0e00-\u0eff\u3040-\u9fff\uac00-\ud7af]")
_COUNT_LABEL = re.compile(
    r"(?:view|repl|comment|rat|score|vote|point|like|post|review|star|download|price|qty)\w*", re.I
)
_LABEL = re.compile(r".*[:：]")
# Signs that make a number a bound, a fall, a fraction, a power, or a price in an unknown currency.
_TELLING_CATEGORIES = ("Sm", "Sc", "No")
_TELLING_SIGNS = "▼▽↓⬇🔻〜^"
_IDLE_SIGNS = "|→+"
_OPEN_END = re.compile(r"\+(?! ?[^\W\d_])|^\+|^[-−–]$")
_MAX_EXACT_DIGITS = 15
_MAX_SCALE_LETTERS = 8
_LONGEST_ENDING = 24
_ENGLISH = Culture()


class NumberCell(NamedTuple):
    with_point: Number | None
    with_comma: Number | None
    sign: str | None
    """Of its currency. Where that is a minor unit such as `¢`, the values are in the major one."""
    unit: str
    """The words around the number, stemmed: `1 point` and `90 points` have one unit."""
    bracketed: bool = False
    may_be_price: bool = True
    """Whether its words, if any, are such as stand beside prices."""
    digits: str = ""
    scaled: bool = False
    sign_follows: bool = False

    def value(self, mark: DecimalMark) -> Number | None:
        first, second = (self.with_point, self.with_comma)[:: 1 if mark == "." else -1]
        return second if first is None else first


class _Term(NamedTuple):
    digits: str
    power: int


def is_code(text: str) -> bool:
    """Whether the text is digits that a number would damage: `007`, a phone, a long id."""
    return bool(re.fullmatch(rf"#?0\d+|\+\d{{7,}}|\d{{{_MAX_EXACT_DIGITS + 1},}}", text))


@lru_cache(maxsize=8192)
def scan_number(text: str, culture: Culture = _ENGLISH) -> NumberCell | None:
    """The one number that the text states. None if it has none or several, or is not understood."""
    if len(text) > 80 or is_code(text := ascii_digits(text)):
        return None
    text = _EURO_AS_MARK.sub(r",\1 €", _OUT_OF.sub("", text))
    tokens = list(_TOKEN.finditer(text))
    if not 1 <= len(tokens) <= 3:
        return None
    before, first_sign, negative = _take_sign_before(text[: tokens[0].start()])
    after = text[tokens[-1].end() :]
    power, after = _take_scale(after, first_sign, culture)
    after, last_sign = _take_sign_after(after, culture, has_sign=first_sign is not None)
    signs = [sign for sign in (first_sign, last_sign) if sign]
    terms = _terms(tokens, power, culture)
    if terms is None or not _are_compatible(signs):
        return None
    digits, sign = tokens[0][0], min(signs, key=_vagueness, default=None)
    if last_sign and is_minor(last_sign):
        if len(terms) > 1 or power or not _is_clear_in_cents(digits, has_major=len(signs) > 1):
            return None
        terms = terms if first_sign else [_Term(digits, -2)]
    may_be_price = _has_only_price_words(before, after)
    if (sign and not may_be_price) or not _is_quantity(before, digits, after, money=bool(sign)):
        return None
    if not sign and ANY_SIGN.search(after) and not _RATE.match(after.strip()):
        return None  # an unknown word stands between a number and its currency
    if _has_telling_sign(before, after) or _has_stray_scale(before, after, culture):
        return None
    point, comma = (_read(terms, mark, negative) for mark in ".,")
    if point is None and comma is None:
        return None
    unit = " ".join(w.lower().rstrip("s")[:4] or "s" for w in _WORDS.findall(f"{before} {after}"))
    bracketed = "(" in before and ")" in after and not unit
    scaled = any(term.power for term in terms)
    return NumberCell(
        point, comma, sign, unit, bracketed, may_be_price, digits, scaled, not first_sign
    )


def looks_like_price(text: str) -> bool:
    """Whether it is one number with a currency and a few words, understood or not."""
    if len(text) > 80 or len(tokens := list(_TOKEN.finditer(text))) != 1:
        return False
    before, after = text[: tokens[0].start()], text[tokens[0].end() :]
    word = _NEXT_WORD.match(after)
    has_sign = SIGN_BEFORE.search(before) or SIGN_AFTER.match(after)
    is_scaled = word and power_of(word[1], _ENGLISH) is not None
    has_sign = has_sign or (word and is_scaled and SIGN_AFTER.match(after, word.end()))
    return bool(has_sign) and len(_WORDS.findall(text)) <= 6


def is_bare_price(text: str, culture: Culture) -> bool:
    """Whether it is a price with no words but those of its amount, understood or not."""
    if number := scan_number(text, culture):
        return bool(number.sign and not number.unit)
    words = _WORDS.findall(ANY_SIGN.sub(" ", text)) if looks_like_price(text) else None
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
        has_counter = len(text) < 4 and _UNSPACED.match(text)  # as in `万人`
        return number.scaled and bool(has_counter or not number.unit)
    return text.islower() and power_of(text, culture) is not None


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


def _is_clear_in_cents(digits: str, *, has_major: bool) -> bool:
    """`£1.50p` is in pounds. Those who write `£50p` or `.99¢` seldom mean what they write."""
    if has_major:
        return bool(re.fullmatch(r"[1-9][\d,]*\.\d\d", digits))
    return not re.fullmatch(r"0?[.,]\d\d", digits)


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
        if _UNSPACED.match(word) or (length == 1 and SIGN_AFTER.match(rest)):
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


def _terms(tokens: list[re.Match[str]], last_power: int, culture: Culture) -> list[_Term] | None:
    """One number, or the falling parts of one, as in `1億2000万` and `2 tỷ 500 triệu`."""
    terms = []
    for token, following in pairwise(tokens):
        between = token.string[token.end() : following.start()]
        power, rest = _take_scale(between, None, culture)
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
    first = None if _INITIALS.match(after) else _NEXT_WORD.match(after)
    if first and (is_scale_anywhere(first[1]) or (len(first[1]) == 1 and first[0] == after)):
        return first[1] in _BESIDE_PRICES and bool(_UNSPACED.match(first[1]))
    words = _WORDS.findall(f"{_LABEL.sub('', before)} {_RATE.sub('', after)}")
    return all(word.lower() in _BESIDE_PRICES for word in words)


def _has_telling_sign(before: str, after: str) -> bool:
    rest = _LABEL.sub("", before) + re.sub(r"(?<=[^\W\d_])[²³]", "", after)
    return bool(_OPEN_END.search(after)) or any(
        c in _TELLING_SIGNS
        or (unicodedata.category(c) in _TELLING_CATEGORIES and c not in _IDLE_SIGNS)
        for c in rest
    )


def _has_stray_scale(before: str, after: str, culture: Culture) -> bool:
    """Whether a word of scale is left over: one of unclear meaning, or not in its place."""
    found = None if _INITIALS.match(after) else _NEXT_WORD.match(after)
    if found and is_abbreviation(found[1]):
        is_spaced_unit = found.start(1) > 0 and found[1] in ("m", "t", "l", "L", "W", "N")
        if not is_spaced_unit and found[1] != "mm" and power_of(found[1], culture) is not None:
            return True
    words = _WORDS.findall(f"{before} {_RATE.sub('', after)}")
    return any(not is_abbreviation(w) and power_of(w, culture) is not None for w in words)


def _is_quantity(before: str, digits: str, after: str, *, money: bool) -> bool:
    """Tells `90 points` and `Views: 12` from `Room 12`, `A-12` and `12 High Street`."""
    leading, trailing = _WORDS.findall(before), _WORDS.findall(after)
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


def _read(terms: list[_Term], mark: str, negative: bool) -> Number | None:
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
