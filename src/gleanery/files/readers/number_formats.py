"""Applies those parts of a workbook's number format that say more than the bare number.

They are trailing zeros, masks (a postcode's `00000`), percentages and dates with no day. Rounding
is not applied, since it would lose digits, and a quantity keeps neither its grouping nor its
currency or unit.
"""

import math
import operator
import re
from datetime import date
from decimal import Decimal
from functools import lru_cache
from typing import NamedTuple

from gleanery.files.readers.sheet import Cell, FormattedCell

_SECTION = re.compile(r'(?:"[^"]*"|\\.|\[[^\]]*\]|[^;])*')
_PIECE = re.compile(r'"([^"]*)"|\\(.)|\[[^\]]*\]|[_*].|(general|.)', re.I | re.S)
_CONDITION = re.compile(r"\[(<=|>=|<>|<|>|=)(-?\d+(?:\.\d+)?)\]")
_COMPARISONS = {
    "<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge,
    "=": operator.eq, "<>": operator.ne,
}  # fmt: skip
_CODE_PREFIX = re.compile(r"\+\d*[ -]?|\d+[ -]?|[^\W\d_]+[-_/#]|[A-Z]{1,2}(?<!R)(?<!RM)|#")


class _Piece(NamedTuple):
    text: str
    is_literal: bool

    @property
    def is_digit_slot(self) -> bool:
        return not self.is_literal and self.text in ("0", "#", "?")


class _FormatSection(NamedTuple):
    condition: tuple[str, float] | None
    pieces: list[_Piece]
    codes: str
    """Its pieces that are not literal text, in lower case."""
    is_mask: bool


def changes_cells(format: str) -> bool:
    """Whether `apply_format` can change a cell that has this format."""
    return any(
        one.is_mask or "%" in one.codes or ".0" in one.codes or _lacks_day(one.codes)
        for one in _parse_sections(format)
    )


def apply_format(cell: Cell, format: str) -> Cell:
    if isinstance(cell, date):
        return _month_or_year(cell, _parse_sections(format)[0].codes)
    if isinstance(cell, bool) or not isinstance(cell, int | float) or not math.isfinite(cell):
        return cell
    section = _section_for(cell, _parse_sections(format))
    if section.is_mask and cell >= 0 and isinstance(cell, int):
        return FormattedCell(_apply_mask(cell, section.pieces), cell, is_text=True)
    zeros = re.search(r"\.(0+)", section.codes)
    places = len(zeros[1]) if zeros else 0
    if "%" in section.codes:
        share = Decimal(repr(cell)).scaleb(2)
        number = int(share) if share == int(share) else float(share)
        return FormattedCell(f"{_pad_decimals(share, places)}%", number, is_text=True)
    if re.search(r"e[-+]|,$", section.codes):  # an exponent, or thousands left off
        return cell
    text = _pad_decimals(Decimal(repr(cell)), places)
    return FormattedCell(text, cell) if places and text != repr(cell) else cell


def _pad_decimals(number: Decimal, places: int) -> str:
    whole, _, fraction = f"{number:f}".partition(".")
    fraction = fraction.rstrip("0").ljust(places, "0")
    return f"{whole}.{fraction}" if fraction else whole


def _lacks_day(codes: str) -> bool:
    return "yy" in codes and not re.search("[dhs]", codes)


def _month_or_year(day: date, codes: str) -> Cell:
    """A spreadsheet stores March 2025 as the first of March."""
    if not _lacks_day(codes) or day.day != 1:
        return day
    if "m" in codes:
        return day.isoformat()[:7]
    return day.isoformat()[:4] if day.month == 1 else day


def _section_for(number: float, sections: list[_FormatSection]) -> _FormatSection:
    for section in sections:
        if not section.condition:
            return section
        sign, bound = section.condition
        if _COMPARISONS[sign](number, bound):
            return section
    return sections[-1]


def _apply_mask(number: int, pieces: list[_Piece]) -> str:
    """Digits fill the slots from the right, and the first slot takes all that are left."""
    digits = list(str(number))
    first = next(at for at, piece in enumerate(pieces) if piece.is_digit_slot)
    shown = []
    for at, piece in reversed(list(enumerate(pieces))):
        if not piece.is_digit_slot:
            if piece.is_literal or piece.text != ",":
                shown.append(piece.text)
        elif digits:
            shown.append("".join(digits) if at == first else digits.pop())
        elif piece.text == "0":
            shown.append("0")
    return "".join(reversed(shown)).strip()


@lru_cache(maxsize=1024)
def _parse_sections(format: str) -> list[_FormatSection]:
    texts = [found[0] for found in _SECTION.finditer(format[:255]) if found[0]]
    return [_parse_section(text) for text in texts or [""]]


def _parse_section(text: str) -> _FormatSection:
    pieces = [
        _Piece(found[found.lastindex], found.lastindex < 3)
        for found in _PIECE.finditer(text)
        if found.lastindex
    ]
    codes = "".join(piece.text for piece in pieces if not piece.is_literal).lower()
    stated = _CONDITION.search(text)
    condition = (stated[1], float(stated[2])) if stated else None
    return _FormatSection(condition, pieces, codes, _is_mask(pieces, codes))


def _is_mask(pieces: list[_Piece], codes: str) -> bool:
    """Whether it writes a code: with leading zeros, text among its digits, or a prefix."""
    places = [at for at, piece in enumerate(pieces) if piece.is_digit_slot]
    is_fraction = re.search(r"\?/|^# #+/[#\d]+$", codes)
    if not places or is_fraction or re.search(r"[a-z%,]", codes) or codes.count(".") == 1:
        return False
    prefix = "".join(piece.text for piece in pieces[: places[0]])
    between = "".join(p.text for p in pieces[places[0] : places[-1]] if not p.is_digit_slot)
    has_zeros = any(pieces[at].text == "0" for at in places[:-1])
    is_grouping = not between.strip(" ,.'\xa0") and re.fullmatch(r"[# ]*##0", codes.strip())
    return has_zeros or bool((between and not is_grouping) or _CODE_PREFIX.fullmatch(prefix))
