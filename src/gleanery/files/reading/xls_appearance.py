"""The number formats and links of a sheet of an XLS file, which calamine does not give."""

import io
import struct
from itertools import product

from gleanery.files.reading.appearance import Appearance, Place
from gleanery.files.reading.number_formats import shows_more
from gleanery.files.reading.sheet import UnreadableError


def read_xls_appearance(raw: bytes, name: str, size: Place) -> Appearance:
    """`size` is how many rows and columns have values."""
    import xlrd  # seldom needed

    damage = (xlrd.XLRDError, xlrd.compdoc.CompDocError, struct.error, AssertionError)
    try:
        book = xlrd.open_workbook(
            file_contents=raw,
            formatting_info=True,
            on_demand=True,
            ragged_rows=True,
            ignore_workbook_corruption=True,  # as Excel does, and many exporters rely on
            logfile=io.StringIO(),
        )
        sheet = book.sheet_by_name(name)
    except (*damage, LookupError, ValueError) as error:
        raise UnreadableError(f"its formats are damaged ({error}). Save it as XLSX.") from error
    codes = {key: format.format_str or "" for key, format in book.format_map.items()}
    styles = (codes.get(style.format_key, "") for style in book.xf_list)
    formats = {index: code for index, code in enumerate(styles) if shows_more(code)}
    found = Appearance()
    for row in range(min(sheet.nrows, size[0])):
        for column in range(min(sheet.row_len(row), size[1])):
            if format := formats.get(sheet.cell_xf_index(row, column)):
                found.formats[row, column] = format
    for link in sheet.hyperlink_list:
        if link.type == "url":
            address = link.url_or_path + (f"#{link.textmark}" if link.textmark else "")
            rows = range(link.frowx, min(link.lrowx + 1, size[0]))
            columns = range(link.fcolx, min(link.lcolx + 1, size[1]))
            found.links.update(dict.fromkeys(product(rows, columns), address))
    return found
