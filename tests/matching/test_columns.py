import csv
import tomllib
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gleanery import dedupe
from gleanery.matching.columns.headers import hints
from gleanery.matching.columns.table import Table

EXPORTS = Path(__file__).with_name("exports")
READINGS = tomllib.loads((EXPORTS / "readings.toml").read_text("utf-8"))


def export(name):
    with (EXPORTS / f"{name}.csv").open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def read(records):
    """The columns by name, with their cells in the order of the records."""
    table = Table(records)
    return {column.name: column.at(table.row_of.tolist()) for column in table.columns}


def rows(columns):
    return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]


def label_of(records):
    return next((column for column in read(records).values() if column.role == "label"), None)


@pytest.mark.parametrize("name", READINGS)
def test_an_export_is_read_as_a_person_would_read_it(name):
    found = {
        header: " ".join(w for w in (c.kind, c.role, c.topic) if w not in ("detail", "other"))
        for header, c in read(export(name)).items()
    }
    assert found == READINGS[name]


@pytest.mark.parametrize(
    ("header", "hinted", "not_hinted"),
    [
        ("custFirstName", "given", "label"),
        ("LASTNAME", "family", "changing"),
        ("Last purchase", "changing", "family"),
        ("E-mail Address", "email", "address"),
        ("Kundennummer", "number", "label"),
        ("Geburtsdatum", "life", "label"),
        ("long description", "prose", "longitude"),
        ("CTY", "city", "country"),
        ("ethnicity", None, "city"),
    ],
)
def test_headers_are_read_in_any_style(header, hinted, not_hinted):
    assert hinted is None or hinted in hints(header)
    assert not_hinted not in hints(header)


@pytest.mark.parametrize(
    ("name", "header", "blank_rows"),
    [
        ("customers", "dob", [1]),
        ("customers", "EmailAddress", [1]),
        ("customers", "HomePhone", [2]),
        ("customers", "Company", [1, 2]),
        ("companies", "Year Founded", [1]),
        ("companies", "Billing Country", []),
        ("companies", "Employees", []),
        ("patients_de", "Geburtsdatum", [2]),
        ("patients_de", "Telefon", [1]),
        ("products", "salePrice", [1]),
        ("products", "numReviews", []),
        ("books_it", "Pagine", [1]),
        ("films", "Runtime", [3]),
        ("sites", "coordinates", [3]),
    ],
)
def test_placeholders_are_no_values_and_true_values_stay(name, header, blank_rows):
    cells = read(export(name))[header].cells
    assert [row for row, cell in enumerate(cells) if not cell] == blank_rows


def test_a_default_date_is_a_placeholder_only_where_it_stands_out():
    def blanks(dates):
        return read([{"born": date} for date in dates])["born"].cells.count(())

    spread = [f"{year}-05-17" for year in range(1960, 1980)]
    assert blanks([*spread, "1970-01-01"]) == 0
    assert blanks([*spread, *["1970-01-01"] * 6, "9999-12-31"]) == 7


def test_given_names_stay_known_and_null_may_be_a_family_name():
    label = label_of(export("voters"))
    assert label.given == ["ROBERT", "ROBERT", "LINH", "DANA"]
    assert label.cells[0] == ("ROBERT", "JAMES", "HALE", "JR")
    assert label.cells[3] == ("DANA", "M", "NULL")


def test_a_full_name_fills_in_for_missing_parts():
    parts = {"first": ["Ada", ""], "last": ["Reyl", ""], "name": ["Ada Reyl", "Tom Voss"]}
    (only,) = read(rows(parts)).values()
    assert only.cells == [("Ada", "Reyl"), ("Tom Voss",)]


def test_a_brand_is_said_once_before_its_model():
    names = [cell[0] for cell in label_of(export("cars")).cells]
    assert names == ["Ford Focus", "Peugeot 308", "Mazda CX-5", "Ford F-150"]


