"""The number formats and links of a sheet of an ODS file, which saves what each cell shows."""

import re
import zipfile
from itertools import product
from xml.etree.ElementTree import Element, iterparse

from gleanery.files.reading.appearance import Appearance, Place
from gleanery.files.reading.link_formulas import CALL, LinkFormula

_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
_OFFICE = "{urn:oasis:names:tc:opendocument:xmlns:office:1.0}"
_HREF = "{http://www.w3.org/1999/xlink}href"
_QUANTITY = re.compile(r"[1-9]\d{0,2}(?:[,.'\s]\d{3})*(?:\s?[^\d\s]+)?")


def read_ods_appearance(package: zipfile.ZipFile, sheet: str, size: Place) -> Appearance:
    """`size` is how many rows and columns have values."""
    found, row, is_wanted = Appearance(), 0, False
    with package.open("content.xml") as file:
        for event, element in iterparse(file, ("start", "end")):
            if element.tag == f"{_TABLE}table":
                if is_wanted and event == "end":
                    break
                is_wanted = is_wanted or element.get(f"{_TABLE}name") == sheet
            elif element.tag == f"{_TABLE}table-row" and event == "end":
                if is_wanted:
                    rows = range(row, min(row := row + _repeats(element, "rows"), size[0]))
                    _read_row(element, rows, size[1], found)
                element.clear()
    return found


def _repeats(element: Element, what: str) -> int:
    return int(element.get(f"{_TABLE}number-{what}-repeated", 1))


def _read_row(row: Element, rows: range, width: int, found: Appearance) -> None:
    column = 0
    for cell in row:
        columns = range(column, min(column := column + _repeats(cell, "columns"), width))
        paragraphs = cell.findall("{*}p")  # and not those of a comment
        if not paragraphs:
            continue
        places = list(product(rows, columns))
        anchors = (anchor for one in paragraphs for anchor in one.iterfind(".//{*}a"))
        if address := next((anchor.get(_HREF) for anchor in anchors), None):
            found.links.update(dict.fromkeys(places, address))
        if CALL.search(formula := cell.get(f"{_TABLE}formula", "")):
            found.formulas.update(dict.fromkeys(places, LinkFormula(formula)))
        if format := _format_of(cell, "".join(paragraphs[0].itertext())):
            found.formats.update(dict.fromkeys(places, format))


def _format_of(cell: Element, shown: str) -> str | None:
    """A format that gives what the cell shows, where that is more than its number."""
    kind, value = cell.get(f"{_OFFICE}value-type"), cell.get(f"{_OFFICE}value", "")
    decimals = re.search(r"\d[.,](\d+)\D*$", shown)
    zeros = f"0.{'0' * len(decimals[1])}" if decimals else "0"
    if kind == "percentage":
        return f"{zeros}%"
    if kind == "date" and re.fullmatch(r"[^\W\d]+\.?[ -]\d{4}|\d\d?[-/.]\d{4}", shown):
        return "mm yyyy"
    if kind not in ("float", "currency"):
        return None
    digits = re.sub(r"\D", "", shown)
    if not (value.isdecimal() and digits.lstrip("0") == value):
        is_fraction = decimals and (len(decimals[1]) != 3 or abs(float(value)) < 1000)
        return zeros if is_fraction and not re.search(r"\dE[-+]", shown) else None
    if kind == "currency" or _QUANTITY.fullmatch(shown):
        return None
    is_code = digits[0] == "0" or re.search(r"\d\D+\d", shown)
    prefix, rest = re.split(r"(?=\d)", shown, maxsplit=1)
    if not is_code:
        return f'"{prefix}"0'
    return "".join("0" if c.isdecimal() else f"\\{c}" for c in prefix + rest)
