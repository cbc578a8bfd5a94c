"""A row of units is told from a first record."""

import pytest

from gleanery.files.readers.layout import find_units_rows
from gleanery.files.readers.sheet import Sheet

RECORDS = [["Anvil", "50", "$310.00", "2024-05-01"], ["Mallet", "1.2", "$12.50", "2024-06-11"]]
RECORDS += [["Rasp", "NaN", "n/a", ""]]


def units_among(rows):
    return find_units_rows(Sheet(["name", "weight", "price", "date"], rows, range(len(rows))))


@pytest.mark.parametrize(
    "row",
    [
        ",kg,,",
        "name,g,,date",
        "as on the label,kg,USD,",
        ",g,,",
        ",mm,(USD),yyyy-mm-dd",
        "-,[m/s],[-],-",
        "Units,°C,%,UTC",
        "Einheit,Stück,Tsd. EUR,TT.MM.JJJJ",
        ",kg/m³,in $,",
        ",µg m-3,£'000,",
        ",degrees_north,degrees_east,",
        "(name),(widgets),(€),",
        ",кг,руб.,",
        ",（㎏）,円,",
        "STRING,DOUBLE,INT,DATE",
    ],
)
def test_units_are_found_with_their_repeats(row):
    units = row.split(",")
    assert units_among([units, *RECORDS, units, *RECORDS]) == {0, 4}


@pytest.mark.parametrize(
    "row",
    [
        "Tongs,2,$9,2024-01-01",
        "Tongs,kg,,",
        "Tongs,ns,nm,",
        "Tee,S,M,",
        "Pa,,,",
        "Kg,n/a,-,",
        "Units,4,,",
        ",M,,",
        ",2 kg,,",
        ",5m,,",
        ",kg,12,",
        ",(12),(3.50),",
        "(blank),(tbd),(unknown),",
        ",unknown,free,",
        "-,-,-,-",
        "Min,N/A,TBD,",
    ],
)
def test_a_record_is_never_taken_for_units(row):
    assert units_among([row.split(","), *RECORDS]) == set()


def test_a_table_of_units_has_no_row_of_units():
    assert units_among([["kg", "kilogram"], ["m", "metre"], ["s", "second"]]) == set()
