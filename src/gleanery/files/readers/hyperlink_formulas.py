"""Evaluates a HYPERLINK formula's address, since a workbook saves only the formula's label."""

import re
from collections.abc import Callable
from typing import NamedTuple
from urllib.parse import quote

from gleanery.files.readers.sheet import Cell, as_text

HYPERLINK_CALL = re.compile(r"\bHYPERLINK\s*\(", re.I)

_TOKEN = re.compile(
    r'\s*(?:"(?P<text>(?:[^"]|"")*)"|(?:[\w.]+\.)?(?P<function>[A-Za-z]+)\('
    r"|(?:\[\.)?(?P<fixed_column>\$?)(?P<column>[A-Za-z]{1,3})(?P<fixed_row>\$?)(?P<row>\d{1,7})\]?"
    r"|(?P<number>\d+)|(?P<mark>[&,;)]))"
)
_FUNCTIONS: dict[str, Callable[[list[str]], str]] = {
    "CONCATENATE": "".join,
    "CONCAT": "".join,
    "TRIM": lambda texts: " ".join(texts[0].split()),
    "LOWER": lambda texts: texts[0].lower(),
    "UPPER": lambda texts: texts[0].upper(),
    "ENCODEURL": lambda texts: quote(texts[0], safe=""),
}
_LONGEST_FORMULA = 8_200
_LONGEST_TEXT = 32_767
_MAX_DEPTH = 20


class LinkFormula(NamedTuple):
    text: str
    rows_down: int = 0
    columns_right: int = 0
    """How far this cell is from the one whose formula it shares."""


class FormulaLink(NamedTuple):
    address: str
    label: str | None
    """None if it cannot be worked out."""
    is_whole_formula: bool
    """If not, the call may be in a branch that was not taken."""


class _NotUnderstoodError(Exception):
    pass


def column_index(letters: str) -> int:
    """`A` is 0."""
    return sum((ord(c) - 64) * 26**power for power, c in enumerate(reversed(letters.upper()))) - 1


def evaluate_link(formula: LinkFormula, grid: list[list[Cell]]) -> FormulaLink | None:
    """None unless the address is made of texts and cells of this sheet."""
    calls = list(HYPERLINK_CALL.finditer(formula.text))
    if len(calls) != 1 or len(formula.text) > _LONGEST_FORMULA:
        return None
    parser = _FormulaParser(formula, grid, calls[0].end())
    try:
        address, end = parser.argument()
    except _NotUnderstoodError:
        return None
    try:
        label: str | None = address if end == ")" else parser.argument()[0]
    except _NotUnderstoodError:
        label = None
    return FormulaLink(address, label, "(" not in formula.text[: calls[0].start()])


class _FormulaParser:
    def __init__(self, formula: LinkFormula, grid: list[list[Cell]], at: int) -> None:
        self._formula, self._grid, self._at = formula, grid, at

    def argument(self, depth: int = 0) -> tuple[str, str]:
        """Its text, and the mark that ends it."""
        text, mark = "", "&"
        while mark == "&":
            text += self._operand(depth)
            mark = self._token()["mark"]
            if not mark or len(text) > _LONGEST_TEXT:
                raise _NotUnderstoodError
        return text, mark

    def _token(self) -> re.Match[str]:
        token = _TOKEN.match(self._formula.text, self._at)
        if token is None:
            raise _NotUnderstoodError
        self._at = token.end()
        return token

    def _operand(self, depth: int) -> str:
        token = self._token()
        if token["text"] is not None:
            return token["text"].replace('""', '"')
        if token["number"]:
            return token["number"]
        if token["column"]:
            return self._cell(token)
        function = _FUNCTIONS.get((token["function"] or "").upper())
        if function is None or depth > _MAX_DEPTH:
            raise _NotUnderstoodError
        texts, mark = [], ","
        while mark != ")":
            text, mark = self.argument(depth + 1)
            texts.append(text)
        return function(texts)

    def _cell(self, token: re.Match[str]) -> str:
        formula, grid = self._formula, self._grid
        row, column = int(token["row"]) - 1, column_index(token["column"])
        if not token["fixed_row"]:
            row += formula.rows_down
        if not token["fixed_column"]:
            column += formula.columns_right
        is_inside = 0 <= row < len(grid) and 0 <= column < len(grid[row])
        return as_text(grid[row][column]) if is_inside else ""