def test_a_very_wide_table_keeps_what_tells_rows_apart():
    records = [
        {f"score {k}": f"{(n * 37 + k * 11) % 101}.{k}" for k in range(40)} | record
        for n, record in enumerate(export("sites"))
    ]
    assert {"Site name", "Address", "Zip", "Phone", "coordinates"} <= read(records).keys()


def test_ids_links_and_timestamps_of_rows_do_not_part_copies():
    products = export("products")
    again = products[2] | {"url": "https://shop.example/p/9", "scrapedAt": "2026-02-01T08:00:41Z"}
    assert dedupe([*products, again]) == [0, 1, 2, 3, 2]


def test_a_firm_is_one_thing_over_its_inspections_and_a_show_is_two_on_two_nights():
    assert dedupe(export("inspections")) == [0, 0, 1, 2]
    assert dedupe(export("donors")) == [0, 1, 0, 2]
    assert dedupe(export("events_pt")) == [0, 1, 2, 3]
    assert dedupe(export("transactions")) == [0, 1, 2, 3]


@pytest.mark.parametrize(
    "value",
    [
        "43.65321, -79.38318",
        "(43.65321,-79.38318)",
        "POINT (-79.38318 43.65321)",
        '{"type": "Point", "coordinates": [-79.38318, 43.65321]}',
        {"type": "Point", "coordinates": [-79.38318, 43.65321]},
        {"lng": -79.38318, "lat": 43.65321},
        [43.65321, -79.38318],
        "43°39′11.6″N 79°22′59.4″W",
        "43.65321 N, 79.38318 W",
    ],
)
def test_a_point_is_read_from_one_column(value):
    column = read([{"name": "Old Mill", "somewhere": value}])["somewhere"]
    assert column.kind == "point"
    assert [*map(float, column.cells[0])] == pytest.approx([43.6532, -79.3832], abs=1e-4)


HEADERS = "name first last dob date year time lat lon zip phone email price size length url isbn id"
ODD_VALUES = """0 0.0 -1 9999 1e400 nan NA None 00:00 25:61 3:29 0000-00-00 9999-12-31T23:59:59Z
0001-01-01T00:00:00Z 2026-02-31T10:00+01:00 2026-06-05T19:00 45000 '04 91.5 43.7,-79.3 POINT( 1,2,3
0kg 1024GB ²³ ٣٤ @ a@b.c Mr James £ 1/1/00 1900 .5 http://a.example/b 2026-13"""


@settings(max_examples=60, deadline=None)
@given(
    st.lists(
        st.dictionaries(st.sampled_from(HEADERS.split()), st.sampled_from(ODD_VALUES.split())),
        max_size=5,
    )
)
def test_any_value_under_any_header_can_be_compared(records):
    assert len(dedupe(records)) == len(records)


def test_a_date_in_three_columns_is_one_date():
    parts = {"birth_year": [1961, 1988, 1975], "birth_month": [3, 11, ""], "birth_day": [4, 0, 17]}
    (born,) = read(rows(parts)).values()
    assert (born.role, born.cells) == ("life", [("1961-03-04",), ("1988-11",), ("1975",)])


def test_a_date_that_is_run_together_is_a_date():
    born = read(rows({"dob": ["03141961", "11021988", "1091975"]}))["dob"]
    assert (born.kind, born.cells[2]) == ("date", ("1/09/1975",))


def test_a_firm_among_people_is_named_by_its_own_column():
    parts = {"first": ["Ada", "Tom", ""], "last": ["Reyl", "Voss", ""]}
    assert label_of(rows(parts | {"organization": ["", "", "Weir Trust"]})).cells[2] == (
        "Weir Trust",
    )
    assert label_of(rows(parts | {"company": ["Acme", "Acme", "Acme"]})).cells[2] == ()


def test_eastings_and_northings_are_points():
    schools = {"name": ["Mill School"] * 3, "Easting": [533498, 533510, 429811]}
    assert dedupe(rows(schools | {"Northing": [181201, 181190, 436902]})) == [0, 0, 1]
