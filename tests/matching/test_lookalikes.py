"""Different things with like names stay apart, and are offered as doubtful."""

import pytest

from gleanery import UsageError, dedupe
from gleanery.matching.matcher import Matcher

OTHERS = ["Benzene", "Copper wire", "Oslo", "Granite worktop", "Harp", "Yellow kayak"]


def are_joined(one, other, column="name"):
    found = dedupe([{column: name} for name in (one, other, *OTHERS)])
    return found[0] == found[1]


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("Potassium sulfite", "Potassium sulfate"),
        ("Propane", "Propene"),
        ("Gambia", "Zambia"),
        ("Niger", "Nigeria"),
        ("Hollywood", "West Hollywood"),
        ("Daytona", "Daytona Beach"),
        ("Lenovo ThinkPad T14 Gen 4 16GB", "Lenovo ThinkPad T14s Gen 4 16GB"),
        ("Nikon D300 digital camera body", "Nikon D300s digital camera body"),
        ("Google Pixel 7 128GB phone", "Google Pixel 7a 128GB phone"),
    ],
)
def test_another_real_word_or_model_is_no_slip(one, other):
    assert not are_joined(one, other)


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("Potassium sulfate", "Potasium sulfate"),
        ("Harlow Technologies", "Harlow Technology"),
        ("Harlow Financial Advisers", "Harlow Financial Advisors"),
    ],
)
def test_slips_plurals_and_other_spellings_still_match(one, other):
    assert are_joined(one, other)


def test_a_pair_kept_apart_by_a_real_word_is_asked_about():
    names = ["Potassium sulfite", "Potassium sulfate", *OTHERS]
    assert Matcher([{"name": name} for name in names]).question() == (0, 1)


def test_a_shared_phone_outweighs_a_slip_that_makes_a_real_word():
    rows = [
        {"name": "Harlow Plumbing", "phone": "0117 496 0123"},
        {"name": "Harlow Pluming", "phone": "0117 496 0123"},
        *({"name": name, "phone": f"0131 4{n}6 0{n}{n}7"} for n, name in enumerate(OTHERS)),
    ]
    found = dedupe(rows)
    assert found[0] == found[1]


def test_a_remake_is_another_film():
    rows = [
        ("The Man Who Knew Too Much", "1934", "Alfred Hitchcock"),
        ("The Man Who Knew Too Much", "1956", "Alfred Hitchcock"),
        ("Tokyo Story", "1953", "Yasujiro Ozu"),
        ("Tokyo Story", "1953", "Ozu, Yasujiro"),
        ("Stalker", "1979", "Andrei Tarkovsky"),
    ]
    found = dedupe([dict(zip(("title", "year", "director"), row, strict=True)) for row in rows])
    assert found == [0, 1, 2, 2, 3]


def test_two_jobs_at_one_firm_are_two():
    titles = ["Audit Associate", "Tax Associate", "Staff Nurse (ICU)", "Staff Nurse (ER)"]
    rows = [{"title": title, "company": "Harlow", "location": "Leeds"} for title in titles]
    assert dedupe(rows) == [0, 1, 2, 3]


def test_twins_are_two_people():
    rows = [
        {"name": name, "born": born, "address": address}
        for name, born, address in [
            ("Oliver Brandt", "1990-04-12", "4 Mill Lane"),
            ("Henry Brandt", "1990-04-12", "4 Mill Lane"),
            ("Brandt, Oliver", "1990-04-12", "4 Mill Ln"),
            ("Rosa Quill", "1971-09-30", "88 Park Road"),
        ]
    ]
    assert dedupe(rows) == [0, 1, 0, 2]


def test_a_name_alone_does_not_join_people_at_two_addresses():
    rows = [
        {"name": name, "address": address}
        for name, address in [
            ("Ines Jones", "175 Bridge Road"),
            ("Jones, Ines", "156 Lake Road"),
            ("Hugo Wright", "42 Elm Road"),
            ("Wright, Hugo", "42 Elm Rd"),
        ]
    ]
    assert dedupe(rows) == [0, 1, 2, 2]


def test_a_customers_invoices_are_distinct_unless_entered_twice():
    rows = [
        {"invoice_no": f"INV-{10 * month + n}", "customer": customer, "amount": "500"}
        | {"date": f"2024-{month:02}-03"}
        for month in range(1, 9)
        for n, customer in enumerate(["Harlow Ltd", "Quill Stationers", "Rowan Vets"])
    ]
    assert dedupe([*rows, rows[0]]) == [*range(len(rows)), 0]


