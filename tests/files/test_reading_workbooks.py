import zipfile
from datetime import date, datetime, time
from pathlib import Path

import openpyxl
import pytest
import xlsxwriter

from gleanery import UsageError
from gleanery.files.readers import workbooks
from gleanery.files.readers.sheet import ReadOptions
from gleanery.files.readers.tables import read_sheet

TABLE = [["name", "born"], ["Ines Varga", 1961]]


def workbook(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    return book


def read(book=None, name="t.xlsx", **options):
    if book:
        book.save(name)
    return read_sheet(Path(name), ReadOptions(**options))


def write_ods(rows):
    space = "urn:oasis:names:tc:opendocument:xmlns"
    names = " ".join(f'xmlns:{n}="{space}:{n}:1.0"' for n in ("office", "table", "text"))
    with zipfile.ZipFile("t.ods", "w") as package:
        package.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        package.writestr("META-INF/manifest.xml", "<manifest/>")
        package.writestr(
            "content.xml",
            f"<office:document-content {names}><office:body><office:spreadsheet>"
            f'<table:table table:name="One">{rows}</table:table>'
            "</office:spreadsheet></office:body></office:document-content>",
        )


def ods_row(text, rows=1, columns=1):
    value = f' office:value-type="string"><text:p>{text}</text:p></table:table-cell>'
    return (
        f'<table:table-row table:number-rows-repeated="{rows}"><table:table-cell '
        f'table:number-columns-repeated="{columns}"{value if text else "/>"}</table:table-row>'
    )


def test_cells_keep_their_types():
    moment = datetime.fromisoformat("2026-03-04T19:30")
    row = ["007", 1961, 0.1 + 0.2, date(2026, 3, 4), moment, time(19, 30), True]
    (cells,) = read(workbook(One=[list("abcdefg"), row])).rows
    assert cells == ["007", 1961, 0.3, *row[3:]]
    assert type(cells[1]) is int


def test_formulas_give_their_values_and_errors_are_told():
    with xlsxwriter.Workbook("t.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["sum", "broken"])
        sheet.write_formula(1, 0, "=1+2", None, 3)
        sheet.write_formula(1, 1, "=1/0", None, "#DIV/0!")
    table = read()
    assert table.rows == [[3, None]]
    assert "1 cell with an error" in table.warnings[0]
    assert "never worked out" in read(workbook(One=[["a", "b"], ["x", "=1+2"]])).warnings[0]


def test_a_merged_title_is_left_out_and_a_merged_value_fills_its_rows():
    rows = [[], [None, "Spring"], [None, "venue", "show"], [None, "Kiln", "A"], [None, None, "B"]]
    book = workbook(One=rows)
    book["One"].merge_cells("B2:C2")
    book["One"].merge_cells("B4:B5")
    table = read(book)
    assert (table.headers, table.numbers) == (["venue", "show"], [4, 5])
    assert table.rows == [["Kiln", "A"], ["Kiln", "B"]]


def test_a_sheet_is_chosen_where_there_are_several_tables():
    book = workbook(Notes=[["Read me"]], Empty=[], Artists=TABLE)
    assert read(book).name == "Artists"
    book.create_sheet("Venues").append(["name", "city"])
    book["Venues"].append(["Kiln", "Porto"])
    with pytest.raises(UsageError, match="`sheet`: 'Notes', 'Artists', 'Venues'"):
        read(book)
    assert read(sheet="venues").rows == read(sheet="4").rows == [["Kiln", "Porto"]]
    with pytest.raises(UsageError, match="no sheet 'Shows'"):
        read(sheet="Shows")


def test_a_workbook_is_known_under_another_ending():
    assert read(workbook(One=TABLE), "t.csv").rows == TABLE[1:]


def test_ods_is_read_with_its_empty_rows_to_the_end():
    write_ods(ods_row("name") + ods_row("Ines") + ods_row("", 1_048_000, 1024))
    assert read(name="t.ods").rows == [["Ines"]]


def test_a_small_file_that_would_fill_memory_is_refused(monkeypatch):
    book = workbook(One=TABLE)
    book["One"]["XFD1048576"] = "stray"
    with pytest.raises(UsageError, match="stray cell"):
        read(book)
    write_ods(ods_row("name") + ods_row("x", 90_000, 1000))
    with pytest.raises(UsageError, match="limit of 30,000,000 cells"):
        read(name="t.ods")
    workbook(One=TABLE).save("t.xlsx")
    with zipfile.ZipFile("t.xlsx", "a", zipfile.ZIP_DEFLATED) as package:
        package.writestr("xl/padding.xml", b" " * (2 << 20))
    monkeypatch.setattr(workbooks, "MAX_UNPACKED_MEGABYTES", 1)
    with pytest.raises(UsageError, match="unpacks to more than the limit"):
        read()


def test_one_long_text_in_many_cells_counts_each_time(monkeypatch):
    with xlsxwriter.Workbook("t.xlsx") as book:
        book.add_worksheet().write_column(0, 0, ["name", *["x" * 30_000] * 100])
    monkeypatch.setattr(workbooks, "MAX_UNPACKED_MEGABYTES", 1)
    with pytest.raises(UsageError, match="unpacks to more than the limit"):
        read()


def test_another_archive_is_no_workbook():
    with zipfile.ZipFile("t.xlsx", "w") as package:
        package.writestr("word/document.xml", "<p/>")
    with pytest.raises(UsageError, match="not an XLSX or ODS file"):
        read()
