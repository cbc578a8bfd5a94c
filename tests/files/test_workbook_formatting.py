import json
import struct
import zipfile
from datetime import date
from pathlib import Path

import openpyxl
import pytest
import xlsxwriter
import xlwt

from gleanery.files.readers.sheet import ReadOptions
from gleanery.files.readers.tables import read_sheet
from gleanery.files.readers.url_lists import read_url_file

URLS = [f"https://notes.example/{n}" for n in (1, 2)]
SHOWN = [
    (2134, "00000", "02134"),
    (21340001, "00000\\-0000", "02134-0001"),
    (2134, "[<=99999]00000;00000\\-0000", "02134"),
    (6175550142, "[<=9999999]###\\-####;\\(###\\)\\ ###\\-####", "(617) 555-0142"),
    (612345678, '0#" "##" "##" "##" "##', "06 12 34 56 78"),
    (442079460000, "\\+0", "+442079460000"),
    (7, '"SKU-"0000', "SKU-0007"),
    (123456, "000", "123456"),
    (0.15, "0%", "15%"),
    (0.12345, "0.0%", "12.345%"),
    (1.1, "0.00", "1.10"),
    (1.2345, "0.00", 1.2345),
    (1234, "#,##0", 1234),
    (1234567, "#\\ ###\\ ##0", 1234567),
    (1234, '"$"#,##0', 1234),
    (12, '0" kg"', 12),
    (1500, "0.00E+00", 1500),
    (date(2025, 3, 1), "mmm\\ yyyy", "2025-03"),
    (date(2025, 3, 1), "dd/mm/yyyy", date(2025, 3, 1)),
]


def read(name="t.xlsx"):
    return read_sheet(Path(name), ReadOptions())


def listed(name="t.xlsx"):
    found = read_url_file(Path(name), wants_feeds=False)
    return [entry.text for entry in found.entries], found.warnings


def save(rows, links=None, formats=None):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    for cell, link in (links or {}).items():
        book.active[cell].hyperlink = link
    for cell, format in (formats or {}).items():
        book.active[cell].number_format = format
    book.save("t.xlsx")


def test_a_number_is_read_as_its_format_shows_it():
    formats = {f"B{n}": format for n, (_, format, _) in enumerate(SHOWN, 2)}
    save([["name", "value"], *(["x", value] for value, _, _ in SHOWN)], formats=formats)
    assert [row[1] for row in read().rows] == [shown for _, _, shown in SHOWN]


def test_a_column_of_links_gives_its_addresses():
    save([["Title", "Link"], ["Salt", "Open"], ["Tide", "Open"]], {"B2": URLS[0], "B3": URLS[1]})
    assert read().rows == [["Salt", URLS[0]], ["Tide", URLS[1]]]
    assert listed() == (URLS, [])


def test_linked_names_keep_their_text_and_gain_a_column():
    rows = [["Title", "Contact"], ["Salt", "a@b.example"], ["Tide", None]]
    save(rows, {"A2": URLS[0], "A3": URLS[1], "B2": "mailto:a@b.example"})
    sheet = read()
    assert sheet.columns == ["Title", "Contact", "Title link"]
    assert sheet.rows == [["Salt", "a@b.example", URLS[0]], ["Tide", None, URLS[1]]]
    assert listed() == (URLS, [])


@pytest.mark.parametrize(
    "formula",
    [
        '=HYPERLINK("https://notes.example/#","Open")',
        '=HYPERLINK("https://notes.example/#")',
        '=hyperlink("https://notes.example/" & A@, "No. " & A@)',
        '=HYPERLINK(CONCATENATE("https://notes.example/",$A@),"Open")',
    ],
)
def test_a_formula_gives_its_address_though_it_was_never_worked_out(formula):
    formulas = [formula.replace("#", str(n)).replace("@", str(n + 1)) for n in (1, 2)]
    save([["No", "Link"], [1, formulas[0]], [2, formulas[1]]])
    assert listed() == (URLS, [])