def test_stacked_lists_whose_names_do_not_align_are_refused():
    latin = [f"{a} {b}" for a in ("Red", "Old", "Tall", "Blue", "Wild") for b in OTHERS]
    cyrillic = str.maketrans("abcdefghiklmnoprstuwyz", "абцдефгхиклмнопрстувыз")
    rows = [{"name": name, "col9": "", "city": "Leeds"} for name in latin]
    rows += [{"name": "", "col9": n.lower().translate(cyrillic), "city": "Leeds"} for n in latin]
    with pytest.raises(UsageError, match="No column that could name a thing is in both"):
        dedupe(rows)


def test_twins_stay_apart_where_they_outnumber_the_duplicates():
    given = ["Oliver", "Emma", "Henry", "Chloe", "Daniel", "Sophie"]
    families = [a + b for a in ("Ash", "Brad", "Carl", "Dun") for b in ("ford", "ton", "ley")]
    rows = [
        {"first": given[(n + twin) % 6], "last": family, "dob": f"20{n:02}-0{n % 9 + 1}-14"}
        | {"address": f"{7 * n + 3} {family} Road"}
        for n, family in enumerate(families)
        for twin in (0, 1)
    ]
    assert dedupe([*rows, rows[0]]) == [*range(len(rows)), 0]


@pytest.mark.parametrize("header", ["serial", "Serial No", "IMEI", "Seriennummer"])
def test_devices_of_one_model_are_told_apart_by_their_serial_numbers(header):
    rows = [
        {"model": model, header: f"{prefix}{4000 + 7 * n}", "purchased": "2024-04-16"}
        for model, prefix in [("Lenovo ThinkPad T14", "PF3XA"), ("Dell P2422H Monitor", "CN0R")]
        for n in range(20)
    ]
    again = {**rows[0], "model": "ThinkPad T14", header: "pf3xa4000"}
    found = dedupe([*rows, again, {**rows[0], header: ""}])
    assert found[:-1] == [*range(len(rows)), 0]


def test_rows_numbered_as_serials_can_still_be_duplicates():
    names = ["Harlow Plumbing", *OTHERS, "Harlow Plumbing Ltd"]
    found = dedupe([{"Serial No": 3 * n + 11, "name": name} for n, name in enumerate(names)])
    assert found[0] == found[-1]


def test_samples_with_other_measurements_are_two():
    rows = [
        {"site": site, "date": f"2025-03-{day:02}", "depth": depth}
        | {"temp": f"{8 + day / 10 - depth / 10:.1f}", "nitrate": f"{day / 7 + depth:.2f}"}
        for site in ("North Weir", "Mill Pond", "Ford")
        for day in (3, 10, 17, 24)
        for depth in (1, 2)
    ]
    assert dedupe([*rows, rows[0]]) == [*range(len(rows)), 0]


@pytest.mark.parametrize("header", ["building", "name"])
def test_the_flats_of_one_building_are_distinct(header):
    rows = [
        {header: building, "address": f"Flat {floor}{door}, {street}", "rent": "850"}
        for building, street in [
            ("Riverside Court", "11 Maple Road"),
            ("Maltings", "4 Quay St"),
        ]
        for floor in range(1, 7)
        for door in "ABCD"
    ]
    assert dedupe([*rows, rows[0]]) == [*range(len(rows)), 0]


def test_sites_some_streets_apart_are_not_tied_by_their_coordinates():
    sites = [
        ("Alder Bridge", 51.4112, -0.3089),
        ("Alder Railway Bridge", 51.4136, -0.3084),
        ("Alder Br.", 51.4110, -0.3090),
        ("Tanyard upstream", 51.2331, -0.5762),
        ("Tanyard downstream", 51.2332, -0.5763),
        ("Holme Weir", 52.9768, -1.0373),
        ("Skell Ford", 53.9915, -1.1337),
        ("Bewl Lock", 52.3761, -2.3139),
    ]
    found = dedupe([dict(zip(("site", "lat", "lon"), site, strict=True)) for site in sites])
    assert found[0] == found[2]
    assert len(set(found)) == 7


def test_phones_agree_in_any_script_and_other_addresses_part_firms_of_one_name():
    firms = [
        ("北浜物産株式会社", "北海道札幌市中央区北1条西4", "011-221-7788"),
        ("北浜物産", "", "０１１－２２１－７７８８"),
        ("森川建設株式会社", "宮城県仙台市青葉区本町1-2", "022-222-4100"),
        ("森川建設株式会社", "福岡県福岡市博多区住吉4-9", "092-431-6200"),
        ("みどり薬局", "京都府京都市左京区田中3-2", "075-722-9010"),
        ("田中電機工業", "広島県広島市南区出島2-7", "082-254-1919"),
    ]
    found = dedupe([dict(zip(("会社名", "住所", "電話"), firm, strict=True)) for firm in firms])
    assert found[0] == found[1]
    assert len(set(found)) == 5
