"""A pair among four rows, where the table itself can teach nothing."""

import pytest

from gleanery import dedupe
from gleanery.matching.matcher import Matcher

TABLES = {
    "names": ("name", ["Lisson Gallery", "Serpentine Gallery"]),
    "shops": ("name|address|city", ["Harbour Books|9 Quay St|Leeds", "Fox Tools|71 Mill Rd|York"]),
    "people": (
        "name|email|phone|address",
        ["Ines Duarte|i@post.example|555-201-3344|8 Fern Way", "Olaf Brandt|||301 Lake Dr"],
    ),
    "products": ("title|price", ["Norden GSR 12V drill|79.00", "Volt PowerCore 10000|24.99"]),
    "wines": ("wine|producer|vintage", ["Rioja Alta|Bodega Sur|2015", "Chablis|Vallon|2021"]),
    "jobs": ("title|company|location", ["Audit Associate|Brisco|Hull", "Baker|Elgin Foods|York"]),
    "books": ("title|author|year", ["Middlemarch|George Eliot|1871", "Beloved|Toni Morrison|1987"]),
}


def clusters(table, a, b):
    header, others = TABLES[table]
    rows = [a, b, *others]
    return dedupe([dict(zip(header.split("|"), row.split("|"), strict=True)) for row in rows])


@pytest.mark.parametrize(
    ("table", "a", "b"),
    [
        ("names", "Weir Art Museum", "The Weir Art Musuem"),
        ("names", "Kestrel Air Lines", "Kestrel Airlines Inc"),
        ("names", "Halden Foods, Inc.", "Halden Foods"),
        ("shops", "Bean There|12 High St|Leeds", "Bean There Cafe|12 High Street|Leeds"),
        ("shops", "Bean There|12 High St|Leeds", "Bean There||Leeds"),
        ("people", "Walter Okafor|w@a.example||12 Elm St", "Walt Okafor|w@a.example||77 Pine Ave"),
        ("products", "Sonic WH-1000XM4 Headphones|249", "Sonic WH1000XM4 Wireless Headphones|239"),
        ("books", "The Hobbit|J. R. R. Tolkien|1937", "Hobbit, The|Tolkien, J.R.R.|0"),
    ],
)
def test_one_thing_written_twice_is_merged(table, a, b):
    assert clusters(table, a, b) == [0, 0, 1, 2]


@pytest.mark.parametrize(
    ("table", "a", "b"),
    [
        ("names", "Weir Art Museum", "Weir Asian Art Museum"),
        ("names", "Iron(II) oxide", "Iron(III) oxide"),
        ("wines", "Grange|Holmwood|2017", "Grange|Holmwood|2018"),
        ("jobs", "Store Manager|Dunmore|Leeds", "Store Manager|Foxley|Leeds"),
        ("jobs", "Store Manager|Dunmore|Leeds", "Assistant Store Manager|Dunmore|Leeds"),
        ("books", "Collected Poems|A. Reyl|1976", "Collected Poems|Ines Varga|1976"),
        ("names", "Oakfield North School", "Oakfield South School"),
        ("shops", "Bean There|12 High St|Leeds", "Bean There|340 Otley Rd|Leeds"),
        ("shops", "Bean There|12 High St|Leeds", "Bean There|480 High St|Leeds"),
        ("people", "Walter Okafor|o@a.example||12 Elm St", "Judith Okafor|o@a.example||12 Elm St"),
        ("products", "Sonic WH-1000XM4 Headphones|249", "Sonic WH-1000XM5 Headphones|329"),
        ("products", "Kestrel 870 MZ-77E SATA SSD 1TB|80", "Kestrel 870 MZ-77E SATA SSD 2TB|"),
        ("products", "Fell Runner Fleece Jacket Red|120", "Fell Runner Fleece Jacket Blue|120"),
        ("products", "Kestrel Phone 13|699", "Case for Kestrel Phone 13|19"),
        (
            "books",
            "Lectures on Tides, Vol. 1|A. Reyl|1963",
            "Lectures on Tides, Vol. 2|A. Reyl|1963",
        ),
    ],
)
def test_look_alikes_with_something_against_them_stay_apart(table, a, b):
    assert clusters(table, a, b) == [0, 1, 2, 3]


def test_a_code_names_the_thing_where_there_is_no_name():
    codes = ["9780306406157", "9781861972712", "9780140449136", "978-0-306-40615-7"]
    assert dedupe([{"isbn": code} for code in codes]) == [0, 1, 2, 0]


def test_the_first_of_january_among_monthly_dates_is_no_bare_year():
    rows = [
        {"name": f"{firm} Supplies", "date": f"2024-{month:02}-01"}
        for firm in "Alder Brisco Calloway Dunmore Elgin Foxley".split()
        for month in range(1, 13)
    ]
    rows = [row | {"phone": f"555-201-{1000 + n // 12}"} for n, row in enumerate(rows)]
    assert "same date" not in Matcher(rows).reasons(0, 1)