def test_a_formula_links_only_in_the_branch_that_was_taken():
    with xlsxwriter.Workbook("t.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["Name", "Link"])
        sheet.write_column(1, 0, ["1", "none", "3"])
        for row, shown in ((2, "Open"), (3, "-")):
            call = f'HYPERLINK("https://notes.example/"&A{row},"Open")'
            sheet.write_formula(f"B{row}", f'=IF(A{row}="none","-",{call})', None, shown)
        sheet.write_formula("B4", '=HYPERLINK(VLOOKUP(A4,D:E,2),"Open")', None, "Open")
        sheet.write_url("B5", f"{URLS[1]}#part", string="Open")
    table = read()
    assert [row[1] for row in table.rows] == [URLS[0], "-", "Open", f"{URLS[1]}#part"]
    assert "1 HYPERLINK formula could not be worked out" in table.warnings[0]


def test_a_formula_that_was_filled_down_reads_each_rows_own_cell():
    save([["No", "Link"], [1, "=FIRST"], [2, "=SECOND"]])
    with zipfile.ZipFile("t.xlsx") as package:
        parts = {name: package.read(name).decode() for name in package.namelist()}
    first = '<f t="shared" ref="B2:B3" si="0">HYPERLINK("https://notes.example/"&amp;A2)</f>'
    with zipfile.ZipFile("t.xlsx", "w") as package:
        for name, xml in parts.items():
            shared = xml.replace("<f>SECOND</f>", '<f t="shared" si="0"/>')
            package.writestr(name, shared.replace("<f>FIRST</f>", first))
    assert listed()[0] == URLS


def test_an_xls_file_is_read_as_it_shows():
    book = xlwt.Workbook()
    sheet = book.add_sheet("One")
    for column, header in enumerate(["Zip", "Share", "Link"]):
        sheet.write(0, column, header)
    sheet.write(1, 0, 2134, xlwt.easyxf(num_format_str="00000"))
    sheet.write(1, 1, 0.15, xlwt.easyxf(num_format_str="0%"))
    sheet.write(1, 2, "Open")
    # The library writes no links, so an HLINK record goes in before the sheet's last record.
    address = f"{URLS[0]}\0".encode("utf-16-le")
    link_class, url_class = (
        bytes.fromhex(f"{n}c9ea79f9bace118c8200aa004ba90b") for n in ("d0", "e0")
    )
    link = struct.pack("<4H16s2I16sI", 1, 1, 2, 2, link_class, 2, 3, url_class, len(address))
    record = struct.pack("<2H", 0x1B8, len(link + address)) + link + address
    records = sheet.get_biff_data
    sheet.get_biff_data = lambda: records()[:-4] + record + records()[-4:]
    book.save("t.xls")
    assert read("t.xls").rows == [["02134", "15%", URLS[0]]]


def test_an_ods_file_is_read_as_it_shows():
    def cell(shown, value=None, kind="float", more=""):
        typed = f'"{kind}" office:value="{value}"' if value else '"string"'
        return f"<table:table-cell {more} office:value-type={typed}><text:p>{shown}</text:p></table:table-cell>"  # noqa: E501

    formula = f"""table:formula='of:=HYPERLINK("{URLS[1]}";"Open")'"""
    rows = [
        map(cell, ["Zip", "Share", "Size", "Link"]),
        [cell("02134", 2134), cell("15%", 0.15, "percentage"), cell("1,200", 1200),
         cell(f'<text:a xlink:href="{URLS[0]}">Open</text:a>')],
        [cell("(617) 555-0142", 6175550142), cell("1.10", 1.1), cell("12 kg", 12),
         cell("Open", more=formula)],
    ]  # fmt: skip
    space = "urn:oasis:names:tc:opendocument:xmlns"
    names = " ".join(f'xmlns:{n}="{space}:{n}:1.0"' for n in ("office", "table", "text"))
    body = "".join(f"<table:table-row>{''.join(row)}</table:table-row>" for row in rows)
    with zipfile.ZipFile("t.ods", "w") as package:
        package.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        package.writestr("META-INF/manifest.xml", "<manifest/>")
        package.writestr(
            "content.xml",
            f'<office:document-content {names} xmlns:xlink="http://www.w3.org/1999/xlink">'
            f'<office:body><office:spreadsheet><table:table table:name="One">{body}</table:table>'
            "</office:spreadsheet></office:body></office:document-content>",
        )
    assert read("t.ods").rows == [
        ["02134", "15%", 1200, URLS[0]],
        ["(617) 555-0142", "1.10", 12, URLS[1]],
    ]


def test_an_import_takes_from_a_cell_what_its_field_needs(workspace):
    kinds = {"name": "text", "zip": "code", "share": "number", "page": "url", "contact": "email"}
    fields = "".join(f'[fields.{name}]\nkind = "{kind}"\n' for name, kind in kinds.items())
    Path("t.toml").write_text(f'name = "shops"\n{fields}')
    links = {"A2": URLS[1], "D2": URLS[0], "E2": "mailto:a@b.example?subject=Hello"}
    row = ["Kiln", 2134, 0.12345, "Visit", "Write"]
    save([list(kinds), row], links, {"B2": "00000", "C2": "0%"})
    workspace.import_file(Path("t.xlsx"), Path("t.toml"))
    (shop,) = workspace.entities("shops")
    assert [shop[name] for name in kinds] == ["Kiln", "02134", 12.345, URLS[0], "a@b.example"]


def test_dedupe_writes_codes_as_text_and_quantities_as_numbers(cli):
    formats = {"B2": "00000", "B3": "00000", "C2": "0.00", "C3": "0.00"}
    save([["name", "zip", "price"], ["Kiln", 2134, 1.5], ["Loom", 10001, 2.25]], formats=formats)
    rows = json.loads(cli("dedupe", "t.xlsx", "--format", "json").stdout)
    assert [(row["zip"], row["price"]) for row in rows] == [("02134", 1.5), ("10001", 2.25)]
