"""The number in a cell, read under both decimal marks so that its column can choose."""

import re
from decimal import Decimal
from functools import lru_cache
from typing import NamedTuple

from gleanery.core.values.context import DecimalMark
from gleanery.core.values.currencies import SIGN_AFTER, SIGN_BEFORE

Number = int | float

_TOKEN = re.compile(r"(?:(?<![\w.])\.)?\d+(?:[.,'’]\d+| \d{3}(?!\d))*")
_FORMS = {
    ".": re.compile(r"(\d*|[1-9]\d{0,2}(?:[, '’]\d{3})+|[1-9]\d?(?:,\d\d)+,\d{3})(?:\.(\d+))?"),
    ",": re.compile(r"(\d+|[1-9]\d{0,2}(?:[. '’]\d{3})+)(?:,(\d+))?"),
}
_SCALES = {
    "k": 3, "K": 3, "тыс": 3, "万": 4, "萬": 4, "M": 6, "Mio": 6, "million": 6, "млн": 6, "亿": 8,
    "億": 8, "bn": 9, "Mrd": 9, "billion": 9,
}  # fmt: skip
_SCALE = re.compile(rf"(?:(?=[kKM]\b)|\s?(?![kKM]\b))({'|'.join(_SCALES)})(?![A-Za-zА-я])\.?")
_OUT_OF = re.compile(r"(?<=\d)\s?(?:/|out of|of|von|sur|su|de|van|из)\s?(?:5|10|100)\b(?![./,]\d)")
_MINUS = re.compile(r"(?<![\w-])[-−]$")
_WORDS = re.compile(r"[^\W\d_]+|[%°]")
_COUNT_LABEL = re.compile(
    r"(?:view|repl|comment|rat|score|vote|point|like|post|review|star|download|price|qty)\w*", re.I
)
_MAX_EXACT_DIGITS = 15


class NumberCell(NamedTuple):
    with_point: Number | None
    with_comma: Number | None
    sign: str | None
    unit: str
    """The words around the number, stemmed: `1 point` and `90 points` have one unit."""
    bracketed: bool = False

    def value(self, mark: DecimalMark) -> Number | None:
        first, second = (self.with_point, self.with_comma)[:: 1 if mark == "." else -1]
        return second if first is None else first


def is_code(text: str) -> bool:
    """Whether the text is digits that a number would damage: `007`, a phone, a long id."""
    return bool(re.fullmatch(rf"#?0\d+|\+\d{{7,}}|\d{{{_MAX_EXACT_DIGITS + 1},}}", text))


@lru_cache(maxsize=8192)
def scan_number(text: str) -> NumberCell | None:
    """The one number that the text states, or None if it has none, several, or is prose."""
    if len(text) > 80 or is_code(text):
        return None
    text = _OUT_OF.sub("", text)
    tokens = list(_TOKEN.finditer(text))
    if len(tokens) != 1:
        return None
    digits, before, after = tokens[0][0], text[: tokens[0].start()], text[tokens[0].end() :]
    power = 0
    if scale := _SCALE.match(after):
        power, after = _SCALES[scale[1]], after[scale.end() :]
    before, negative = _strip_minus(before)
    sign = None
    if before.endswith("(") and SIGN_BEFORE.search(before[:-1]):
        before = "(" + before[:-1]  # `$(5)` is `($5)`
    if found := SIGN_BEFORE.search(before):
        sign, before = found[1], before[: found.start()]
        before, minus_first = _strip_minus(before)
        negative |= minus_first
    if found := SIGN_AFTER.match(after):
        sign, after = found[1], after[found.end() :]
    if not _is_quantity(before, digits, after, money=sign is not None):
        return None
    point, comma = (_read(digits, mark, power, negative) for mark in ".,")
    if point is None and comma is None:
        return None
    unit = " ".join(w.lower().rstrip("s")[:4] or "s" for w in _WORDS.findall(f"{before} {after}"))
    return NumberCell(point, comma, sign, unit, "(" in before and ")" in after and not unit)


def _strip_minus(before: str) -> tuple[str, bool]:
    return (before[:-1], True) if _MINUS.search(before) else (before, False)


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


def _read(digits: str, mark: str, power: int, negative: bool) -> Number | None:
    form = _FORMS[mark].fullmatch(digits)
    if form is None:
        return None
    whole, fraction = re.sub(r"\D", "", form[1]) or "0", form[2]
    exact = Decimal(f"{'-' * negative}{whole}.{fraction or 0}").scaleb(power)
    if len(whole) + power > _MAX_EXACT_DIGITS + 3:
        return None
    return int(exact) if len(fraction or "") <= power else float(exact)
