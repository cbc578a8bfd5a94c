"""The number formats and links of a sheet of an XLSX file, which calamine does not give."""

import posixpath
import re
import zipfile
from collections.abc import Iterator
from itertools import product
from xml.etree.ElementTree import Element, fromstring
from xml.parsers import expat

from gleanery.files.reading.appearance import Appearance, Place
from gleanery.files.reading.link_formulas import CALL, LinkFormula, column_index
from gleanery.files.reading.number_formats import shows_more
from gleanery.files.reading.packages import chunks_of

# Those of ECMA-376 that show more than the number. A file names them by number alone.
_BUILT_IN = {"2": "0.00", "4": "0.00", "9": "0%", "10": "0.00%", "17": "mmm-yy"}
_BUILT_IN |= dict.fromkeys(("7", "8", "39", "40", "43", "44"), "0.00")
_REFERENCE = re.compile(r"\$?([A-Za-z]{1,3})\$?(\d{1,7})")
_WORKBOOK = "xl/workbook.xml"


def read_xlsx_appearance(package: zipfile.ZipFile, sheet: str, size: Place) -> Appearance:
    """`size` is how many rows and columns have values."""
    parts = {name.lower(): name for name in package.namelist()}

    def elements(path: str, tag: str) -> Iterator[Element]:
        if path.lower() in parts:
            yield from fromstring(package.read(parts[path.lower()])).iterfind(f".//{{*}}{tag}")

    def targets(path: str) -> dict[str | None, str]:
        folder, name = posixpath.split(path)
        found = elements(f"{folder}/_rels/{name}.rels", "Relationship")
        return {one.get("Id"): one.get("Target", "") for one in found}

    ids = {one.get("name"): _local(one.attrib).get("id") for one in elements(_WORKBOOK, "sheet")}
    target = targets(_WORKBOOK).get(ids.get(sheet), "")
    path = posixpath.normpath(posixpath.join("xl", target)).lstrip("/")
    path = path if path.lower() in parts else target
    custom = elements("xl/styles.xml", "numFmts/{*}numFmt")
    codes = _BUILT_IN | {one.get("numFmtId", ""): one.get("formatCode", "") for one in custom}
    styles = (one.get("numFmtId", "") for one in elements("xl/styles.xml", "cellXfs/{*}xf"))
    formats = {str(n): codes[id] for n, id in enumerate(styles) if shows_more(codes.get(id, ""))}
    part = package.getinfo(parts[path.lower()])
    reader = _SheetReader(formats, targets(path), size)
    if formats or any(b"hyperlink" in chunk.lower() for chunk in chunks_of(package, part)):
        with package.open(part) as file:
            reader.parser.ParseFile(file)
    return reader.found


def _local(attributes: dict[str, str]) -> dict[str, str]:
    return {re.split("[:}]", name)[-1]: value for name, value in attributes.items()}


def _place(reference: str) -> Place | None:
    found = _REFERENCE.fullmatch(reference)
    return (int(found[2]) - 1, column_index(found[1])) if found and int(found[2]) else None


class _SheetReader:
    def __init__(self, formats: dict[str, str], targets: dict[str | None, str], size: Place):
        self._formats, self._targets, self._size = formats, targets, size
        self.found = Appearance()
        self._row = self._column = -1
        self._shared: dict[str, tuple[str, Place]] = {}
        self._spare_places = 2 * size[0] * size[1]  # links may be laid over each other without end
        self.parser = expat.ParserCreate()
        self.parser.StartElementHandler = self._start

    def _start(self, name: str, attributes: dict[str, str]) -> None:
        tag = name.rpartition(":")[2]
        if tag == "c":
            place = _place(attributes.get("r", ""))
            self._row, self._column = place or (self._row, self._column + 1)
            format = self._formats.get(attributes.get("s", "0"))
            if format and self._row < self._size[0] and self._column < self._size[1]:
                self.found.formats[self._row, self._column] = format
        elif tag == "row":
            number = attributes.get("r", "")
            self._row, self._column = int(number) - 1 if number.isdecimal() else self._row + 1, -1
        elif tag == "f" and min(self._row, self._column) >= 0:
            self._start_formula(attributes.get("si"))
        elif tag == "hyperlink":
            self._add_link(_local(attributes))

    def _start_formula(self, shared_as: str | None) -> None:
        pieces: list[str] = []

        def end(name: str) -> None:
            self.parser.CharacterDataHandler = self.parser.EndElementHandler = None
            text, place = "".join(pieces), (self._row, self._column)
            if CALL.search(text):
                self.found.formulas[place] = LinkFormula(text)
                if shared_as:
                    self._shared[shared_as] = text, place
            elif not text and shared_as in self._shared:
                text, (row, column) = self._shared[shared_as]
                self.found.formulas[place] = LinkFormula(text, place[0] - row, place[1] - column)

        self.parser.CharacterDataHandler, self.parser.EndElementHandler = pieces.append, end

    def _add_link(self, attributes: dict[str, str]) -> None:
        address = self._targets.get(attributes.get("id"))
        corners = attributes.get("ref", "").split(":")
        first, last = _place(corners[0]), _place(corners[-1])
        if not (address and first and last) or self._spare_places < 0:
            return
        if fragment := attributes.get("location"):
            address = f"{address}#{fragment}"
        rows, columns = (range(first[n], min(last[n] + 1, self._size[n])) for n in (0, 1))
        self._spare_places -= len(rows) * len(columns)
        self.found.links.update(dict.fromkeys(product(rows, columns), address))
