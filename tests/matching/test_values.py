import numpy as np
import pytest

from gleanery import dedupe
from gleanery.core.entities.types import preset_types
from gleanery.matching.columns.table import Table
from gleanery.matching.compare.dates_and_numbers import DateComparer, NumberComparer
from gleanery.matching.compare.keys import KeyComparer
from gleanery.matching.compare.places import PointComparer

COMPARERS = {"number": NumberComparer, "date": DateComparer, "year": DateComparer}
COMPARERS["point"] = PointComparer
NAMES = ["Ada Reyl", "Ada Reyl", "Tom Voss", "Susan Hale", "Henry Booth", "Maria Lund"]


def shown(header, values, entity_type=None, label="name"):
    """The keys of the signals that the first two values give."""
    records = [{label: name, header: value} for name, value in zip(NAMES, values, strict=False)]
    table = Table(records, entity_type)
    column = next(column for column in table.columns if column.name == header)
    comparer = COMPARERS.get(column.kind, KeyComparer)(table, column)
    signals = comparer.compare(table.row_of[:1], table.row_of[1:2])
    return {s.key for s in signals if np.any(s.values > 0)}


@pytest.mark.parametrize(
    ("header", "values"),
    [
        ("capacity", ["1 TB", "1000 GB", "500GB"]),
        ("capacity", ["2TB", "2048 GB"]),
        ("capacity_gb", ["1 TB", "1000", "16", "32"]),
        ("length", ["3:29", "209 s", "4:02"]),
        ("length", ["3m 29sec", "209000", "242"]),
        ("runtime", ["2:05", "125 min", "1h 38min"]),
        ("weight", ["2.5 kg", "2500 g"]),
        ("weight", ["2,5 kg", "2.5kg"]),
        ("height", ["5'11\"", "71 in"]),
        ("Preis", ["1.250", "1250,00", "19,99"]),
        ("zip", ["02134-1188", "2134"]),
        ("zip", ["606061234", "60606.0"]),
        ("phone", ["3125550100.0", "(312) 555-0100"]),
        ("phone", ["312-555-0199 / 312-555-0100", "+1 312 555 0100"]),
        ("isbn", ["0-306-40615-2", "9780306406157"]),
        ("isbn", ["306406152", "978-0-306-40615-7"]),
        ("year", ["'04", "2004", "98"]),
        ("dob", ["3/24/55", "1955-03-24"]),
        ("dob", ["29284", "1980-03-04", "31000", "30500"]),
        ("email", ["Ada.Reyl+shop@Mail.example", "adareyl@mail.example"]),
        ("email", ["Ada Reyl <ada@mail.example>", "ada@mail.example"]),
    ],
)
def test_one_value_written_two_ways_agrees(header, values):
    found = shown(header, values)
    assert "agrees" in found
    assert "differs" not in found


@pytest.mark.parametrize(
    ("header", "values", "signals"),
    [
        ("weight", ["2.5 kg", "5.5 lb"], {"rounds"}),
        ("price", ["19.99", "20"], {"rounds"}),
        ("capacity", ["1 TB", "1.2 TB"], {"differs"}),
        ("capacity", ["500 GB", "512 GB"], {"differs"}),
        ("capacity", ["1 TB", "1 GB"], {"differs", "is far"}),
        ("age", ["44", "45"], {"rounds"}),
        ("age", ["44", "71"], {"differs", "is far", "is years off"}),
        ("sku", ["KX-41007", "KX-41008"], {"differs"}),
        ("postcode", ["100-0001", "100-8994"], {"differs"}),
        ("email", ["ada@mail.example", "tom@mail.example"], {"differs", "is someone else's"}),
        ("email", ["areyl@mail.example", "areyl@firm.example"], {"differs", "has one mailbox"}),
        ("email", ["ada@firm.example", "info@firm.example"], {"differs"}),
        ("phone", ["312 555 0140", "312 555 0104"], {"is near"}),
        ("phone", [f"312 555 010{n}" for n in range(1, 7)], {"differs"}),
    ],
)
def test_a_difference_is_graded(header, values, signals):
    assert shown(header, values) == signals


@pytest.mark.parametrize(
    ("values", "signal"),
    [
        (["2027-06-20T02:00:00Z", "2027-06-19T19:00"], "agrees"),
        (["2027-06-20T00:00:00Z", "2027-06-19T17:00-07:00"], "agrees"),
        (["2027-06-20T02:00:00Z", "2027-06-19", "2027-07-01T20:00-07:00"], "agrees"),
        (["2027-06-20T02:00:00Z", "2027-06-19T21:00", "2027-07-01T20:00-07:00"], "differs"),
        (["2027-06-21T02:00:00Z", "2027-06-19T19:00"], "differs"),
    ],
)
def test_a_time_in_utc_is_compared_in_the_tables_own_zone(values, signal):
    assert shown("start_ts", values, preset_types()["events"], "title") == {signal}


def test_rounded_coordinates_are_not_held_to_the_metre():
    assert "differs" not in shown("coordinates", ["43.7, -79.4", "43.66797, -79.36996"])
    assert "differs" in shown("coordinates", ["43.70001, -79.40001", "43.66797, -79.36996"])


@pytest.mark.parametrize(("degrees_between", "is_one"), [(0.001, False), (0.3, True)])
def test_two_kilometres_part_shops_but_not_towns(degrees_between, is_one):
    words = "Alder Birch Cedar Dunmore Elgin Foxley Garth Holm Ivel Jura Kelso Larch".split()
    records = [
        {
            "name": a + b.lower(),
            "lat": 43.0001 + n * degrees_between,
            "lon": 9.0001 + m * degrees_between,
        }
        for n, a in enumerate(words)
        for m, b in enumerate(words)
    ]
    found = dedupe([*records, records[0] | {"lat": 42.9821}])
    assert (found[0] == found[-1]) == is_one
