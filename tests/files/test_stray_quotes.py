import csv
import io
from pathlib import Path

import pytest

from gleanery import UsageError
from gleanery.files.readers.sheet import ReadOptions
from gleanery.files.readers.tables import read_sheet
from gleanery.files.readers.url_lists import read_url_list


def read(text):
    Path("t.csv").write_text(text, "utf-8", newline="")
    return read_sheet(Path("t.csv"), ReadOptions())


def stock(changes):
    rows = [[f"Frame {n}", f"Oak no. {n}", f"https://shop.example/{n}"] for n in range(8)]
    for (row, column), text in changes.items():
        rows[row][column] = text
    return rows


def unquoted(rows, separator):
    return "".join(separator.join(row) + "\n" for row in [["title", "note", "url"], *rows])


@pytest.mark.parametrize("separator", "\t,;|")
@pytest.mark.parametrize(
    "changes",
    [
        {(1, 1): '"Best in show', (5, 1): 'Oak 18"'},
        {(1, 1): '"Best in show', (2, 1): 'Oak 18"'},
        {(1, 0): '"Best in show', (5, 1): 'Oak 18"'},
        {(1, 1): '"Best in show'},
        {(7, 1): '"Best in show'},
        {(1, 1): '"Best" in show', (3, 0): '"Fine', (4, 0): '"Rare', (6, 1): 'Oak 18"'},
    ],
)
def test_a_stray_quote_is_text_and_swallows_no_rows(separator, changes):
    rows = stock(changes)
    assert read(unquoted(rows, separator)).rows == rows
    listed = read_url_list(unquoted(rows, separator).encode(), "t.csv", wants_feeds=False)
    assert separator == "|" or [entry.text for entry in listed.entries] == [row[2] for row in rows]


def test_stray_quotes_in_one_line_join_no_cells():
    rows = stock({(1, 0): '"Best in show', (1, 1): 'Oak 18"'})
    assert read(unquoted(rows, "\t")).rows == rows


@pytest.mark.parametrize("separator", "\t,;")
@pytest.mark.parametrize(
    "cell", ["12 High St\nLeeds, Yorkshire, UK", "a\n\nb", 'Said "yes",\nthen left', "x,y\nz"]
)
@pytest.mark.parametrize("column", range(3))
def test_a_cell_of_several_lines_stays_one_cell(separator, cell, column):
    rows, text = stock({(2, column): cell, (5, column): cell}), io.StringIO()
    csv.writer(text, delimiter=separator).writerows([["title", "note", "url"], *rows])
    sheet = read(text.getvalue())
    assert (sheet.rows, sheet.warnings) == (rows, [])


def test_a_stray_quote_leaves_the_other_cells_quoted():
    sheet = read('name\tnote\n"Ines\tone\nNoor\t"two\nlines"\nÅsa\t"say ""hi"""\n')
    assert sheet.rows == [['"Ines', "one"], ["Noor", "two\nlines"], ["Åsa", 'say "hi"']]


def test_what_could_be_a_cell_or_rows_is_said_aloud():
    sheet = read('name,note\nInes,"one\nNoor,two"\nÅsa,three\n')
    assert len(sheet.rows) == 2
    assert "Row 2 has a cell in quotes" in sheet.warnings[0]


def test_a_broken_cell_of_several_lines_is_refused():
    with pytest.raises(UsageError, match="row 2 opens a quote"):
        read('name,note\nInes,"one\nthe "best" two"\nÅsa,three\n')
