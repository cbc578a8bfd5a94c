"""`gleanery dedupe` on several files at once."""

import json

import pytest
from openpyxl import Workbook
from support.deduping import ADA, BO, CY, DEE, EVE, HEADER, column, facts, numbers, read, run, write

from gleanery import dedupe
from gleanery.core.errors import UsageError

OTHER_HEADER = ["given", "family", "E-Mail", "Ort"]


def in_parts(row):
    return [*row[0].split(), row[1], row[3]]


@pytest.fixture
def lists():
    write("a.csv", [HEADER, ADA, BO, CY, DEE])
    write("b.csv", [OTHER_HEADER, *map(in_parts, [CY, EVE, ADA, BO])])


def test_lists_with_their_own_columns_are_linked_in_the_order_given(lists):
    said = run("a.csv b.csv -o out.csv").stderr
    assert numbers("out.csv") == [1, 2, 3, 4, 3, 5, 1, 2]
    assert column("out.csv", "source_file") == ["a.csv"] * 4 + ["b.csv"] * 4
    assert "name = given + family" in said
    run("out.csv -o again.csv")
    assert read("again.csv") == read("out.csv")


def test_the_library_links_stacked_lists():
    records = [dict(zip(HEADER, row, strict=True)) for row in (ADA, BO, CY)]
    records += [dict(zip(OTHER_HEADER, in_parts(row), strict=True)) for row in (CY, ADA)]
    assert dedupe(records, align={"name": ["given", "family"]}) == [0, 1, 2, 2, 0]


def test_the_user_overrules_the_alignment(lists):
    found = facts("a.csv b.csv -o out.csv --no-align Ort")["alignment"]
    assert "Ort" in found["unmatched"]["b.csv"]


def test_merged_rows_name_all_their_files(lists):
    run("a.csv b.csv -o out.csv --merged")
    assert column("out.csv", "source_file") == ["a.csv; b.csv"] * 3 + ["a.csv", "b.csv"]
    assert column("out.csv", "email") == [row[1] for row in (ADA, BO, CY, DEE, EVE)]
    assert column("out.csv", "cluster_conflicts") == [""] * 5


def test_a_column_must_match_under_the_other_lists_header_too(lists):
    write("b.csv", [OTHER_HEADER, in_parts(BO), in_parts([*ADA[:3], "Otley"])])
    run("a.csv b.csv -o out.csv --align town=Ort --must-match Ort")
    assert numbers("out.csv") == [1, 2, 3, 4, 2, 5]
    with pytest.raises(UsageError, match="only within 'name'"):
        run("a.csv b.csv -o out.csv --must-match family")


def test_pairs_of_two_lists_stand_under_one_header_and_can_be_answered(lists):
    run("a.csv b.csv -o out.csv --doubtful pairs.csv --min-probability 0.9999")
    assert column("pairs.csv", "email (A)") == column("pairs.csv", "email (B)")
    assert all(place.endswith("of b.csv") for place in column("pairs.csv", "row_b"))
    header, *lines = read("pairs.csv")
    write("pairs.csv", [header, *(["no", *line[1:]] for line in lines if ADA[1] in line)])
    run("b.csv a.csv -o out.csv --answers pairs.csv")
    assert numbers("out.csv") == [1, 2, 3, 4, 5, 4, 1, 6]


def test_new_rows_may_come_in_a_file_of_their_own():
    write("a.csv", [HEADER, ADA, BO, [ADA[0].upper(), *ADA[1:]]])
    run("a.csv -o out.csv --merged")
    write("new.csv", [HEADER, CY, ADA])
    run("new.csv out.csv -o again.csv --merged")
    assert numbers("again.csv") == [3, 1, 2]
    assert column("again.csv", "cluster_size") == ["1", "3", "1"]
    assert json.loads(column("again.csv", "cluster_conflicts")[1]) == {"name": [ADA[0].upper()]}


def test_the_numbers_of_two_separate_runs_are_not_confused():
    for name, rows in (("a", [ADA, BO]), ("b", [CY, ADA])):
        write("in.csv", [HEADER, *rows])
        run(f"in.csv -o {name}.csv")
    (warning,) = facts("a.csv b.csv -o out.csv")["warnings"]
    assert (numbers("out.csv"), "b.csv has cluster numbers" in warning) == ([1, 2, 3, 1], True)


def test_each_file_has_its_own_row_of_units_and_its_own_format():
    anvil, mallet = ["Blacksmith anvil AV-50", "50"], ["Oak mallet OM-2", "1"]
    write("a.csv", [["name", "weight"], ["", "kg"], anvil, mallet])
    book = Workbook()
    sheet = book.create_sheet("Stock")
    for row in (["name", "weight"], [None, "(kg)"], mallet, anvil):
        sheet.append(row)
    book.save("b.xlsx")
    run("a.csv b.xlsx -o out.csv --sheet Stock")
    run("out.csv -o again.csv")
    assert numbers("out.csv") == numbers("again.csv") == [None, 1, 2, None, 2, 1]


def test_no_file_that_is_read_is_written_over_or_read_twice(lists):
    with pytest.raises(UsageError, match="being read"):
        run("a.csv b.csv -o b.csv")
    with pytest.raises(UsageError, match="named twice"):
        run("a.csv ./a.csv")
