import csv
import json
from datetime import UTC, date, datetime

import openpyxl
import pyarrow.parquet as pq
import pytest

from gleanery import UsageError
from gleanery.files.exporters import xlsx
from gleanery.files.exporters.formats import write_file
from gleanery.files.exporters.table import ExportColumn, ExportTable

COLUMNS = [
    ExportColumn("title"),
    ExportColumn("price", "number"),
    ExportColumn("date", "date"),
    ExportColumn("tags", multiple=True),
]
ROWS = [
    {"title": 'Żuraw, "京都"', "price": -12.5, "date": "2025-09-03", "tags": ["a, b", "c"]},
    {"title": "007", "price": None, "date": None, "tags": None},
]
FORMULAS = ["=1+1", "+1", "-1+1", "@SUM(A1)", "\t=1", " =1", "＝1", "{=1+1}", "<r><t>x</t></r>"]


def written(path, rows=ROWS, columns=COLUMNS):
    table = ExportTable(columns, lambda: (dict(row) for row in rows))
    write_file(table, path, None)
    return table


def read_csv(path, **options):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.reader(file, **options))


def test_csv(tmp_path):
    written(tmp_path / "a.csv")
    assert read_csv(tmp_path / "a.csv") == [
        ["title", "price", "date", "tags"],
        ['Żuraw, "京都"', "-12.5", "2025-09-03", '["a, b", "c"]'],
        ["007", "", "", ""],
    ]


@pytest.mark.parametrize("rows", [ROWS, []])
def test_json_and_json_lines(tmp_path, rows):
    written(tmp_path / "a.json", rows)
    written(tmp_path / "a.jsonl", rows)
    assert json.loads((tmp_path / "a.json").read_text("utf-8")) == rows
    assert list(map(json.loads, (tmp_path / "a.jsonl").read_text("utf-8").splitlines())) == rows


def test_xlsx_has_real_numbers_and_dates(tmp_path):
    written(tmp_path / "a.xlsx")
    _, first, second = openpyxl.load_workbook(tmp_path / "a.xlsx").active.values
    assert (first[0], first[1], first[2].date()) == ('Żuraw, "京都"', -12.5, date(2025, 9, 3))
    assert second == ("007", None, None, None)


def test_xlsx_goes_on_in_another_sheet_and_says_what_it_cut(tmp_path, monkeypatch):
    monkeypatch.setattr(xlsx, "MAX_ROWS", 2)
    table = written(
        tmp_path / "a.xlsx", [{"a": "x"}, {"a": "y"}, {"a": "z" * 40_000}], [ExportColumn("a")]
    )
    assert [sheet.max_row for sheet in openpyxl.load_workbook(tmp_path / "a.xlsx")] == [3, 2]
    assert "1 cell had to be cut" in table.warnings[0]


def test_parquet_is_typed(tmp_path):
    written(tmp_path / "a.parquet")
    assert pq.read_table(tmp_path / "a.parquet").to_pylist() == [
        ROWS[0] | {"date": date(2025, 9, 3)},
        ROWS[1],
    ]


@pytest.mark.parametrize(
    ("kind", "values", "read"),
    [
        ("number", [1] * 10_001 + [2.5], 2.5),
        ("number", [2**60 + 1], 2**60 + 1),
        ("number", [2**55 + 1, 0.5], 0.5),
        ("date", ["2025-09-03T10:00:00+02:00"], datetime(2025, 9, 3, 8, tzinfo=UTC)),
        ("date", ["2025-09-03", "2025-09"], "2025-09"),
    ],
    ids=["late fraction", "long integer", "both", "zoned", "mixed precision"],
)
def test_a_parquet_type_holds_every_value_of_its_column(tmp_path, kind, values, read):
    written(tmp_path / "a.parquet", [{"a": value} for value in values], [ExportColumn("a", kind)])
    assert pq.read_table(tmp_path / "a.parquet").to_pylist()[-1] == {"a": read}


def test_no_text_becomes_a_formula_in_a_cell_or_a_header(tmp_path):
    columns, row = [ExportColumn(text) for text in FORMULAS], {text: text for text in FORMULAS}
    written(tmp_path / "a.csv", [row], columns)
    written(tmp_path / "a.xlsx", [row], columns)
    assert (
        read_csv(tmp_path / "a.csv") == [[f"'{text}" for text in FORMULAS[:-2]] + FORMULAS[-2:]] * 2
    )
    for line in openpyxl.load_workbook(tmp_path / "a.xlsx").active.iter_rows():
        assert [(cell.data_type, cell.value) for cell in line] == [("s", text) for text in FORMULAS]


def test_text_stays_in_its_cell_where_a_spreadsheet_splits_at_semicolons(tmp_path):
    written(tmp_path / "a.csv", [{"a": "x;=1+1"}], [ExportColumn("a")])
    assert read_csv(tmp_path / "a.csv", delimiter=";") == [["a"], ["x;=1+1"]]


def test_a_failed_export_leaves_the_earlier_file_whole(tmp_path):
    folder = tmp_path / "out"
    folder.mkdir()
    (folder / "a.csv").write_text("earlier")
    with pytest.raises(ZeroDivisionError):
        write_file(ExportTable(COLUMNS, lambda: (1 / 0 for _ in ROWS)), folder / "a.csv", None)
    assert {path.name: path.read_text() for path in folder.iterdir()} == {"a.csv": "earlier"}


@pytest.mark.parametrize(
    ("name", "message"), [("a.txt", "Cannot tell the format"), ("no/a.csv", "does not exist")]
)
def test_a_file_that_cannot_be_written_is_named(tmp_path, name, message):
    with pytest.raises(UsageError, match=message):
        written(tmp_path / name)
